label: Fold RNA and evaluate against known structures
doc: Folds the sequences of known structures, and scores the predictions against those structures.
inputs:
  known:
    type: data
    format: [dbn, ct, stockholm]
    doc: Known structures. The prediction uses only their sequences.
outputs:
  structures: {outputSource: fold/out_dbn, doc: Predicted structures}
  summary: {outputSource: fold/summary}
  mean_accuracy: {outputSource: evaluate/means}
  accuracy_by_record: {outputSource: evaluate/records}
steps:
  fold:
    doc: Predicts with the default model.
    tool_id: knotfold_predict
    in:
      input|sequences: known
    state:
      drawings: {kind: none}
  evaluate:
    doc: Exact precision, recall, F1 and MCC.
    tool_id: knotfold_evaluate
    in:
      predicted: fold/out_dbn
      known: known

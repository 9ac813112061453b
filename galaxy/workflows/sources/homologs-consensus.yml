label: Fold homologous RNAs and draw their consensus
doc: Predicts the consensus structure of an RNA family, aligned or not, and draws it coloured by covariation support.
inputs:
  homologs:
    type: data
    format: [fasta, fasta.gz, stockholm, clustal]
    doc: The members of one family.
outputs:
  member_structures: {outputSource: fold/out_dbn}
  alignment: {outputSource: fold/alignment, doc: Alignment with consensus structure}
  consensus_pairs: {outputSource: fold/support}
  consensus_drawing: {outputSource: draw/drawing}
steps:
  fold:
    doc: Folds the members together, and aligns them if needed.
    tool_id: knotfold_consensus
    in:
      input|sequences: homologs
    state:
      tables: [support]
      draw: false
  draw:
    doc: A 2D layout of the consensus.
    tool_id: knotfold_draw
    in:
      structures: fold/alignment
    state:
      picture: {color_by: support}
      single: true

label: Fold, annotate and draw RNA
doc: Predicts secondary structures, lists their stems, loops and pseudoknots, and draws them coloured by pair probability.
inputs:
  sequences:
    type: data
    format: [fasta, fasta.gz]
    doc: RNA sequences. The first 20 are drawn.
outputs:
  structures: {outputSource: fold/out_dbn}
  structures_json: {outputSource: fold/out_json, doc: Structures with pair probabilities (JSON)}
  summary: {outputSource: fold/summary}
  stems_and_loops: {outputSource: annotate/elements}
  pseudoknots: {outputSource: annotate/pseudoknots}
  hairpin_loops: {outputSource: keep_hairpin_loops/out_file1}
  first_drawing: {outputSource: draw/drawing}
  drawings: {outputSource: draw/png_drawings}
steps:
  fold:
    doc: JSON passes each pair's probability on to the later steps.
    tool_id: knotfold_predict
    in:
      input|sequences: sequences
    state:
      formats: [dbn, json]
      drawings: {kind: none}
  annotate:
    doc: Lists the elements of each structure.
    tool_id: knotfold_annotate
    in:
      structures: fold/out_json
  keep_hairpin_loops:
    doc: Galaxy's Filter tool selects rows of the table.
    tool_id: Filter1
    tool_version: 1.1.1
    in:
      input: annotate/elements
    state:
      cond: c3.startswith('hairpin')
      header_lines: 1
  draw:
    doc: One drawing per record.
    tool_id: knotfold_draw
    in:
      structures: fold/out_json
    state:
      records: {first: 20}

class: GalaxyWorkflow
label: Fold, annotate and draw RNA
doc: Predicts secondary structures, lists their stems, loops and pseudoknots, and draws them coloured by confidence.
license: MIT
creator:
  - class: Organization
    name: The knotfold-tool project
tags: [RNA, structure]
inputs:
  sequences:
    type: data
    format: [fasta, fasta.gz]
    doc: RNA sequences. The first 20 are drawn.
outputs:
  structures: {outputSource: fold/out_dbn}
  summary: {outputSource: fold/summary}
  stems_and_loops: {outputSource: annotate/elements}
  pseudoknots: {outputSource: annotate/pseudoknots}
  hairpin_loops: {outputSource: keep_hairpin_loops/out_file1}
  drawings: {outputSource: draw/png_drawings}
steps:
  fold:
    doc: JSON carries each pair's probability on to the drawings.
    tool_id: knotfold_predict
    in:
      input|sequences: sequences
    state:
      input: {source: dataset}
      formats: [dbn, json]
  annotate:
    doc: Lists the parts of each structure.
    tool_id: knotfold_annotate
    in:
      structures: fold/out_dbn
  keep_hairpin_loops:
    doc: Galaxy's own Filter tool picks rows of the table.
    tool_id: Filter1
    in:
      input: annotate/elements
    state:
      cond: c3.startswith('hairpin')
      header_lines: 1
  draw:
    doc: One 2D layout a record.
    tool_id: knotfold_draw
    in:
      structures: fold/out_json
    state:
      records: {first: 20}

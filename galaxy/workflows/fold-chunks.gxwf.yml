class: GalaxyWorkflow
label: Fold RNA in chunks and merge
doc: Folds each FASTA file of a collection as a job of its own, so that a large set spreads over a cluster, and merges the results in order.
license: MIT
creator:
  - class: Organization
    name: The knotfold-tool project
tags: [RNA, structure]
inputs:
  chunks:
    type: collection
    collection_type: list
    format: [fasta, fasta.gz]
    doc: FASTA files, each with a share of the sequences.
outputs:
  structures: {outputSource: merge_structures/out_dbn}
  summary: {outputSource: merge_summaries/merged}
  skipped_records: {outputSource: merge_skipped/merged}
steps:
  fold:
    doc: One job a chunk. An invalid record is listed and does not end the run.
    tool_id: knotfold_predict
    in:
      input|sequences: chunks
    state:
      input: {source: dataset}
      invalid: {skip_invalid: true}
  merge_structures:
    doc: One dot-bracket dataset.
    tool_id: knotfold_convert
    in:
      structures: fold/out_dbn
  merge_summaries:
    doc: One summary under one header.
    tool_id: knotfold_merge_tables
    in:
      tables: fold/summary
  merge_skipped:
    doc: One list of the invalid records.
    tool_id: knotfold_merge_tables
    in:
      tables: fold/skipped

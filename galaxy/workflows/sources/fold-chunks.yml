label: Fold RNA in chunks and merge
doc: Folds each FASTA file of a collection as a separate job, so that a large set is distributed over a cluster, and merges the results in order.
inputs:
  chunks:
    type: collection
    collection_type: list
    format: [fasta, fasta.gz]
    doc: FASTA files, each with a subset of the sequences.
outputs:
  structures: {outputSource: merge_structures/out_dbn}
  summary: {outputSource: merge_summaries/merged}
  skipped_records: {outputSource: merge_skipped/merged}
steps:
  fold:
    doc: One job per chunk. An invalid record is listed and does not fail the job.
    tool_id: knotfold_predict
    in:
      input|sequences: chunks
    state:
      drawings: {kind: none}
      invalid: {skip_invalid: true}
    out:
      out_dbn: {hide: true}
      summary: {hide: true}
      skipped: {hide: true}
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

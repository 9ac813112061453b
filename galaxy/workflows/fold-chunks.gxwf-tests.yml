- doc: Chunks come back in the collection's order, whatever they are called, under one header
  job:
    chunks:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: "z 5' $(end); é", path: ../../test-data/chunk_1.fasta, filetype: fasta}
        - {class: File, identifier: "../a", path: ../../test-data/chunk_2.fasta, filetype: fasta}
  outputs:
    structures:
      asserts:
        - {that: has_n_lines, n: 9}
        - {that: has_text_matching, expression: '(?s)^>tRNA-Phe yeast\n.*>MMTV_pseudoknot\n.*>hairpin\n'}
    summary:
      asserts:
        - {that: has_n_lines, n: 4}
        - {that: has_text_matching, expression: '^name\tlength\t.*\ntRNA-Phe yeast\t76\t.*\nMMTV_pseudoknot\t34\t.*\nhairpin\t26\t'}
    skipped_records:
      asserts:
        - {that: has_n_lines, n: 2}
        - {that: has_line_matching, expression: 'insulin\tinput/a\.fasta\t.*'}

- doc: Unaligned homologs give an alignment with a consensus structure, and its drawing
  job:
    homologs: {class: File, path: ../../test-data/homologs.fasta, filetype: fasta}
  outputs:
    member_structures:
      asserts:
        has_n_lines: {n: 18}
    alignment:
      asserts:
        has_line_matching: {expression: '#=GC SS_cons .*[<(]{3}.*'}
    consensus_drawing:
      asserts:
        has_image_width: {min: 300}

- doc: The tracks are in the header's coordinates, and the pseudoknots are sorted on the probability column
  job:
    genome: {class: File, path: ../../test-data/genome.fasta, filetype: fasta}
    reactivities: {class: File, path: ../../test-data/genome.shape, filetype: tabular}
  outputs:
    summary:
      asserts:
        has_line_matching: {expression: 'chr1:1001-1256\(\+\)\t256\t.*\tshape\t.*'}
    helix_track:
      asserts:
        - {that: has_n_columns, n: 12}
        - {that: has_line_matching, expression: 'chr1\t1\d{3}\t1\d{3}\t.*', min: 3}
    entropy_track:
      asserts:
        has_text_matching: {expression: '^chr1\t1000\t'}
    ranked_pseudoknots:
      asserts:
        has_text_matching: {expression: '^name\t([^\t]+\t){8}probability\t'}
    overview:
      asserts:
        has_image_width: {min: 300}

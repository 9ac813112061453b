- doc: Every record is folded, annotated and drawn, and a stock tool filters the table of elements
  job:
    sequences: {class: File, path: ../../test-data/rnas.fasta, filetype: fasta}
  outputs:
    structures:
      asserts:
        has_n_lines: {n: 9}
    pseudoknots:
      asserts:
        has_text_matching: {expression: '^name\tpseudoknot\ttype\t'}
    hairpin_loops:
      asserts:
        - {that: has_line_matching, expression: 'hairpin\tH1\t.*AA.*'}
        - {that: has_line_matching, expression: 'tRNA-Phe yeast\tH\d\t.*', min: 2}
        - {that: not_has_text, text: stem}
    drawings:
      element_tests:
        tRNA-Phe_yeast:
          asserts:
            has_image_width: {min: 300}
        hairpin:
          asserts:
            has_image_width: {min: 300}

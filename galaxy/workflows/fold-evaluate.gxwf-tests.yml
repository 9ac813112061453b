- doc: All three records are scored, and the tRNA's F1 is at least 0.7
  job:
    known: {class: File, path: ../../test-data/known.dbn, filetype: dbn}
  outputs:
    mean_accuracy:
      asserts:
        has_line_matching: {expression: 'all\t[^\t]*\t3\t.*'}
    accuracy_by_record:
      asserts:
        - {that: has_n_lines, n: 4}
        - {that: has_line_matching, expression: 'tRNA-Phe yeast\tscored\t[^\t]*\t76\tnone\t\d+\t21\t\d+\t[\d.]+\t[\d.]+\t(0\.[7-9]|1).*'}

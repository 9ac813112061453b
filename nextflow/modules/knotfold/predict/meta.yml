name: knotfold_predict
description: Predict RNA secondary structures, pseudoknots included
keywords:
  - RNA
  - secondary structure
  - pseudoknot
tools:
  - knotfold-tool:
      description: RNA secondary structure prediction, pseudoknots included
      doi: 10.1038/s42003-024-05952-w
      licence: [MIT]
      identifier: ""
input:
  - - meta: &meta
        type: map
        description: Sample information, such as `[id:'sample1']`
    - fasta:
        type: file
        description: RNA sequences in FASTA format, optionally compressed
        pattern: "*.{fa,fasta,fna}{,.gz}"
        ontologies:
          - edam: http://edamontology.org/format_1929
    - shape:
        type: file
        description: SHAPE reactivities, or `[]`
        pattern: "*"
        ontologies: []
    - dms:
        type: file
        description: DMS reactivities, or `[]`
        pattern: "*"
        ontologies: []
    - constraints:
        type: file
        description: Folding constraints in RNAfold's notation, or `[]`
        pattern: "*"
        ontologies: []
output:
  dbn:
    - - meta: *meta
      - "*.dbn":
          type: file
          description: The structures in dot-bracket notation, in input order
          pattern: "*.dbn"
          ontologies:
            - edam: http://edamontology.org/format_1457
  summary:
    - - meta: *meta
      - "*.summary.tsv":
          type: file
          description: Length, pairs, pseudoknots and confidence of each structure
          pattern: "*.summary.tsv"
          ontologies: &tsv
            - edam: http://edamontology.org/format_3475
  skipped:
    - - meta: *meta
      - "*.skipped.tsv":
          type: file
          description: Invalid records, if `ext.args` contains `--skipped NAME.skipped.tsv`
          pattern: "*.skipped.tsv"
          ontologies: *tsv
  versions_knotfold: &versions
    - - ${task.process}:
          type: string
          description: The name of the process
      - knotfold-tool:
          type: string
          description: The name of the tool
      - knotfold-tool --version:
          type: eval
          description: The version of the tool
topics:
  versions: *versions

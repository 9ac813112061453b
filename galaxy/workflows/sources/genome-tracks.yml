label: Fold a genome with probing data into tracks and pseudoknots
doc: Folds a viral genome or long transcript with its SHAPE reactivities, and gives genome browser tracks, the well-determined regions, an overview figure and the pseudoknots ranked by probability.
inputs:
  genome:
    type: data
    format: [fasta, fasta.gz]
    doc: The sequence. A header such as chr1:100-900(-) sets the tracks' coordinates.
  reactivities:
    type: data
    format: [tabular, txt, xml, wig, bedgraph]
    doc: SHAPE reactivities, as ShapeMapper, RNA Framework or RDAT files, wiggle, bedGraph or a table.
outputs:
  structures: {outputSource: fold/out_dbn}
  summary: {outputSource: fold/summary}
  pair_probabilities: {outputSource: fold/pair_probabilities}
  helix_track: {outputSource: fold/helix_track}
  arc_track: {outputSource: fold/arc_track, doc: Arc track for IGV}
  paired_probability_track: {outputSource: fold/paired_track}
  entropy_track: {outputSource: fold/entropy_track}
  region_track: {outputSource: fold/region_track}
  well_determined_regions: {outputSource: fold/regions, doc: Well-determined regions}
  ranked_pseudoknots: {outputSource: rank_pseudoknots/out_file1}
  overview: {outputSource: draw/drawing}
steps:
  fold:
    doc: A long RNA is folded in overlapping windows.
    tool_id: knotfold_predict
    in:
      input|sequences: genome
      evidence|shape: reactivities
    state:
      tables: [summary, probabilities, pseudoknots, regions]
      drawings: {kind: none}
      genome: {tracks: true}
    out:
      pseudoknots: {hide: true}
  rank_pseudoknots:
    doc: Galaxy's Sort tool orders the rows by the probability column.
    tool_id: sort1
    tool_version: 1.2.0
    in:
      input: fold/pseudoknots
    state:
      column: "10"
      style: gennum
      order: DESC
      column_set: []
      header_lines: 1
  draw:
    doc: Reactivity, entropy and arcs along the genome.
    tool_id: knotfold_draw
    in:
      structures: fold/out_dbn
      probabilities: fold/pair_probabilities
      picture|reactivity: reactivities
    state:
      picture: {kind: overview}
      records: {first: 20}
    out:
      png_drawings: {rename: Overview of each record}

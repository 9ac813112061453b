# knotfold-tool is on no public channel. Build conda/meta.yaml and add the output directory to the channels.
channels:
  - conda-forge
  - bioconda
dependencies:
  - knotfold-tool=0.1.0

owner: iuc
description: RNA secondary structure prediction, pseudoknots included
long_description: |
  Predicts RNA secondary structures with pseudoknots from sequence, optionally with SHAPE or DMS data and
  constraints, or from homologs. Samples structures, scores variants, and converts, evaluates, annotates and draws them.
type: unrestricted
categories:
  - RNA
  - Structure Prediction
include:
  - "*.xml"
  - images/*
  - test-data/*.* # Listed explicitly, because the default does not follow a symbolic link to a directory.
auto_tool_repositories:
  name_template: "{{ tool_id }}"
  description_template: "{{ tool_name }}, from the knotfold-tool suite"
suite:
  name: suite_knotfold
  description: Predict, convert, evaluate, annotate and draw RNA secondary structures with pseudoknots
  type: repository_suite_definition

"""The ``knotfold-tool`` command line."""

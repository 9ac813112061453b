"""A learned nearest-neighbor energy model and its partition function."""

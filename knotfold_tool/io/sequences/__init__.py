"""Sequence formats, one module per format."""

"""Structure formats, one module per format."""

"""The public functions that take paths or convert their arguments."""

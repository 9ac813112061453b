"""What can be said about a structure: its pseudoknots, its elements and its accuracy."""

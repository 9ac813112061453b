"""Multiple alignments with a consensus structure."""

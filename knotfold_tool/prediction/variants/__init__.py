"""The effect of sequence variants on a predicted ensemble."""

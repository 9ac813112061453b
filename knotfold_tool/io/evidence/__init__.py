"""Formats of probing data, constraints and base-pair probabilities."""

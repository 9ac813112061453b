"""A distribution over structures that has a prediction's base-pair probabilities."""

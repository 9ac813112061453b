"""From sequences to structures: model ensembles, windows, batching and decoding."""

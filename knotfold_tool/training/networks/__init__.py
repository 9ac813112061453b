"""The PyTorch networks. Each has `compute_loss` and `compute_f1` for training, and `forward` for export."""

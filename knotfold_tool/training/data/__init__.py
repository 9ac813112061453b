"""Training records, augmentation and batches."""

"""Trained models: loading and inference."""

"""Fitting of the parameters of consensus prediction: ``python -m knotfold_tool.training.consensus``."""

"""Optimization of network weights and energy weights."""

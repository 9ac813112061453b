"""Overlap-free coordinates for the nucleotides of a structure."""

from knotfold_tool.draw.coordinates.tree import Coordinates, compute_coordinates

__all__ = ["Coordinates", "compute_coordinates"]

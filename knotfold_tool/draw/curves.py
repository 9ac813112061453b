"""Curves for the pairs of a layout whose nucleotides are not side by side."""

import numpy as np

from knotfold_tool.core.pairs import Pairs
from knotfold_tool.draw.geometry import Points, SpatialIndex

_FRACTIONS = np.linspace(0, 1, 41)
_CURVATURES = np.array([0, 0.4, -0.4, 0.8, -0.8, 1.3, -1.3, 2, -2])
_PARABOLAS = _FRACTIONS + 1j * _CURVATURES[:, None] * _FRACTIONS * (1 - _FRACTIONS)
"""The candidate curves from 0 to 1."""
_MAX_BULGE_LENGTH = 4
_OVERLAP_DISTANCE = 1.1
_OVERLAP_PENALTY = 8


def route_curves(points: Points, pairs: Pairs) -> Points:
    """Return a parabola between the ``points`` of each pair, shape (pair count, vertex count).

    The pairs of one helix share the curvature that passes over the fewest nucleotides.
    """
    curves = np.empty((len(pairs), len(_FRACTIONS)), dtype=np.complex128)
    if not len(pairs):
        return curves
    nucleotide_index = SpatialIndex(points, _OVERLAP_DISTANCE)
    starts, stops = points[pairs[:, :1]], points[pairs[:, 1:]]
    helix_starts = np.flatnonzero((np.abs(np.diff(pairs, axis=0)) > _MAX_BULGE_LENGTH + 1).any(axis=1)) + 1
    for rows in np.split(np.arange(len(pairs)), helix_starts):
        candidates = starts[rows] + (stops[rows] - starts[rows]) * _PARABOLAS[:, None, :]
        costs = _compute_overlap_costs(candidates[:, :: max(1, len(rows) // 3)], nucleotide_index)
        curves[rows] = candidates[costs.argmin()]
    return curves


def _compute_overlap_costs(candidates: Points, nucleotide_index: SpatialIndex) -> np.ndarray:
    """Return the total length of each candidate's curves, with a penalty for segments over nucleotides."""
    segment_lengths = np.abs(np.diff(candidates))
    weights = np.ones(segment_lengths.size)
    weights[nucleotide_index.find_neighbors(candidates[..., 1:].ravel())[0]] += _OVERLAP_PENALTY
    return (segment_lengths * weights.reshape(segment_lengths.shape)).sum(axis=(1, 2))

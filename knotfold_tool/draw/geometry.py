"""Plane geometry on complex arrays. One unit is the distance between adjacent nucleotides."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complexfloating[Any, Any]]
"""Coordinates, as x + iy."""

_SMOOTHING_STEP = 0.4
_CELL_KEY_STRIDE = 2**31
_NEIGHBOR_COLUMNS = np.array([-1, 0, 1]) * _CELL_KEY_STRIDE


def split_coordinates(points: Points) -> NDArray[np.float64]:
    """Return ``points`` with a last axis of (x, y), as matplotlib takes them."""
    return np.stack((points.real, points.imag), axis=-1)


def compute_path_lengths(path: Points) -> NDArray[np.float64]:
    """Return the distance along the polyline ``path`` from its first vertex to each vertex."""
    return np.concatenate(([0], np.cumsum(np.abs(np.diff(path)))))


def subdivide_path(path: Points, max_step: float = 1.05) -> Points:
    """Return the vertices of ``path``, with more on every segment that is longer than ``max_step``."""
    counts = np.ceil(np.abs(np.diff(path)) / max_step)
    if (counts <= 1).all():
        return path
    indices = np.concatenate(([0], np.cumsum(counts)))
    return np.interp(np.arange(indices[-1] + 1), indices, path)


def smooth_path(path: Points, radius: float) -> Points:
    """Return ``path`` with the same ends, and its corners rounded by a moving average over ``radius``."""
    lengths = compute_path_lengths(path)
    segment_count = max(2, int(lengths[-1] / _SMOOTHING_STEP))
    samples = np.interp(np.linspace(0, lengths[-1], segment_count + 1), lengths, path)
    half_window = int(radius / _SMOOTHING_STEP)
    padded = np.pad(samples, half_window, mode="reflect", reflect_type="odd")
    smoothed = np.convolve(padded, np.full(2 * half_window + 1, 1 / (2 * half_window + 1)), mode="valid")
    smoothed[[0, -1]] = path[[0, -1]]
    return smoothed


class SpatialIndex:
    """A uniform grid over ``points`` that finds those within ``radius`` of a query point."""

    def __init__(self, points: Points, radius: float) -> None:
        self._points, self._radius = points, radius
        keys = self._compute_cell_keys(points)
        self._order = np.argsort(keys)
        self._sorted_keys = keys[self._order]

    def find_neighbors(self, queries: Points) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Return the query index and point index of every match, sorted by query index."""
        keys = (self._compute_cell_keys(queries)[:, None] + _NEIGHBOR_COLUMNS).ravel()
        starts = self._sorted_keys.searchsorted(keys - 1)
        counts = self._sorted_keys.searchsorted(keys + 2) - starts
        query_indices = np.repeat(np.arange(len(keys)) // len(_NEIGHBOR_COLUMNS), counts)
        point_indices = self._order[expand_ranges(starts, counts)]
        is_near = np.abs(queries[query_indices] - self._points[point_indices]) < self._radius
        return query_indices[is_near], point_indices[is_near]

    def _compute_cell_keys(self, points: Points) -> NDArray[np.int64]:
        cells = np.floor(split_coordinates(points) / self._radius).astype(np.int64)
        return cells[:, 0] * _CELL_KEY_STRIDE + cells[:, 1]


def expand_ranges(starts: NDArray[np.intp], counts: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return the concatenation of ``range(start, start + count)`` over ``starts`` and ``counts``."""
    return np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())

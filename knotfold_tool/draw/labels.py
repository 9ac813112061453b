"""Position the numbers and strand-end labels of a layout in free space."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.draw.geometry import Points, SpatialIndex

FONT_SIZE = 0.7
"""In drawing units."""

_CHARACTER_HALF_SIZE = complex(0.32, 0.37) * FONT_SIZE
_ROTATIONS = np.array([0, 0.4, -0.4, 0.8, -0.8, 1.3, -1.3, 1.6, -1.6, 2.3, -2.3, np.pi])
_LEADER_LENGTH = 0.95
_MIN_CLEARANCE = 0.5
_SAMPLES_PER_LABEL = 5


@dataclass(frozen=True)
class Label:
    """Text for the nucleotide at ``anchor``, preferably in the unit ``direction`` from it.

    A label that is not ``required`` is omitted where there is no free space.
    """

    text: str
    anchor: complex
    direction: complex
    required: bool = False

    @property
    def half_size(self) -> complex:
        return complex(_CHARACTER_HALF_SIZE.real * len(self.text), _CHARACTER_HALF_SIZE.imag)


def position_labels(labels: list[Label], obstacles: Points, curves: Points) -> list[tuple[Label, complex]]:
    """Return each label that fits with its center, in order of precedence.

    Labels keep clear of ``obstacles`` and of each other, and avoid the points of ``curves`` if they can.
    """
    if not labels:
        return []
    anchors = np.array([label.anchor for label in labels])
    radius = 3 + 4 * max(label.half_size.real for label in labels)
    # The last points stand for the labels themselves: at their anchors until they are positioned.
    obstacles = np.concatenate((obstacles, anchors.repeat(_SAMPLES_PER_LABEL)))
    label_samples = obstacles[-len(labels) * _SAMPLES_PER_LABEL :].reshape(len(labels), -1)
    nearby_obstacles = _group_neighbors(obstacles, anchors, radius)
    nearby_curves = _group_neighbors(curves, anchors, radius)
    positioned = []
    for index, label in enumerate(labels):
        half_size = label.half_size
        directions = label.direction * np.exp(1j * _ROTATIONS)
        corners = np.sign(directions.real) * np.minimum(1, 2.5 * np.abs(directions.real)) * half_size.real
        centers = label.anchor + directions * _LEADER_LENGTH + corners + 1j * directions.imag * half_size.imag
        clearances = _compute_clearances(centers, half_size, obstacles[nearby_obstacles[index]])
        crosses_curve = _compute_clearances(centers, half_size, curves[nearby_curves[index]]) < 0.3
        best = int((np.minimum(clearances, 0.8) - 0.03 * np.abs(_ROTATIONS) - 0.2 * crosses_curve).argmax())
        if label.required or clearances[best] > _MIN_CLEARANCE:
            positioned.append((label, complex(centers[best])))
            label_samples[index] = centers[best] + np.linspace(-1, 1, _SAMPLES_PER_LABEL) * half_size.real
    return positioned


def _group_neighbors(points: Points, anchors: Points, radius: float) -> list[NDArray[np.intp]]:
    """Return, for each anchor, the indices of the ``points`` within ``radius``."""
    anchor_indices, point_indices = SpatialIndex(points, radius).find_neighbors(anchors)
    return np.split(point_indices, anchor_indices.searchsorted(np.arange(1, len(anchors))))


def _compute_clearances(centers: Points, half_size: complex, obstacles: Points) -> NDArray[np.float64]:
    """Return the distance from a box at each of ``centers`` to the nearest obstacle."""
    offsets = centers[:, None] - obstacles
    x_gaps = np.maximum(np.abs(offsets.real) - half_size.real, 0)
    y_gaps = np.maximum(np.abs(offsets.imag) - half_size.imag, 0)
    return np.hypot(x_gaps, y_gaps).min(axis=1, initial=np.inf)

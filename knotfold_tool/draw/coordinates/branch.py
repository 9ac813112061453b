"""The rigid pieces that a layout is assembled from."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.draw.geometry import Points, subdivide_path

PAIR_WIDTH = 1.7
"""The distance between the two nucleotides of a pair."""


@dataclass(frozen=True, eq=False)
class Backbone:
    """A polyline from 5′ to 3′.

    Attributes:
        points: The vertices.
        is_nucleotide: For each vertex, True for a nucleotide and False for a bend in the line.
    """

    points: Points
    is_nucleotide: NDArray[np.bool_]

    @classmethod
    def from_nucleotides(cls, points: Points | list[complex]) -> "Backbone":
        return cls(np.asarray(points, dtype=np.complex128), np.ones(len(points), dtype=np.bool_))

    @classmethod
    def from_bends(cls, points: Points | list[complex]) -> "Backbone":
        return cls(np.asarray(points, dtype=np.complex128), np.zeros(len(points), dtype=np.bool_))

    @classmethod
    def concatenate(cls, parts: Iterable["Backbone"]) -> "Backbone":
        points, is_nucleotide = zip(*((part.points, part.is_nucleotide) for part in parts), strict=True)
        return cls(np.concatenate(points), np.concatenate(is_nucleotide))

    def transform(self, rotation: complex = 1, translation: complex = 0) -> "Backbone":
        """Return a copy multiplied by ``rotation`` and then moved by ``translation``."""
        return Backbone(self.points * rotation + translation, self.is_nucleotide)

    def reflect(self) -> "Backbone":
        """Return the mirror image in the x axis."""
        return Backbone(self.points.conj(), self.is_nucleotide)

    def reverse(self) -> "Backbone":
        """Return the same vertices from 3′ to 5′."""
        return Backbone(self.points[::-1], self.is_nucleotide[::-1])


@dataclass(frozen=True, eq=False)
class Branch:
    """A finished substructure that points up, from a base between ``-width / 2`` and ``width / 2``."""

    backbone: Backbone
    width: float = PAIR_WIDTH

    @cached_property
    def samples(self) -> Points:
        """Points about one unit apart along the backbone."""
        return subdivide_path(self.backbone.points)


@dataclass(frozen=True, eq=False)
class LoopContents:
    """The branches of a loop, and the number of unpaired nucleotides before, between and after them."""

    branches: list[Branch]
    unpaired_counts: list[int]

    @property
    def step_counts(self) -> list[float]:
        """The number of backbone segments before, between and after the branches."""
        return [count + 1.0 for count in self.unpaired_counts]

    @property
    def min_length(self) -> float:
        """The length of the loop if no backbone segment is stretched."""
        return sum(self.step_counts) + sum(branch.width for branch in self.branches)

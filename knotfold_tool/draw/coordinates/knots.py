"""Draw an H-type pseudoknot as two parallel helices that share their middle strand.

From 5′ to 3′ the backbone runs up the left side of stem 1, through loop 1, down the middle (stem 2, loop 2,
stem 1), through loop 3, and up the right side of stem 2. No line crosses another::

              ╭──╮ 3′
     loop 1   │  ├─┤  stem 2
              │  ├─┤
     stem 1   ├──┤ │
              ├──┤ │  loop 3
             5′  ╰─╯
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from knotfold_tool.core.pairs import Pairs
from knotfold_tool.draw.coordinates.branch import PAIR_WIDTH, Backbone, Branch, LoopContents
from knotfold_tool.draw.coordinates.loops import arrange_on_arc
from knotfold_tool.draw.geometry import (
    Points,
    SpatialIndex,
    compute_path_lengths,
    smooth_path,
    subdivide_path,
)

ContentsGetter = Callable[[int, int], LoopContents]
"""Returns the loop contents strictly between two nucleotide indices."""

_LEFT, _RIGHT = 1, -1
"""The side, in the 5′ to 3′ direction, on which a loop bulges."""
_BULGE_HALF_ANGLES = (1.9, 1.2, 0.3)
"""The maximum half angles to try for the arcs that interrupt a helix, the most compact first."""
_LOOP_HALF_ANGLES = (0.6, 0.9, 1.2, 1.5, 1.8)
"""The minimum half angles to try for loops 1 and 3."""
_DETOUR_DISTANCES = (0, 1.5, 3, 6, 12)
_STRAIGHT_HALF_ANGLE = 0.02
_CLEARANCE = 1.8
_CORNER_RADIUS = 1.7
_MIN_LINE_DISTANCE = 0.62
_MIN_NUCLEOTIDE_DISTANCE = 0.83
_MAX_FREE_TAIL_LENGTH = 25
"""The longest 5′ or 3′ tail that may end beside the knot, without a return to the exterior loop."""
_MAX_BASE_OVERHANG = 1.0
"""How far a knot may extend into the loop that holds it."""


@dataclass(frozen=True, eq=False)
class _Orientation:
    """A knot that starts at its bottom left, and the path from its other end around its right side."""

    backbone: Backbone
    return_path: Points
    is_reversed: bool
    """Whether ``backbone`` runs from 3′ to 5′."""

    def count_tail_nucleotides(self, available: int, is_terminal: bool) -> tuple[int, float]:
        """Return how many of the ``available`` nucleotides follow the knot, and the empty path length."""
        if is_terminal and available <= _MAX_FREE_TAIL_LENGTH:
            return available, 0.0
        length = compute_path_lengths(self.return_path)[-1]
        count = min(available, int(length))
        return count, length - count + 1

    @property
    def connector_length(self) -> float:
        """The height of the first nucleotide above the base, which is lower if loop 3 hangs below it."""
        return float(self.backbone.points[0].imag - self.return_path[-1].imag)

    def build_branch(self, head_length: int, tail_length: int, is_free: bool) -> Branch:
        """Return the knot with nucleotides on its connector, and on its return path or a free tail."""
        path = self.return_path
        entry_point = self.backbone.points[0] - 1j * self.connector_length
        width = path[-1].real - entry_point.real
        if is_free:
            path = path[: path.imag.argmax() + 1]
            path = np.append(path, path[-1] + _MAX_FREE_TAIL_LENGTH)
        path = smooth_path(path, _CORNER_RADIUS)
        lengths = compute_path_lengths(path)
        end = tail_length if is_free else lengths[-1]
        nucleotide_lengths = np.linspace(0, end, tail_length + 1)[1:]
        all_lengths = np.union1d(lengths[(lengths > 0) & (lengths <= end)], nucleotide_lengths)
        tail = Backbone(np.interp(all_lengths, lengths, path), np.isin(all_lengths, nucleotide_lengths))
        connector = Backbone.from_nucleotides(
            np.linspace(entry_point, self.backbone.points[0], head_length + 1)[:-1]
        )
        if self.connector_length and not head_length:
            connector = Backbone.from_bends([entry_point])
        backbone = Backbone.concatenate((connector, self.backbone, tail))
        backbone = backbone.transform(1, -entry_point - width / 2)
        return Branch(backbone.reflect().transform(-1).reverse() if self.is_reversed else backbone, width)


@dataclass(frozen=True, eq=False)
class Knot:
    """A laid-out pseudoknot, whose two ends lie on opposite sides, before it is attached to a loop."""

    orientations: list[_Orientation]

    def attach(
        self, unpaired_counts: tuple[int, int], is_terminal: tuple[bool, bool]
    ) -> tuple[Branch, int, int]:
        """Lead one end around the knot, so that both ends meet the loop that holds it.

        Args:
            unpaired_counts: The number of unpaired nucleotides before and after the knot.
            is_terminal: Whether those run to the 5′ and the 3′ end of the molecule.

        Returns:
            The branch, and how many nucleotides before and after the knot it includes.
        """
        candidates = []
        for orientation in self.orientations:
            side = 0 if orientation.is_reversed else 1
            candidates.append(
                (orientation, *orientation.count_tail_nucleotides(unpaired_counts[side], is_terminal[side]))
            )
        orientation, count, empty_length = min(candidates, key=lambda candidate: candidate[2])
        head_count = min(unpaired_counts[orientation.is_reversed], int(orientation.connector_length))
        branch = orientation.build_branch(head_count, count, is_free=not empty_length)
        return (branch, count, head_count) if orientation.is_reversed else (branch, head_count, count)


def build_knot(pairs: Pairs, get_contents: ContentsGetter) -> Knot | None:
    """Lay out the H-type pseudoknot made of ``pairs``. Return None if every attempt overlaps."""
    in_first_stem = pairs[:, 1] <= pairs[0, 1]
    first, second = pairs[in_first_stem].tolist(), pairs[~in_first_stem].tolist()
    loops = [
        get_contents(first[-1][0], second[0][0]),
        get_contents(second[-1][0], first[-1][1]),
        get_contents(first[0][1], second[-1][1]),
    ]
    for max_half_angle in _BULGE_HALF_ANGLES:
        helices = [_build_helix(stem, get_contents, max_half_angle) for stem in (first, second)]
        backbone = _join_helices(helices[0], helices[1], loops, max_half_angle)
        if backbone is None:
            continue
        candidates = (_orient_knot(backbone, False), _orient_knot(backbone.reverse().transform(-1), True))
        if orientations := [orientation for orientation in candidates if orientation is not None]:
            return Knot(orientations)
    return None


def _build_helix(
    pairs: list[list[int]], get_contents: ContentsGetter, max_half_angle: float
) -> tuple[Backbone, Backbone]:
    """Return the 5′ and 3′ strands of a straight helix that points up, with its 3′ strand on the y axis."""
    left, right = [Backbone.from_nucleotides([-PAIR_WIDTH])], [Backbone.from_nucleotides([0])]
    bottom = 0j
    for (outer_i, outer_j), (inner_i, inner_j) in pairwise(pairs):
        top = bottom + 1j
        if inner_i - outer_i > 1 or outer_j - inner_j > 1:
            sides = get_contents(outer_i, inner_i), get_contents(inner_j, outer_j)
            top = bottom + 1j * max(_measure_chord(side, 1.5, max_half_angle) for side in sides)
            left.append(_span_loop(sides[0], bottom - PAIR_WIDTH, top - PAIR_WIDTH, _LEFT))
            right.append(_span_loop(sides[1], top, bottom, _LEFT))
        left.append(Backbone.from_nucleotides([top - PAIR_WIDTH]))
        right.append(Backbone.from_nucleotides([top]))
        bottom = top
    return Backbone.concatenate(left), Backbone.concatenate(reversed(right))


def _join_helices(
    first: tuple[Backbone, Backbone],
    second: tuple[Backbone, Backbone],
    loops: list[LoopContents],
    max_half_angle: float,
) -> Backbone | None:
    """Return the backbone of a knot from the strands of its two helices and its three loops."""
    junction = first[1].points[0]
    gap = _measure_chord(loops[1], min(loops[1].min_length, 4), max_half_angle)
    second_top = junction + 1j * (gap + second[1].points[0].imag)
    # Stem 2 points down, with its 5′ strand on the y axis and its 3′ strand to the right.
    second_left, second_right = (strand.reflect().transform(1, second_top + PAIR_WIDTH) for strand in second)
    side = _RIGHT if loops[0].min_length > loops[2].min_length else _LEFT
    loop2 = _span_loop(loops[1], second_left.points[-1], junction, side)
    middle = Backbone.concatenate((second_left, loop2, first[1]))
    joined = _connect_strands(first[0], loops[0], middle, _LEFT, middle.points.real.min())
    if joined is None:
        return None
    return _connect_strands(joined, loops[2], second_right, _RIGHT, middle.points.real.max())


def _connect_strands(
    before: Backbone, contents: LoopContents, after: Backbone, side: int, obstacle_x: float
) -> Backbone | None:
    """Join two strands by the first candidate for loop 1 or 3 that overlaps nothing."""
    for loop in _generate_loops(contents, before.points[-1], after.points[0], side, obstacle_x):
        joined = Backbone.concatenate((before, loop, after))
        if not _has_overlap(joined):
            return joined
    return None


def _generate_loops(
    contents: LoopContents, start: complex, stop: complex, side: int, obstacle_x: float
) -> Iterator[Backbone]:
    """Yield ever wider arcs from ``start`` up to ``stop``, then arcs displaced beyond ``obstacle_x``."""
    for half_angle in _LOOP_HALF_ANGLES:
        yield _span_loop(contents, start, stop, side, half_angle)
    # The end of the loop next to loop 2 leaves level with its strand, so that it passes any branch of loop 2.
    start_offset, stop_offset = (0j, 1.2j) if side == _LEFT else (-1.2j, 0j)
    for distance in _DETOUR_DISTANCES:
        x = obstacle_x - side * (PAIR_WIDTH + distance)
        arc_start, arc_stop = complex(x, start.imag) + start_offset, complex(x, stop.imag) + stop_offset
        parts = (
            Backbone.from_bends([start + start_offset, arc_start]),
            _span_loop(contents, arc_start, arc_stop, side, _LOOP_HALF_ANGLES[0]),
            Backbone.from_bends([arc_stop, stop + stop_offset]),
        )
        yield _round_corners(start, Backbone.concatenate(parts), stop)


def _round_corners(start: complex, loop: Backbone, stop: complex) -> Backbone:
    """Smooth the lines from ``start`` to the first nucleotide of ``loop``, and from its last to ``stop``."""
    indices = np.flatnonzero(loop.is_nucleotide)
    if not len(indices):
        return Backbone.from_bends(smooth_path(np.r_[start, loop.points, stop], _CORNER_RADIUS)[1:-1])
    first, end = indices[0], indices[-1] + 1
    parts = (
        Backbone.from_bends(smooth_path(np.r_[start, loop.points[: first + 1]], _CORNER_RADIUS)[1:-1]),
        Backbone(loop.points[first:end], loop.is_nucleotide[first:end]),
        Backbone.from_bends(smooth_path(np.r_[loop.points[end - 1 :], stop], _CORNER_RADIUS)[1:-1]),
    )
    return Backbone.concatenate(parts)


def _measure_chord(contents: LoopContents, min_chord: float, max_half_angle: float) -> float:
    """Return the distance between the two nucleotides that ``contents`` interrupts."""
    loop, chord = arrange_on_arc(contents, min_chord, _STRAIGHT_HALF_ANGLE, max_half_angle)
    if max_half_angle == _BULGE_HALF_ANGLES[-1] and contents.branches:
        # In the last attempt, no branch may extend past either end.
        while np.abs(loop.points.real).max() > chord / 2 - 0.9:
            loop, chord = arrange_on_arc(contents, 1.15 * chord, _STRAIGHT_HALF_ANGLE, max_half_angle)
    return chord


def _span_loop(
    contents: LoopContents,
    start: complex,
    stop: complex,
    side: int,
    min_half_angle: float = _STRAIGHT_HALF_ANGLE,
) -> Backbone:
    """Return ``contents`` on an arc between the nucleotides at ``start`` and ``stop``."""
    chord = abs(stop - start)
    loop, _ = arrange_on_arc(contents, chord, min_half_angle)
    if not contents.branches and contents.min_length < chord:
        # The nucleotides are too far apart for straight segments between them to look like an arc.
        count = contents.unpaired_counts[0]
        subdivision = math.ceil(chord / (count + 1))
        dense, _ = arrange_on_arc(
            LoopContents([], [(count + 1) * subdivision - 1]), 4 * chord, min_half_angle
        )
        loop = Backbone(dense.points / 4, np.arange(1, len(dense.points) + 1) % subdivision == 0)
    return (loop if side == _LEFT else loop.reflect()).transform((stop - start) / chord, (start + stop) / 2)


def _orient_knot(backbone: Backbone, is_reversed: bool) -> _Orientation | None:
    """Find the path from the last nucleotide down to the base, along the convex hull of the right side."""
    points = backbone.points
    start, end = points[0], points[-1]
    right_side = points[points.real > end.real - 0.01]
    directions = np.exp(1j * np.linspace(5 * math.pi / 6, 0, 21))
    supports = right_side[(right_side * directions.conj()[:, None]).real.argmax(axis=1)]
    hull = supports + _CLEARANCE * directions
    hull = np.maximum(hull.real, end.real) + 1j * hull.imag
    lowest = points[points.real > start.real - 0.01].imag.min()
    base = start.imag if lowest > start.imag - _MAX_BASE_OVERHANG else lowest
    path = np.concatenate(([end], hull, [complex(hull[-1].real, min(base, hull[-1].imag - 0.1))]))
    smoothed = Backbone.from_bends(smooth_path(path, _CORNER_RADIUS)[1:])
    if _has_overlap(Backbone.concatenate((backbone, smoothed))):
        return None
    return _Orientation(backbone, path, is_reversed)


def _has_overlap(backbone: Backbone) -> bool:
    """Return whether two nucleotides, or two distant parts of the line, are too close."""
    nucleotides = backbone.points[backbone.is_nucleotide]
    first, second = SpatialIndex(nucleotides, _MIN_NUCLEOTIDE_DISTANCE).find_neighbors(nucleotides)
    if (first != second).any():
        return True
    samples = subdivide_path(backbone.points, 0.51)
    lengths = compute_path_lengths(samples)
    first, second = SpatialIndex(samples, _MIN_LINE_DISTANCE).find_neighbors(samples)
    return bool((lengths[first] - lengths[second] > 1.4).any())

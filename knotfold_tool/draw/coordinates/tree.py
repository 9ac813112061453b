"""Assemble a whole structure from its stems and H-type pseudoknots, innermost first."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.analysis.loops import Stem, find_stems
from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.structure import Structure
from knotfold_tool.draw.coordinates.branch import Backbone, Branch, LoopContents
from knotfold_tool.draw.coordinates.knots import Knot, build_knot
from knotfold_tool.draw.coordinates.loops import arrange_on_circle, arrange_on_line, build_stem
from knotfold_tool.draw.geometry import Points, compute_path_lengths

MAX_HELIX_KNOT_SPAN = 300
"""The longest H-type pseudoknot drawn as two helices. A longer one would distort the domains inside it."""

MAX_NESTING_DEPTH = 1_000
"""The maximum number of stems around one nucleotide. Layout time is proportional to length times depth."""

_STRAND_GAP = 2
"""The number of empty positions between two strands."""
_EXTERIOR_END_DISTANCE = 4.5


@dataclass(frozen=True, eq=False)
class Coordinates:
    """The layout of one structure.

    Attributes:
        backbone: One polyline through all strands.
        vertex_indices: The index in ``backbone`` of each nucleotide, shape (length,).
        is_helical: For each pair, whether its nucleotides are side by side. The others need a curve.
    """

    backbone: Points
    vertex_indices: NDArray[np.intp]
    is_helical: NDArray[np.bool_]

    @property
    def points(self) -> Points:
        """The position of each nucleotide, shape (length,)."""
        return self.backbone[self.vertex_indices]

    def trace_backbone(self, start: int, stop: int, strand_starts: tuple[int, ...]) -> list[Points]:
        """Return one polyline per strand through the nucleotides ``start:stop``."""
        bounds = [start, *(index for index in strand_starts if start < index < stop), stop]
        return [
            self.backbone[self.vertex_indices[first] : self.vertex_indices[end - 1] + 1]
            for first, end in pairwise(bounds)
        ]


class _BranchTable:
    """The finished substructures, each under the index of its first nucleotide, with that of its last."""

    def __init__(self) -> None:
        self._entries: dict[int, tuple[int, Branch | Knot]] = {}

    def add_knot(self, first: int, last: int, knot: Knot) -> None:
        self._entries[first] = last, knot

    def add_stem(self, stem: Stem) -> None:
        contents = self.get_contents(*stem.innermost, remove=True)
        self._entries[stem.i] = stem.j, build_stem(contents, stem.size)

    def get_contents(
        self, after: int, before: int, *, has_free_ends: bool = False, remove: bool = False
    ) -> LoopContents:
        """Return what lies strictly between two indices. ``remove`` releases its memory in the table."""
        items, counts = [], [0]
        index = after + 1
        while index < before:
            if index in self._entries:
                index, item = self._entries.pop(index) if remove else self._entries[index]
                items.append(item)
                counts.append(0)
            else:
                counts[-1] += 1
            index += 1
        branches = []
        for index, item in enumerate(items):
            if isinstance(item, Knot):
                is_terminal = has_free_ends and index == 0, has_free_ends and index == len(items) - 1
                item, used_before, used_after = item.attach((counts[index], counts[index + 1]), is_terminal)
                counts[index] -= used_before
                counts[index + 1] -= used_after
            branches.append(item)
        return LoopContents(branches, counts)


def compute_coordinates(structure: Structure) -> Coordinates:
    """Lay out ``structure``, which must have no base triples, without overlap."""
    indices = np.arange(len(structure.sequence))
    padded_indices = indices + _STRAND_GAP * np.searchsorted(structure.strand_starts, indices, side="right")
    pairs = padded_indices[structure.pairs]
    is_helical = ~structure.pseudoknotted
    if (depth := _compute_nesting_depth(find_stems(pairs[is_helical]))) > MAX_NESTING_DEPTH:
        raise InputError(
            f"{quote_text(structure.name)} has {depth:,} nested stems, but a layout allows"
            f' {MAX_NESTING_DEPTH:,}; draw a `region`, or use `kind="arcs"`'
        )

    knot_rows = [np.sort(knot.rows) for knot in structure.topology.knots if knot.type == "H"]
    knot_rows = [rows for rows in knot_rows if np.ptp(pairs[rows]) < MAX_HELIX_KNOT_SPAN]
    in_plain_stem = is_helical.copy()
    elements: dict[int, Stem | NDArray[np.intp]] = {}
    for rows in knot_rows:
        in_plain_stem[rows] = False
        elements[int(pairs[rows[0], 0])] = rows
    elements |= {stem.i: stem for stem in find_stems(pairs[in_plain_stem])}

    table = _BranchTable()
    for first, element in sorted(elements.items(), reverse=True):
        if isinstance(element, Stem):
            table.add_stem(element)
        elif knot := build_knot(pairs[element], table.get_contents):
            table.add_knot(first, int(pairs[element].max()), knot)
            is_helical[element] = True
        else:
            for stem in reversed(find_stems(pairs[element[is_helical[element]]])):
                table.add_stem(stem)

    exterior = table.get_contents(-1, int(padded_indices[-1]) + 1, has_free_ends=not structure.circular)
    backbone = arrange_on_circle(exterior, 1) if structure.circular else _arrange_open_loop(exterior)
    return Coordinates(backbone.points, np.flatnonzero(backbone.is_nucleotide)[padded_indices], is_helical)


def _compute_nesting_depth(stems: list[Stem]) -> int:
    events = sorted(event for stem in stems for event in ((stem.i, 1), (stem.j, -1)))
    return max(accumulate(change for _, change in events), default=0)


def _arrange_open_loop(exterior: LoopContents) -> Backbone:
    """Arrange the exterior loop on a line, or on a circle if that is clearly more compact."""
    line, circle = arrange_on_line(exterior), arrange_on_circle(exterior, _EXTERIOR_END_DISTANCE)
    return line if _compute_cost(line.points) <= _compute_cost(circle.points) + 2 else circle


def _compute_cost(points: Points) -> float:
    """Return the page extent, with a floor for small drawings, plus half the backbone length."""
    extent = max(np.ptp(points.real), 1.3 * np.ptp(points.imag), 45)
    return float(extent + compute_path_lengths(points)[-1] / 2)

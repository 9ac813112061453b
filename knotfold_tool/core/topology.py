"""Crossing pairs: their bracket levels, and the pseudoknots that they form.

Pairs are first merged into bands: runs of nested pairs with no other paired base between them. All pairs
of a band cross the same pairs, and a typical RNA has few bands.
"""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.pairs import Mask, Pairs, find_stem_rows

KNOT_TYPES = ("none", "H", "K", "L", "M", "complex")
"""From simplest to most complex. H to M are the four knots of genus one (Reidys et al. 2011)."""

PAIR_CLASSES = ("pseudoknot_free", "crossing", "pseudoknotted")
"""The three classes of pairs in KnotFold's paper (Gong et al. 2024)."""

MAX_COMPARISONS = 2_000_000
MAX_COMPARISONS_PER_PAIR = 100
"""Level assignment may compare ``MAX_COMPARISONS + MAX_COMPARISONS_PER_PAIR * pair count`` overlapping bands.

That suffices for 200 mutually crossing stems.
"""

_KNOT_TYPE_BY_END_ORDER = {
    (0, 1, 0, 1): "H",
    (0, 1, 0, 2, 1, 2): "K",
    (0, 1, 2, 0, 1, 2): "L",
    (0, 1, 2, 0, 3, 1, 2, 3): "M",
}

_Band = tuple[int, int, list[int]]
"""A band's opening position, its closing position, and its rows in the array of pairs."""


@dataclass(frozen=True)
class Pseudoknot:
    """A set of pairs that is connected by crossings.

    Attributes:
        type: One of ``KNOT_TYPES``.
        rows: Ascending indices into the structure's pairs.
    """

    type: str
    rows: list[int]


@dataclass(frozen=True, eq=False)
class Topology:
    """The crossings of one structure. Arrays have one value per pair.

    Attributes:
        levels: Level 0 is the largest nested set, level 1 the largest nested set of the rest, and so on.
        knots: The pseudoknots from 5′ to 3′.
    """

    levels: NDArray[np.int64]
    knots: list[Pseudoknot]

    @property
    def pseudoknotted(self) -> Mask:
        """The fewest pairs whose removal leaves the rest nested. In a tie the 5′ stem stays."""
        return self.levels > 0

    @property
    def pseudoknot_free(self) -> Mask:
        """The pairs that cross no other pair."""
        is_free = np.ones(len(self.levels), dtype=np.bool_)
        for knot in self.knots:
            is_free[knot.rows] = False
        return is_free

    @property
    def crossing(self) -> Mask:
        """The pairs that are not pseudoknotted, but cross a pseudoknotted pair."""
        return self.classify_pairs()[1]

    @property
    def knot_type(self) -> str:
        """The type of the most complex knot."""
        return max((knot.type for knot in self.knots), key=KNOT_TYPES.index, default="none")

    def classify_pairs(self) -> tuple[Mask, ...]:
        """Return the mask of each of ``PAIR_CLASSES``."""
        is_free, is_pseudoknotted = self.pseudoknot_free, self.pseudoknotted
        return is_free, ~(is_free | is_pseudoknotted), is_pseudoknotted


def compute_topology(pairs: Pairs) -> Topology:
    """Return the levels and knots of sorted ``pairs``, shape (n, 2). Pairs that share a base do not cross.

    Raises:
        InputError: If the pairs are too entangled for the limit ``MAX_COMPARISONS``.

    >>> topology = compute_topology(np.array([[0, 9], [1, 8], [4, 12]]))
    >>> topology.levels.tolist(), topology.knot_type
    ([0, 0, 1], 'H')
    """
    levels = np.zeros(len(pairs), dtype=np.int64)
    knots: list[Pseudoknot] = []
    if _is_nested(pairs):
        return Topology(levels, knots)
    comparison_budget = MAX_COMPARISONS + MAX_COMPARISONS_PER_PAIR * len(pairs)
    for component in _find_crossing_components(_merge_bands(_create_bands(pairs))):
        bands = _merge_bands(component)
        knot_type = _KNOT_TYPE_BY_END_ORDER.get(tuple(_list_end_order(bands)), "complex")
        knots.append(Pseudoknot(knot_type, sorted(row for band in bands for row in band[2])))
        while bands:
            starts = [band[0] for band in bands]
            successors = [bisect_left(starts, band[1]) for band in bands]
            comparison_budget -= sum(successor - index for index, successor in enumerate(successors))
            if comparison_budget < 0:
                raise InputError(
                    f"a pseudoknot of {len(component):,} stems has too many crossings to be assigned bracket"
                    " levels; the limit is equivalent to about 200 mutually crossing stems"
                )
            nested_indices = _select_largest_nested_set(bands, successors)
            bands = [band for index, band in enumerate(bands) if index not in nested_indices]
            levels[[row for band in bands for row in band[2]]] += 1
    return Topology(levels, knots)


def _is_nested(pairs: Pairs) -> bool:
    """Return true only if no pairs cross. Pairs that share their 5′ base also give false."""
    open_ends: list[int] = []
    for i, j in pairs.tolist():
        while open_ends and open_ends[-1] <= i:
            open_ends.pop()
        if open_ends and open_ends[-1] < j:
            return False
        open_ends.append(j)
    return True


def _create_bands(pairs: Pairs) -> list[_Band]:
    """Return one band per stem, or per pair if there are triples. All end positions are distinct."""
    pair_list = pairs.tolist()
    if len(set(pairs.ravel().tolist())) < pairs.size:
        # Order the ends that share a base so that none cross: closing ends first, shorter pairs inside.
        stride = 2 * int(pairs.max()) + 2
        return sorted(
            ((i + 1) * stride - (j - i), j * stride + (j - i), [row]) for row, (i, j) in enumerate(pair_list)
        )
    return [(pair_list[rows[0]][0], pair_list[rows[0]][1], rows) for rows in find_stem_rows(pairs)]


def _list_end_order(bands: list[_Band]) -> list[int]:
    """Return the index of each band twice, in the order in which the bands open and close."""
    band_by_end = {end: index for index, band in enumerate(bands) for end in band[:2]}
    return [band_by_end[end] for end in sorted(band_by_end)]


def _merge_bands(bands: list[_Band]) -> list[_Band]:
    """Merge each band into the band that encloses it, if no other band has an end between the two."""
    ranks = {end: rank for rank, end in enumerate(sorted(end for band in bands for end in band[:2]))}
    merged: list[_Band] = []
    inner_ends = (-1, -1)
    for start, stop, rows in bands:
        start, stop = ranks[start], ranks[stop]
        if (start, stop) == inner_ends:
            merged[-1][2].extend(rows)
        else:
            merged.append((start, stop, list(rows)))
        inner_ends = (start + 1, stop - 1)
    return merged


def _find_crossing_components(bands: list[_Band]) -> list[list[_Band]]:
    """Return the groups of two or more bands that are connected by crossings, from 5′ to 3′."""
    # Each open component is a range of `pending`, given by its offset, and has a count of open bands.
    components: list[list[int]] = []
    pending: list[int] = []
    offsets: list[int] = []
    open_counts: list[int] = []
    opened_count = 0
    for index in _list_end_order(bands):
        if index == opened_count:
            opened_count += 1
            offsets.append(len(pending))
            pending.append(index)
            open_counts.append(1)
            continue
        # A band that closes crosses a band of every component that opened after it and is still open.
        while pending[offsets[-1]] > index:
            offsets.pop()
            open_count = open_counts.pop()
            open_counts[-1] += open_count
        open_counts[-1] -= 1
        if not open_counts[-1]:
            open_counts.pop()
            offset = offsets.pop()
            if len(pending) - offset > 1:
                components.append(pending[offset:])
            del pending[offset:]
    return [[bands[index] for index in component] for component in sorted(components)]


def _select_largest_nested_set(bands: list[_Band], successors: list[int]) -> set[int]:
    """Return the indices of the non-crossing bands with the most pairs. In a tie the 5′ band is chosen.

    ``successors`` has, for each band, the index of the first band that opens after it closes.
    """
    stops = [band[1] for band in bands]
    closed_sizes = [0] * len(bands)  # A band's pairs, plus those of the best set inside it.

    def compute_suffix_sizes(first: int, last: int, limit: float) -> list[int]:
        """Return the best size for each suffix of the bands ``first:last`` that close before ``limit``."""
        sizes = [0] * (last - first + 1)
        best = 0
        for index in range(last - 1, first - 1, -1):
            if stops[index] < limit:
                best = max(best, closed_sizes[index] + sizes[successors[index] - first])
            sizes[index - first] = best
        return sizes

    for index in range(len(bands) - 1, -1, -1):
        inner_size = compute_suffix_sizes(index + 1, successors[index], stops[index])[0]
        closed_sizes[index] = len(bands[index][2]) + inner_size

    selected = set()
    intervals = [(0, len(bands), float("inf"))]
    while intervals:
        first, last, limit = intervals.pop()
        sizes, index = compute_suffix_sizes(first, last, limit), first
        while index < last:
            successor = successors[index]
            if (
                stops[index] < limit
                and closed_sizes[index] + sizes[successor - first] == sizes[index - first]
            ):
                selected.add(index)
                intervals.append((index + 1, successor, stops[index]))
                index = successor
            else:
                index += 1
    return selected

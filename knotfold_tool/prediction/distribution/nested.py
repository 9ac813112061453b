"""The partition function over nested sets of helices, each of which has one weight.

A row holds the partition functions of the intervals that start at one base. Each value is divided by the
partition function of the suffix that starts there and multiplied by that of the suffix after the interval.
It is thus a probability, and cannot overflow at any length.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from knotfold_tool.core.arrays import Floats, Indices
from knotfold_tool.prediction.distribution.helices import Helices
from knotfold_tool.runtime.jit import kernel

Partners = NDArray[np.int32]
"""Shape (structures, length). The partner of each base, or -1 if it is unpaired."""

_MIN_SCALED_VALUE = 1e-200
"""A smaller interior counts as 0, so that its derivative stays finite."""


class HelixIndex(NamedTuple):
    """Helices in order of their 5′ base, with the offsets that the recursions need.

    Attributes:
        starts: The 5′ base of each helix's outermost pair, ascending.
        stops: The index after the 3′ base of that pair.
        sizes: The number of pairs of each helix.
        start_offsets: Shape (length + 2,). The first helix that starts at or after each base.
        by_loop: The helices in order of the first base that they enclose, and then of the last.
        loop_offsets: Shape (length + 2,). The offsets into `by_loop` for each first enclosed base.
    """

    starts: Indices
    stops: Indices
    sizes: Indices
    start_offsets: Indices
    by_loop: Indices
    loop_offsets: Indices


class InsideValues(NamedTuple):
    """The scaled results of the inside pass.

    Attributes:
        unpaired: The probability that each base is unpaired, in the suffix that starts with it.
        closed: The probability of each helix, in the suffix that starts with it.
        interior: The row value of the interval that each helix encloses.
        log_suffixes: Shape (length + 1,). The logarithm of each suffix's partition function.
    """

    unpaired: Floats
    closed: Floats
    interior: Floats
    log_suffixes: Floats


def build_index(helices: Helices, length: int) -> HelixIndex:
    """Index `helices`, which must be in order of their 5′ base."""
    loop_starts, bases = helices.starts + helices.sizes, np.arange(length + 2)
    by_loop = np.lexsort((helices.ends - helices.sizes, loop_starts))
    start_offsets, loop_offsets = helices.starts.searchsorted(bases), loop_starts[by_loop].searchsorted(bases)
    return HelixIndex(helices.starts, helices.ends + 1, helices.sizes, start_offsets, by_loop, loop_offsets)


def run_inside_pass(index: HelixIndex, log_weights: Floats) -> InsideValues:
    """Return the inside values for the logarithm of each helix's weight."""
    length, count = len(index.start_offsets) - 2, len(log_weights)
    inside = InsideValues(np.ones(length), np.zeros(count), np.zeros(count), np.zeros(length + 1))
    _fill_inside_values(index, log_weights, inside, np.zeros(length + 1))
    return inside


def run_outside_pass(
    index: HelixIndex, inside: InsideValues, segment_length: int = 0
) -> tuple[Floats, Floats]:
    """Return each helix's probability, and the probability that the segment from each base is unpaired.

    The second array has shape (length,). It is 0 where the segment would pass the end, or has length 0.
    """
    length = len(inside.unpaired)
    derivatives, segments = np.zeros(len(inside.closed)), np.zeros(length)
    _fill_outside_values(index, inside, segment_length, derivatives, segments, *np.zeros((2, length + 1)))
    if segment_length:
        log_sums = np.append(0.0, np.cumsum(np.log(inside.unpaired)))
        count = max(length - segment_length + 1, 0)
        segments[:count] *= np.exp(log_sums[segment_length:] - log_sums[:count])
    return derivatives * inside.closed, segments


def compute_flank_probability(index: HelixIndex, inside: InsideValues, start: int, stop: int) -> float:
    """Return the probability that every base before `start` and from `stop` on is unpaired."""
    row = np.zeros(len(inside.unpaired) + 1)
    _fill_row(index, inside, start, stop, row)
    return float(row[stop] * inside.unpaired[:start].prod() * inside.unpaired[stop:].prod())


def draw_structures(
    index: HelixIndex, inside: InsideValues, count: int, rng: np.random.Generator
) -> Partners:
    """Return `count` independent structures."""
    length = len(inside.unpaired)
    partners = np.full((count, length), -1, np.int32)
    # Until it is drawn, a loop is stored as -2 - (its first base), at its last base.
    partners[:, -1] = -2
    _fill_structures(index, inside, rng, partners, np.zeros(length + 1))
    return partners


@kernel
def _fill_row(index: HelixIndex, inside: InsideValues, start: int, stop: int, row: Floats) -> None:
    """Set ``row[k]`` to the value of the interval from `start` to before k, for k up to `stop`."""
    stops, offsets, unpaired, closed = index.stops, index.start_offsets, inside.unpaired, inside.closed
    for base in range(start + 1, stop + 1):
        row[base] = 0.0
    row[start] = 1.0
    for base in range(start, stop):
        value = row[base]
        if value > _MIN_SCALED_VALUE:
            row[base + 1] += value * unpaired[base]
            for helix in range(offsets[base], offsets[base + 1]):
                row[stops[helix]] += value * closed[helix]


@register_jitable
def _get_loop_stop(index: HelixIndex, position: int) -> int:
    """Return the index after the last base that the helix at `position` of ``by_loop`` encloses."""
    helix = index.by_loop[position]
    return index.stops[helix] - index.sizes[helix]


@kernel
def _fill_inside_values(index: HelixIndex, log_weights: Floats, inside: InsideValues, row: Floats) -> None:
    unpaired, closed, interior, log_suffixes = inside
    for base in range(len(unpaired) - 1, -1, -1):
        first, last = index.loop_offsets[base + 1], index.loop_offsets[base + 2]
        if first < last:
            _fill_row(index, inside, base + 1, _get_loop_stop(index, last - 1), row)
            for position in range(first, last):
                interior[index.by_loop[position]] = row[_get_loop_stop(index, position)]
        total = 1.0
        for helix in range(index.start_offsets[base], index.start_offsets[base + 1]):
            if interior[helix] > _MIN_SCALED_VALUE:
                size, stop = index.sizes[helix], index.stops[helix]
                log_value = log_weights[helix] + np.log(interior[helix]) + log_suffixes[base + size]
                log_value += log_suffixes[stop] - log_suffixes[stop - size] - log_suffixes[base + 1]
                closed[helix] = np.exp(min(log_value, 400.0))
                total += closed[helix]
        for helix in range(index.start_offsets[base], index.start_offsets[base + 1]):
            closed[helix] /= total
        unpaired[base] = 1.0 / total
        log_suffixes[base] = log_suffixes[base + 1] + np.log(total)


@kernel
def _fill_outside_values(
    index: HelixIndex,
    inside: InsideValues,
    segment_length: int,
    derivatives: Floats,
    segments: Floats,
    row: Floats,
    adjoint: Floats,
) -> None:
    """Differentiate each row in reverse, from the exterior loop inwards."""
    stops, offsets = index.stops, index.start_offsets
    unpaired, closed, interior, _ = inside
    for start in range(len(unpaired) + 1):
        first, last = index.loop_offsets[start], index.loop_offsets[start + 1]
        if start == 0:
            stop = len(unpaired)
            adjoint[stop] = 1.0
        elif first < last:
            stop = _get_loop_stop(index, last - 1)
        else:
            continue
        for position in range(first, last):
            helix = index.by_loop[position]
            if closed[helix] > 0:
                probability = derivatives[helix] * closed[helix]
                adjoint[_get_loop_stop(index, position)] += probability / interior[helix]
        _fill_row(index, inside, start, stop, row)
        for base in range(stop - 1, start - 1, -1):
            value = row[base]
            if value > _MIN_SCALED_VALUE:
                total = unpaired[base] * adjoint[base + 1]
                for helix in range(offsets[base], offsets[base + 1]):
                    following = adjoint[stops[helix]]
                    total += closed[helix] * following
                    derivatives[helix] += value * following
                adjoint[base] += total
        if segment_length:
            for base in range(start, stop - segment_length + 1):
                segments[base] += row[base] * adjoint[base + segment_length]
        for base in range(start, stop + 1):
            adjoint[base] = 0.0


@kernel
def _fill_structures(
    index: HelixIndex, inside: InsideValues, rng: np.random.Generator, partners: Partners, column: Floats
) -> None:
    """Draw the loops from 3′ to 5′. All structures with a loop that ends at one base share a column."""
    stops, offsets, unpaired, closed = index.stops, index.start_offsets, inside.unpaired, inside.closed
    for stop in range(len(unpaired), 0, -1):
        # column[k] is the value of the interval from k to before `stop`, for k from `filled` on.
        column[stop], filled = 1.0, stop
        for structure in range(len(partners)):
            base = -2 - partners[structure, stop - 1]
            if base < 0:
                continue
            partners[structure, stop - 1] = -1
            while filled > base:
                filled -= 1
                column[filled] = unpaired[filled] * column[filled + 1]
                for helix in range(offsets[filled], offsets[filled + 1]):
                    if stops[helix] <= stop:
                        column[filled] += closed[helix] * column[stops[helix]]
            while base < stop:
                remainder = rng.random() * column[base]
                following = base + 1
                for helix in range(offsets[base], offsets[base + 1]):
                    if stops[helix] <= stop:
                        remainder -= closed[helix] * column[stops[helix]]
                        if remainder < 0:
                            following, size = stops[helix], index.sizes[helix]
                            for offset in range(size):
                                partners[structure, base + offset] = following - 1 - offset
                                partners[structure, following - 1 - offset] = base + offset
                            if base + size < following - size:
                                partners[structure, following - size - 1] = -2 - (base + size)
                            break
                base = following

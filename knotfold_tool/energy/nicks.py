"""The inside pass's recursions for exterior loops that a pair closes, which exist only between strands.

A nick is a position of the sequence that stands for the gap between two strands. It cannot pair, and only
an exterior loop can contain it. Such a loop is split at its first nick.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from knotfold_tool.core.arrays import Floats, Indices
from knotfold_tool.energy import parameters as p
from knotfold_tool.energy.simd import (
    LANE_COUNT,
    Pointer,
    Vector,
    advance,
    broadcast,
    get_vector_pointer,
)
from knotfold_tool.energy.tables import PAIR_FACTOR, PAIR_FIELD_COUNT, STACKED, UNSTACKED, InsideTables


class NickTables(NamedTuple):
    """Exterior-loop weights on both sides of each nick.

    Attributes:
        mask: Shape (length,). Whether each position is a nick.
        positions: The index of each nick, in ascending order.
        upstream: Vectors, shape (nicks, length + 1). The weight of the positions from ``i`` to the nick,
            without another nick in the exterior loop.
        downstream: Vectors, shape (nicks, length + 1). The weight from the nick to ``j - 1``.
    """

    mask: NDArray[np.bool_]
    positions: Indices
    upstream: Floats
    downstream: Floats


def allocate_nick_tables(mask: NDArray[np.bool_]) -> NickTables:
    """Return zeroed tables for a sequence that has a nick wherever `mask` is true."""
    positions = np.flatnonzero(mask)
    return NickTables(mask, positions, *np.zeros((2, len(positions), len(mask) + 1, LANE_COUNT)))


@register_jitable(forceinline=True)
def sum_nicked_loops(nicks: NickTables, i: int, j: int) -> Vector:
    """Return the weight of the positions between `i` and `j` as an exterior loop."""
    upstream, downstream = get_vector_pointer(nicks.upstream), get_vector_pointer(nicks.downstream)
    total, stride = broadcast(0.0), nicks.upstream.shape[1]
    for nick in range(len(nicks.positions)):
        total += upstream[nick * stride + i + 1] * downstream[nick * stride + j]
    return total


@register_jitable
def extend_nick_tables(
    nicks: NickTables, tables: InsideTables, bases: Pointer, factors: Pointer, j: int
) -> None:
    """Update `nicks` after the pairs of column `j` have been stored in `tables`."""
    prefix, one = get_vector_pointer(tables.prefix), broadcast(1.0)
    stride = nicks.upstream.shape[1]
    for nick in range(len(nicks.positions)):
        position = nicks.positions[nick]
        downstream = advance(get_vector_pointer(nicks.downstream), nick * stride)
        if position < j:
            total = downstream[j] / prefix[j]
            for row in range(tables.column_starts[j], tables.column_starts[j + 1]):
                branch = _get_exterior_branch(tables, bases, factors, row, j)
                total += downstream[tables.pair_starts[row]] * branch
            downstream[j + 1] = total
        elif position == j:
            downstream[j + 1] = one
            upstream = advance(get_vector_pointer(nicks.upstream), nick * stride)
            upstream[j] = one / prefix[j]
            for end in range(j - 1, -1, -1):
                if not nicks.mask[end]:
                    upstream[end] += upstream[end + 1] / prefix[end]
                for row in range(tables.column_starts[end], tables.column_starts[end + 1]):
                    branch = _get_exterior_branch(tables, bases, factors, row, end)
                    upstream[tables.pair_starts[row]] += branch * upstream[end + 1]


@register_jitable(forceinline=True)
def _get_exterior_branch(tables: InsideTables, bases: Pointer, factors: Pointer, row: int, j: int) -> Vector:
    """Return the weight of the pair in `row` of column `j` as a branch of an exterior loop."""
    values = advance(get_vector_pointer(tables.pair_values), PAIR_FIELD_COUNT * row)
    context = tables.contexts[5 * bases[j] + bases[j + 1], tables.pair_starts[row]]
    helix = values[PAIR_FACTOR] * (values[STACKED] + factors[p.LONE_PAIR] * values[UNSTACKED])
    return helix * factors[p.EXTERIOR + context]

"""The weight indices and small-loop factors that the inside pass, the outside pass and the counts share."""

import numpy as np
from numba.extending import register_jitable

from knotfold_tool.energy import parameters as p
from knotfold_tool.energy.simd import Pointer

SMALL_LOOP_COUNT = len(p.SMALL_LOOPS)
HELIX_COLUMN_COUNT = 8
"""The size of the ring buffer of recent columns, of which the small loops read the last five."""
HELIX_COLUMN_MASK = HELIX_COLUMN_COUNT - 1

# The columns of the usage table, which has one row per pair. The inside pass stores the weight of each loop
# that the pair can close, and the outside pass converts it to the loop's expected count. `OUTER_USAGE` is
# the pair's count as a helix end in each type of surrounding loop.
INNER_TABLES = p.HAIRPIN, p.MULTI, p.BULGE, p.INTERIOR
OUTER_TABLES = p.EXTERIOR, p.MULTI, p.BULGE, p.INTERIOR
HAIRPIN_USAGE, MULTI_USAGE, BULGE_USAGE, INTERIOR_USAGE, SMALL_LOOP_USAGE = range(5)
OUTER_USAGE = SMALL_LOOP_USAGE + SMALL_LOOP_COUNT
STACK_USAGE, LONE_PAIR_USAGE, PAIR_USAGE, USAGE_COLUMN_COUNT = range(OUTER_USAGE + 4, OUTER_USAGE + 8)

SMALL_LOOP_ROWS, SMALL_LOOP_TABLES = np.full((2, 16), -1)
"""A small loop's row of `parameters.SMALL_LOOPS` and its mismatch table at ``[4 * left + right]``, or -1.

LLVM fully unrolls two nested loops over the sizes of the sides, but not one loop over the rows.
"""
SMALL_LOOP_ROWS[p.SMALL_LOOPS[:, :2] @ (4, 1)] = range(SMALL_LOOP_COUNT)
SMALL_LOOP_TABLES[p.SMALL_LOOPS[:, :2] @ (4, 1)] = p.SMALL_LOOPS[:, 2]

_PAIR_TYPES = p.PAIR_TYPE.ravel()


@register_jitable
def get_pair_type(first_base: int, second_base: int) -> int:
    """Return `parameters.PAIR_TYPE` for two alphabet codes."""
    return _PAIR_TYPES[5 * first_base + second_base]


@register_jitable
def get_inner_context(bases: Pointer, i: int, j: int) -> int:
    """Return the context of pair ``(i, j)`` in the loop that it closes."""
    return get_pair_type(bases[i], bases[j]) * 25 + bases[i + 1] * 5 + bases[j - 1]


@register_jitable
def get_stack_index(bases: Pointer, i: int, j: int) -> int:
    """Return the weight index of ``(i, j)`` on ``(i + 1, j - 1)``; any valid index if those cannot pair."""
    return p.STACK + get_pair_type(bases[i], bases[j]) * 6 + get_pair_type(bases[j - 1], bases[i + 1])


@register_jitable
def get_span_index(span: int) -> int:
    """Return the weight index of a pair with ``j - i == span``."""
    return p.SPAN + p.SPAN_BUCKET[span if span < p.MAX_BUCKETED_SIZE else p.MAX_BUCKETED_SIZE]


@register_jitable
def get_hairpin_indices(bases: Pointer, i: int, j: int) -> tuple[int, int]:
    """Return the weight indices of a hairpin's length and of its sequence, which is -1 above 6 nt."""
    size = j - i - 1
    length_index = p.HAIRPIN_LENGTH + p.LENGTH_BUCKET[size if size < p.MAX_BUCKETED_SIZE else -1]
    if size > 6:
        return length_index, -1
    motif = ((bases[i + 1] * 5 + bases[i + 2]) * 5 + bases[i + 3]) * 5 + bases[i + 4]
    return length_index, p.SHORT_HAIRPIN + (size - 3) * 625 + motif


@register_jitable
def fill_small_loop_factors(factors: Pointer, unpaired: Pointer, j: int, column_factors: Pointer) -> None:
    """Store the part of each small loop's factor that is constant in column `j`."""
    for loop in range(SMALL_LOOP_COUNT):
        right = p.SMALL_LOOPS[loop, 1]
        column_factors[loop] = factors[p.SMALL_LOOP + loop] * unpaired[4 * (j - 1 - right) + right]

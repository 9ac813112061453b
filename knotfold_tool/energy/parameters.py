"""The offset of each nearest-neighbor term in the flat weight vector.

A weight is the logarithm of a Boltzmann factor. Model files store this vector, so its layout is part of
the model format.
"""

import numpy as np

from knotfold_tool.core.alphabet import CANONICAL

MIN_HAIRPIN = 3
"""The size, in nucleotides, of the smallest hairpin loop that has weights."""

PAIR_TYPE = np.full((5, 5), -1, dtype=np.int64)
"""0 to 5 for AU, CG, GC, GU, UA and UG; -1 for bases that do not pair."""
PAIR_TYPE[CANONICAL] = np.arange(6)

CONTEXTS = 6 * 25
"""The size of a mismatch table. A context is a pair type with the two adjacent bases of a loop."""

# The offset of each loop type's mismatch table.
HAIRPIN, MULTI, EXTERIOR, BULGE, INTERIOR, BULGE_1, LOOP_1X1, LOOP_1X2, LOOP_2X2, LOOP_1X3, LOOP_3X3 = (
    loop_type * CONTEXTS for loop_type in range(11)
)

SMALL_LOOPS = np.array(
    [
        *[(0, 1, BULGE_1), (1, 0, BULGE_1), (0, 2, BULGE), (2, 0, BULGE), (1, 1, LOOP_1X1)],
        *[(1, 2, LOOP_1X2), (2, 1, LOOP_1X2), (2, 2, LOOP_2X2), (1, 3, LOOP_1X3), (3, 1, LOOP_1X3)],
        *[(2, 3, LOOP_3X3), (3, 2, LOOP_3X3), (3, 3, LOOP_3X3)],
    ]
)
"""(5′ size, 3′ size, mismatch table) of the bulges and interior loops that have an individual factor.

It is added to the generic factor of every bulge and interior loop, which decreases geometrically with size
and asymmetry. That form needs no limit on the loop size and takes constant time per table cell.
"""

LENGTH_BUCKETS = 28
SPAN_BUCKETS = 16

STACK = 11 * CONTEXTS
SMALL_LOOP = STACK + 36
HAIRPIN_LENGTH = SMALL_LOOP + len(SMALL_LOOPS)
SPAN = HAIRPIN_LENGTH + LENGTH_BUCKETS
SHORT_HAIRPIN = SPAN + SPAN_BUCKETS  # Indexed by the loop size, from 3 to 6, and the first four bases.
LONE_PAIR = SHORT_HAIRPIN + 4 * 625
MULTI_CLOSING = LONE_PAIR + 1
MULTI_UNPAIRED, BULGE_GROWTH, LOOP_GROWTH, LOOP_ASYMMETRY = range(MULTI_CLOSING + 1, MULTI_CLOSING + 5)
SIZE = LOOP_ASYMMETRY + 1

PER_BASE_TERMS = (MULTI_UNPAIRED, BULGE_GROWTH, LOOP_GROWTH, LOOP_ASYMMETRY)
"""The terms without expected counts, which would require six more tables."""

MAX_BUCKETED_SIZE = 512
"""Larger loops and spans share the last entry of `LENGTH_BUCKET` and `SPAN_BUCKET`."""
_sizes = np.arange(MAX_BUCKETED_SIZE + 1)
LENGTH_BUCKET = np.where(_sizes <= 16, _sizes, 16 + 3 * np.log2(np.maximum(_sizes, 16) / 16) + 0.99)
LENGTH_BUCKET = LENGTH_BUCKET.astype(np.int64).clip(max=LENGTH_BUCKETS - 1)
SPAN_BUCKET = (2.5 * np.log2(np.maximum(_sizes, 4) / 4)).astype(np.int64).clip(max=SPAN_BUCKETS - 1)

"""The expected count of each nearest-neighbor term, which training uses as a gradient."""

import numpy as np

from knotfold_tool.core.arrays import Floats
from knotfold_tool.energy import loops
from knotfold_tool.energy import parameters as p
from knotfold_tool.energy.simd import advance, get_pointer
from knotfold_tool.energy.tables import PADDING, FoldInput, InsideTables
from knotfold_tool.runtime.jit import kernel

_MIN_PAIR_COUNT = 1e-12


def sum_counts(fold: FoldInput, tables: InsideTables, usage: Floats) -> Floats:
    """Return the first lane's expected counts, shape (`parameters.SIZE`,), from the pairs' `usage`."""
    counts = np.zeros(p.SIZE)
    _add_counts(fold, tables, usage, counts)
    return counts


@kernel
def _add_counts(fold: FoldInput, tables: InsideTables, usage: Floats, counts: Floats) -> None:
    bases = advance(get_pointer(fold.bases), PADDING)
    for j in range(len(fold.partners)):
        for row in range(tables.column_starts[j], tables.column_starts[j + 1]):
            if usage[row, loops.PAIR_USAGE, 0] < _MIN_PAIR_COUNT:
                continue
            i = tables.pair_starts[row]
            inner = loops.get_inner_context(bases, i, j)
            outer = tables.contexts[5 * bases[j] + bases[j + 1], i]
            for index in range(len(loops.INNER_TABLES)):
                counts[loops.INNER_TABLES[index] + inner] += usage[row, index, 0]
                counts[loops.OUTER_TABLES[index] + outer] += usage[row, loops.OUTER_USAGE + index, 0]
            for loop in range(loops.SMALL_LOOP_COUNT):
                end, table = j - 1 - p.SMALL_LOOPS[loop, 1], p.SMALL_LOOPS[loop, 2]
                context = tables.contexts[5 * bases[end] + bases[end + 1], i + 1 + p.SMALL_LOOPS[loop, 0]]
                for index in (p.SMALL_LOOP + loop, table + inner, table + context):
                    counts[index] += usage[row, loops.SMALL_LOOP_USAGE + loop, 0]
            for index in loops.get_hairpin_indices(bases, i, j):
                if index >= 0:
                    counts[index] += usage[row, loops.HAIRPIN_USAGE, 0]
            counts[p.MULTI_CLOSING] += usage[row, loops.MULTI_USAGE, 0]
            counts[loops.get_span_index(j - i)] += usage[row, loops.PAIR_USAGE, 0]
            counts[loops.get_stack_index(bases, i, j)] += usage[row, loops.STACK_USAGE, 0]
            counts[p.LONE_PAIR] += usage[row, loops.LONE_PAIR_USAGE, 0]

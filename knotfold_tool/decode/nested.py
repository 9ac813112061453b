"""KnotFold-DP: the pseudoknot-free structure of lowest potential."""

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from knotfold_tool.core.arrays import Floats
from knotfold_tool.core.pairs import Mask, Pairs
from knotfold_tool.runtime.jit import kernel

Integers = NDArray[np.int64]


def solve(pairs: Pairs, costs: Floats, capacity: Integers) -> Mask:
    """Return the mask of the sorted ``pairs`` with the lowest total cost, if no two cross or share a base.

    The arguments are those of ``flow.solve``. Only the length of ``capacity`` is used.
    """
    offsets = np.searchsorted(pairs[:, 0], np.arange(len(capacity) + 1))
    is_chosen = np.zeros(len(pairs), np.bool_)
    _run_nussinov(pairs, costs.copy(), offsets, np.zeros(len(offsets)), is_chosen)
    return is_chosen


@kernel
def _run_nussinov(
    pairs: Pairs, closed_costs: Floats, offsets: Integers, prefix_costs: Floats, is_chosen: Mask
) -> None:
    """Run Nussinov's recursion over the listed pairs, in memory linear in the length.

    The pairs that open at base ``i`` are the rows ``offsets[i] : offsets[i + 1]``. ``closed_costs`` starts
    as each pair's cost, and gains the cost of the best structure inside the pair. No table of intervals is
    stored: the traceback scans the inside of each chosen pair again.
    """
    length = len(offsets) - 1
    last_rows = np.zeros(length + 1, np.int64)
    for i in range(length - 1, -1, -1):
        if offsets[i] < offsets[i + 1]:
            _scan_interval(
                i + 1, pairs[offsets[i + 1] - 1, 1], pairs, offsets, closed_costs, prefix_costs, last_rows
            )
            for row in range(offsets[i], offsets[i + 1]):
                closed_costs[row] += prefix_costs[pairs[row, 1]]

    begins, ends = np.zeros(length + 1, np.int64), np.zeros(length + 1, np.int64)
    ends[0], depth = length, 1
    while depth:
        depth -= 1
        begin, end = begins[depth], ends[depth]
        _scan_interval(begin, end, pairs, offsets, closed_costs, prefix_costs, last_rows)
        while end > begin:
            row = last_rows[end]
            if row < 0:
                end -= 1
            else:
                is_chosen[row] = True
                begins[depth], ends[depth] = pairs[row, 0] + 1, pairs[row, 1]
                depth += 1
                end = pairs[row, 0]


@register_jitable
def _scan_interval(
    begin: int,
    end: int,
    pairs: Pairs,
    offsets: Integers,
    closed_costs: Floats,
    prefix_costs: Floats,
    last_rows: Integers,
) -> None:
    """Set ``prefix_costs[k]`` to the lowest cost of the bases ``begin:k``, for each ``k`` up to ``end``.

    ``last_rows[k]`` becomes the row of that structure's pair at base ``k - 1``, or -1 if it is unpaired.
    """
    for k in range(begin, end + 1):
        prefix_costs[k], last_rows[k] = 0.0, -1
    for k in range(begin, end):
        if prefix_costs[k] < prefix_costs[k + 1]:
            prefix_costs[k + 1], last_rows[k + 1] = prefix_costs[k], -1
        for row in range(offsets[k], offsets[k + 1]):
            after = pairs[row, 1] + 1
            if after <= end and prefix_costs[k] + closed_costs[row] < prefix_costs[after]:
                prefix_costs[after], last_rows[after] = prefix_costs[k] + closed_costs[row], row

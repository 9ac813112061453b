"""The input and the tables of the inside and outside passes.

A column ``j`` holds the cells ``(i, j)`` of all intervals that end at base ``j``. Tables hold Boltzmann
weights, not logarithms. Each base ``j`` of an interval multiplies its weight by ``1 / prefix[j]``, so that
values stay within the range of float64 for any sequence. An array of vectors has one lane per weight set.
"""

import threading
from typing import NamedTuple

import numpy as np

from knotfold_tool.core.alphabet import N
from knotfold_tool.core.arrays import Codes, Floats, Indices
from knotfold_tool.energy import parameters as p
from knotfold_tool.energy.restraints import Restraints
from knotfold_tool.energy.simd import BLOCK_SIZE, LANE_COUNT

PADDING = 4
"""The number of extra entries at each end of an array that the small loops index beyond the sequence."""

PAIR_FACTOR, STACKED, UNSTACKED = range(3)
PAIR_FIELD_COUNT = 3
"""The fields of `InsideTables.pair_values`."""

SCRATCH_ROW_COUNT = 25
"""The number of column-sized buffers that a pass may use."""

MAX_CACHED_WORKSPACE_SIZE = 2**23
"""In vectors; enough for about 1,900 nt. Only the part that has been written to occupies memory."""

_CACHE_LINE_BYTES = 64
_thread_state = threading.local()


class FoldInput(NamedTuple):
    """A sequence with its weights and restraints.

    Attributes:
        bases: Shape (length + 2 * `PADDING`,). Alphabet codes, with N beyond the ends.
        factors: Vectors, shape (`parameters.SIZE`,). The Boltzmann factor of each term.
        base_factors: Shape (2, length). Each base's factor as the 5′ base of a pair, and as the 3′ base.
        partners: Shape (length,). See `Restraints.partner`.
        bonus: Shape (length, length), or empty. A further factor for the pair at ``[j, i]``.
        max_span: The maximum ``j - i`` of a pair.
        min_hairpin: The minimum size of a hairpin loop.
        min_branch_share: A multiloop branch is combined with upstream branches only if it has a larger
            share of its interval's weight in a multiloop. That share bounds its probability in this role.
    """

    bases: Codes
    factors: Floats
    base_factors: Floats
    partners: Indices
    bonus: Floats
    max_span: int
    min_hairpin: int
    min_branch_share: float


class InsideTables(NamedTuple):
    """The result of the inside pass.

    Attributes:
        column_starts: Shape (length + 1,). Column ``j`` has the pair rows from ``column_starts[j]`` to
            ``column_starts[j + 1]``, in descending order of ``i``.
        pair_starts: The 5′ base ``i`` of each pair row.
        pair_values: Vectors, shape (rows, `PAIR_FIELD_COUNT`). `PAIR_FACTOR` is the pair's own factor.
            `STACKED` is the weight of the enclosed structures in which it stacks on ``(i + 1, j - 1)``, and
            `UNSTACKED` that of the others, which `parameters.LONE_PAIR` multiplies at a helix's outer end.
        branch_column_starts: Like `column_starts`, for the multiloop branches that pruning retained.
        branch_starts: The 5′ base ``i`` of each such branch.
        branch_values: Vectors. Its weight, or 0 in a lane that pruned it.
        multi_offsets: Shape (length,). Cell ``(i, j)`` is at ``multi[multi_offsets[j] + i]``.
        multi: Vectors. The weight of an interval as part of a multiloop, with at least one branch.
        prefix: Vectors, shape (length + 1,). The scaled partition function of the first ``j`` bases.
        unpaired: Vectors, shape (length + 2 * `PADDING`, 4). Entry ``[PADDING + i, k]`` is the scale factor
            of the ``k`` bases after ``i``.
        contexts: Shape (25, length + `PADDING`). Entry ``[5 * bases[j] + bases[j + 1], i]`` is the context
            of pair ``(i, j)`` in the loop that surrounds it.
        scratch: Vectors, shape (`SCRATCH_ROW_COUNT`, more than length). The column buffers of either pass.
    """

    column_starts: Indices
    pair_starts: Indices
    pair_values: Floats
    branch_column_starts: Indices
    branch_starts: Indices
    branch_values: Floats
    multi_offsets: Indices
    multi: Floats
    prefix: Floats
    unpaired: Floats
    contexts: Codes
    scratch: Floats

    def compute_log_prefixes(self) -> Floats:
        """Return the log partition function of the first ``j`` bases, shape (length + 1, `LANE_COUNT`)."""
        return np.log(self.prefix).cumsum(axis=0)


def build_fold_input(codes: Codes, factor_sets: Floats, restraints: Restraints, bonus: Floats) -> FoldInput:
    """Return the input for one or `LANE_COUNT` rows of `factor_sets`. A single set fills every lane.

    Raises:
        ValueError: If the shapes of the arguments disagree. The kernels do not check their indices.
    """
    length = len(codes)
    if not len(restraints.factor) == len(restraints.partner) == length:
        raise ValueError(f"`restraints` must have one factor and one partner for each of {length} bases")
    if len(bonus) and bonus.shape != (length, length):
        raise ValueError(f"`bonus` has shape {bonus.shape}, not {(length, length)}")
    bases = np.full(length + 2 * PADDING, N, np.uint8)
    bases[PADDING:-PADDING] = codes
    factors = np.empty((p.SIZE, LANE_COUNT))
    factors[:, 0], factors[:, 1] = factor_sets[0], factor_sets[-1]
    return FoldInput(
        bases,
        factors,
        np.array(restraints.split_factors(), np.float64),
        np.array(restraints.partner, np.int64),
        np.ascontiguousarray(bonus, np.float64),
        int(min(max(restraints.max_span, 0), length)),
        int(max(restraints.min_hairpin, p.MIN_HAIRPIN)),
        # This pruning removes most of the cubic cost.
        min(1e-4 * max(length / 200, 1) ** 2, 1e-2),
    )


def allocate_tables(fold: FoldInput, is_temporary: bool = False) -> tuple[InsideTables, Floats]:
    """Return uninitialized tables for `fold`, and a buffer for the derivative of `InsideTables.multi`.

    With `is_temporary`, the tables are valid only until the thread's next such call. They then reuse its
    memory, because page faults on new memory serialize threads.
    """
    length = len(fold.partners)
    width = min(fold.max_span + 1, length)
    interval_count = length * width - width * (width - 1) // 2
    cell_count = _round_up(interval_count + 2 * BLOCK_SIZE * length)
    # Each pair joins a purine to a pyrimidine. The inside pass may write one row after the last.
    row_count = min(length**2 // 4, interval_count) + 1
    stride = _round_up(length + PADDING + len(p.SMALL_LOOPS))
    rows_start = 2 * cell_count + SCRATCH_ROW_COUNT * stride
    size = rows_start + (PAIR_FIELD_COUNT + 2) * row_count
    if is_temporary and size <= MAX_CACHED_WORKSPACE_SIZE:
        if not hasattr(_thread_state, "workspace"):
            _thread_state.workspace = _allocate_aligned_vectors(MAX_CACHED_WORKSPACE_SIZE)
        workspace = _thread_state.workspace
    else:
        workspace = _allocate_aligned_vectors(size)
    rows = workspace[rows_start:size]
    starts = rows[:row_count].view(np.int64).ravel()
    tables = InsideTables(
        np.empty(length + 1, np.int64),
        starts[:row_count],
        rows[2 * row_count :].reshape(row_count, PAIR_FIELD_COUNT, LANE_COUNT),
        np.empty(length + 1, np.int64),
        starts[row_count:],
        rows[row_count : 2 * row_count],
        np.empty(length, np.int64),
        workspace[:cell_count],
        np.empty((length + 1, LANE_COUNT)),
        np.zeros((length + 2 * PADDING, 4, LANE_COUNT)),
        np.zeros((25, length + PADDING), np.uint8),
        workspace[2 * cell_count : rows_start].reshape(SCRATCH_ROW_COUNT, stride, LANE_COUNT),
    )
    return tables, workspace[cell_count : 2 * cell_count]


def _round_up(count: int) -> int:
    return -(-count // BLOCK_SIZE) * BLOCK_SIZE


def _allocate_aligned_vectors(count: int) -> Floats:
    """Return `count` uninitialized vectors, of which the first starts a cache line."""
    values = np.empty(count * LANE_COUNT + _CACHE_LINE_BYTES // 8)
    offset = -values.ctypes.data % _CACHE_LINE_BYTES // 8
    return values[offset : offset + count * LANE_COUNT].reshape(count, LANE_COUNT)

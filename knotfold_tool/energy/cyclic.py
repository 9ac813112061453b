"""The partition function of a circular RNA or of several strands.

Both are cycles of positions: strands are joined, last to first too, by `nicks`. A pair ``(i, j)`` splits the
cycle into two arcs, and its weight is the product of theirs. In two concatenated copies of the cycle, the
second arc is the inside of the pair ``(j, i + period)``. So one inside pass gives every probability, and
gives it the same for any rotation of the cycle.
"""

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.alphabet import N
from knotfold_tool.core.arrays import Codes, Floats, Indices, ProbabilityArray
from knotfold_tool.energy import parameters as p
from knotfold_tool.energy.inside import CyclicInput, run_inside_pass
from knotfold_tool.energy.nicks import allocate_nick_tables
from knotfold_tool.energy.restraints import Restraints
from knotfold_tool.energy.simd import LANE_COUNT
from knotfold_tool.energy.tables import (
    PAIR_FACTOR,
    STACKED,
    UNSTACKED,
    FoldInput,
    InsideTables,
    allocate_tables,
    build_fold_input,
)
from knotfold_tool.runtime.jit import kernel

INTERMOLECULAR_SPAN_TERMS = slice(p.SPAN + p.SPAN_BUCKET[32], p.SPAN + p.SPAN_BUCKET[200])
"""An intermolecular pair has no span. It gets the mean weight of these long spans."""

_MIRRORED_LOOPS = [p.SMALL_LOOPS[:, 1::-1].tolist().index(sizes) for sizes in p.SMALL_LOOPS[:, :2].tolist()]

_PRUNING_RATIO = 0.01
"""Multiplies `FoldInput.min_branch_share`, since the two arcs and the total are pruned independently."""


def symmetrize_factors(factor_sets: Floats) -> Floats:
    """Return `factor_sets`, shape (sets, `parameters.SIZE`), made independent of a loop's closing pair.

    In a cycle, either pair of a stack or an interior loop can be the outer one. Such a loop gets the
    geometric mean of its two factors.
    """
    mirrored = np.arange(p.SIZE)
    mirrored[p.STACK : p.SMALL_LOOP] = p.STACK + np.arange(36).reshape(6, 6).T.ravel()
    mirrored[p.SMALL_LOOP : p.HAIRPIN_LENGTH] = p.SMALL_LOOP + np.array(_MIRRORED_LOOPS)
    return np.sqrt(factor_sets * factor_sets[:, mirrored])


def compute_cyclic_probabilities(
    codes: Codes, factor_sets: Floats, restraints: Restraints, bonus: Floats, probabilities: ProbabilityArray
) -> Floats:
    """Store the probabilities under up to `LANE_COUNT` weight sets, and return each lane's ``log_z``.

    Args:
        codes: Shape (length,).
        factor_sets: Shape (sets, `parameters.SIZE`).
        restraints: With `strand_starts` or `circular`.
        bonus: Shape (length, length), or empty.
        probabilities: Zeros of shape (sets, length, length), to receive each pair at ``[set, j, i]``.
    """
    length = len(codes)
    linear_fold = build_fold_input(codes, symmetrize_factors(factor_sets), restraints, bonus)
    strand_ends = [] if restraints.circular else [*restraints.strand_starts, length]
    indices = np.insert(np.arange(length), strand_ends, -1)  # The base at each position; -1 at a nick.
    period = len(indices)
    pair_factors = _build_pair_factors(linear_fold, restraints, np.flatnonzero(indices >= 0), period)
    fold = build_fold_input(
        np.tile(np.insert(codes, strand_ends, N), 2),
        linear_fold.factors.T,
        Restraints(
            np.tile(np.insert(restraints.factor > 0, strand_ends, False), 2),
            np.full(2 * period, -1),
            period - 1,
            min_hairpin=restraints.min_hairpin,
        ),
        bonus[:0],
    )._replace(min_branch_share=_PRUNING_RATIO * linear_fold.min_branch_share)
    tables, _ = allocate_tables(fold, is_temporary=True)
    inner_rows = np.empty((period, period), np.int32)

    def fill_tables(pairing_end: int) -> Floats:
        nicks = allocate_nick_tables(np.tile(indices < 0, 2))
        cyclic = CyclicInput(pair_factors, pairing_end, nicks, float(restraints.association_factor))
        run_inside_pass(fold, tables, cyclic)
        return tables.compute_log_prefixes()

    def join_arcs(log_prefixes: Floats, log_total: Floats) -> Floats:
        # The scale factors of the positions from i to i + period - 1 are in the two arcs' weights.
        log_scales = log_prefixes[period - 1 : -2].copy()
        log_scales[1:] -= log_prefixes[: period - 1]
        totals, lone_pair = np.zeros(LANE_COUNT), fold.factors[p.LONE_PAIR]
        _join_arcs(tables, lone_pair, log_scales - log_total, indices, inner_rows, probabilities, totals)
        return totals

    if restraints.circular:
        # Without pairs in the second copy, each structure is counted once, at its first paired base.
        log_prefixes = fill_tables(period)
        with np.errstate(divide="ignore"):
            log_paired = log_prefixes[period] + np.log(join_arcs(log_prefixes, log_prefixes[period]))
        log_z = np.logaddexp(0, log_paired)
        join_arcs(fill_tables(2 * period), log_z)
    else:
        log_prefixes = fill_tables(2 * period)
        log_z = log_prefixes[period]
        # In the product of two arcs, the outermost exterior loop has an association factor too.
        join_arcs(log_prefixes, log_z + np.log(restraints.association_factor))
    # Pruning can leave a base's total slightly above 1.
    for matrix in probabilities:
        matrix /= np.max(matrix.sum(axis=0) + matrix.sum(axis=1), initial=1)
    return log_z


def _build_pair_factors(fold: FoldInput, restraints: Restraints, positions: Indices, period: int) -> Floats:
    """Return `CyclicInput.pair_factors`. ``positions[i]`` is the position of base ``i`` in the cycle."""
    length = len(positions)
    spans = np.arange(length)
    if restraints.circular:
        spans = np.minimum(spans, length - spans)
    span_factors = fold.factors[p.SPAN + p.SPAN_BUCKET[np.minimum(spans, p.MAX_BUCKETED_SIZE)]]
    span_factors[spans > fold.max_span] = 0
    intermolecular_factor = np.exp(np.log(fold.factors[INTERMOLECULAR_SPAN_TERMS]).mean(axis=0))
    opening_factors, closing_factors = fold.base_factors
    pair_factors = np.zeros((period, period, LANE_COUNT))
    _fill_pair_factors(
        opening_factors,
        closing_factors,
        fold.partners,
        fold.bonus,
        span_factors,
        intermolecular_factor,
        positions,
        pair_factors,
    )
    return pair_factors


@kernel
def _fill_pair_factors(
    opening_factors: Floats,
    closing_factors: Floats,
    partners: Indices,
    bonus: Floats,
    span_factors: Floats,
    intermolecular_factor: Floats,
    positions: Indices,
    pair_factors: Floats,
) -> None:
    for j in range(len(positions)):
        for i in range(j):
            if (partners[i] >= 0 and partners[i] != j) or (partners[j] >= 0 and partners[j] != i):
                continue
            restraint = opening_factors[i] * closing_factors[j] * (bonus[j, i] if len(bonus) else 1.0)
            start, end = positions[i], positions[j]
            for lane in range(LANE_COUNT):
                factor = span_factors[j - i, lane] if end - start == j - i else intermolecular_factor[lane]
                pair_factors[end, start, lane] = pair_factors[start, end, lane] = restraint * factor


@kernel
def _join_arcs(
    tables: InsideTables,
    lone_pair_factor: Floats,
    log_scales: Floats,
    indices: Indices,
    inner_rows: NDArray[np.int32],
    probabilities: ProbabilityArray,
    totals: Floats,
) -> None:
    """Store each pair's weight times ``exp(log_scales[i])`` in `probabilities`, and add it to `totals`."""
    period, values = len(indices), tables.pair_values
    for column in range(2 * period):
        for row in range(tables.column_starts[column], tables.column_starts[column + 1]):
            if column < period:
                inner_rows[tables.pair_starts[row], column] = row
                continue
            i, j = column - period, tables.pair_starts[row]
            if j >= period or j - i < 2:
                continue
            inner_row = inner_rows[i, j]
            for lane in range(LANE_COUNT):
                factor = values[inner_row, PAIR_FACTOR, lane]
                stacked, unstacked = values[inner_row, STACKED, lane], values[inner_row, UNSTACKED, lane]
                outer_stacked, outer_unstacked = values[row, STACKED, lane], values[row, UNSTACKED, lane]
                outer = outer_stacked + outer_unstacked
                weight = 0.0
                if factor > 0 and outer > 0:
                    # The product of the arcs could underflow before it is rescaled.
                    lone_share = (outer_stacked + lone_pair_factor[lane] * outer_unstacked) / outer
                    log_inner = np.log(factor * (stacked + lone_share * unstacked))
                    weight = np.exp(log_inner + np.log(outer) + log_scales[i, lane])
                totals[lane] += weight
                if lane < len(probabilities):
                    probabilities[lane, indices[j], indices[i]] = weight

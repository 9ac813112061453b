"""The inside pass of McCaskill's algorithm over the terms of `parameters`."""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from knotfold_tool.core.arrays import Floats, Indices
from knotfold_tool.energy import loops
from knotfold_tool.energy import parameters as p
from knotfold_tool.energy.branches import join_branches, round_down
from knotfold_tool.energy.nicks import NickTables, extend_nick_tables, sum_nicked_loops
from knotfold_tool.energy.simd import (
    BLOCK_SIZE,
    Pointer,
    advance,
    broadcast,
    get_pointer,
    get_vector_pointer,
    is_any_greater,
    repeat_vector,
    select_greater,
    store_block,
)
from knotfold_tool.energy.tables import (
    PADDING,
    PAIR_FACTOR,
    PAIR_FIELD_COUNT,
    STACKED,
    UNSTACKED,
    FoldInput,
    InsideTables,
)
from knotfold_tool.runtime.jit import kernel

MIN_PAIR_WEIGHT = 1e-280
"""A pair with a smaller scaled weight is dropped: its derivative, up to the inverse, could overflow."""


class CyclicInput(NamedTuple):
    """The additional input for a sequence that consists of two copies of a cycle; see `cyclic`.

    Attributes:
        pair_factors: Vectors, shape (period, period). The factor of each pair, at ``[j, i]`` and ``[i, j]``.
            It replaces the span term and the partners and bonus of `FoldInput`.
        pairing_end: A pair with ``j >= pairing_end`` is stored, but is part of no larger structure.
        nicks: The tables of the nicks between strands.
        association_factor: The factor of each exterior loop that a pair closes.
    """

    pair_factors: Floats
    pairing_end: int
    nicks: NickTables
    association_factor: float


def run_inside_pass(
    fold: FoldInput, tables: InsideTables, cyclic: CyclicInput | None = None, usage: Floats | None = None
) -> None:
    """Fill `tables` for `fold`.

    numba compiles one specialization for each combination of `cyclic` and `usage`, without the code of
    an argument that is None.

    Args:
        fold: The sequence, weights and restraints.
        tables: From `tables.allocate_tables`.
        cyclic: None for a single linear strand.
        usage: Vectors, shape (rows, `loops.USAGE_COLUMN_COUNT`), for the weights of each pair's loops.
    """
    tables.scratch.fill(0.0)
    _fill_tables(fold, tables, np.empty((5, len(fold.partners) + 1), np.int64), cyclic, usage)


@register_jitable
def _index_sequence(
    bases: Pointer, opening_factors: Pointer, length: int, previous_partners: Pointer, contexts: Pointer
) -> None:
    """Fill `InsideTables.contexts`, and store the last position before ``i`` that can pair with each base."""
    for base in range(5):
        previous = -1
        for i in range(length):
            previous_partners[base * (length + 1) + i] = previous
            pair_type = loops.get_pair_type(base, bases[i])
            if pair_type >= 0 and opening_factors[i] > 0:
                previous = i
                for next_base in range(5):
                    context = pair_type * 25 + next_base * 5 + bases[i - 1]
                    contexts[(5 * base + next_base) * (length + PADDING) + i] = context


@kernel
def _fill_tables(
    fold: FoldInput,
    tables: InsideTables,
    partner_index: Indices,
    cyclic: CyclicInput | None,
    usage: Floats | None,
) -> None:
    length, stride = len(fold.partners), tables.scratch.shape[1]
    bases, factors = advance(get_pointer(fold.bases), PADDING), get_vector_pointer(fold.factors)
    opening_factors, partners = get_pointer(fold.base_factors), get_pointer(fold.partners)
    closing_factors, bonus = advance(opening_factors, length), get_pointer(fold.bonus)
    has_bonus, max_span, min_hairpin = len(fold.bonus) > 0, fold.max_span, fold.min_hairpin
    column_starts, pair_starts = get_pointer(tables.column_starts), get_pointer(tables.pair_starts)
    pair_values, prefix = get_vector_pointer(tables.pair_values), get_vector_pointer(tables.prefix)
    branch_column_starts = get_pointer(tables.branch_column_starts)
    branch_starts, branch_values = get_pointer(tables.branch_starts), get_vector_pointer(tables.branch_values)
    multi_offsets, multi_table = get_pointer(tables.multi_offsets), get_vector_pointer(tables.multi)
    unpaired = advance(get_vector_pointer(tables.unpaired), 4 * PADDING)
    scales = advance(unpaired, -3)  # The scale factor of base i is at [4 * i].
    contexts, context_stride = get_pointer(tables.contexts), length + PADDING
    previous_partners = get_pointer(partner_index)
    _index_sequence(bases, opening_factors, length, previous_partners, contexts)

    # Each buffer is indexed by i, for the interval from i to the last finished column.
    helix_columns = get_vector_pointer(tables.scratch)  # A pair as the outer end of a helix.
    paired_columns = advance(helix_columns, loops.HELIX_COLUMN_COUNT * stride)  # A pair inside a stack.
    # One helix with unpaired bases: equally many on both sides, as many or more on the 3′ side, or any.
    interior_even = advance(paired_columns, 2 * stride)
    interior_3 = advance(interior_even, stride)
    interior_columns = advance(interior_3, stride)
    # One helix with unpaired bases on the 3′ side, or on exactly one side.
    bulge_3 = advance(interior_columns, 2 * stride)
    bulges = advance(bulge_3, stride)
    two_branches = advance(bulges, stride)  # Two or more multiloop branches.
    hairpins = advance(two_branches, stride)  # No pairs.
    small_loop_factors = advance(hairpins, stride)

    zero, one, min_branch_share = broadcast(0.0), broadcast(1.0), broadcast(fold.min_branch_share)
    min_span = min_hairpin + 1 if cyclic is None else 2
    row = branch_row = multi_end = column_starts[0] = branch_column_starts[0] = 0
    prefix[0] = unpaired[-4] = one
    for j in range(length):
        start = round_down(j - max_span)
        scale = one / prefix[j]
        if cyclic is not None:  # noqa: SIM102 (numba removes only a plain test for None)
            if cyclic.nicks.mask[j]:
                scale = zero
        unpaired[4 * j] = hairpins[j] = one
        for count in range(1, 4):
            unpaired[4 * (j - count) + count] = unpaired[4 * (j - count) + count - 1] * scale
        loops.fill_small_loop_factors(factors, unpaired, j, small_loop_factors)
        helices = advance(helix_columns, (j & loops.HELIX_COLUMN_MASK) * stride)
        next_helices = advance(helix_columns, ((j + 1) & loops.HELIX_COLUMN_MASK) * stride)
        paired = advance(paired_columns, (j & 1) * stride)
        inner_paired = advance(paired_columns, ((j + 1) & 1) * stride)
        interiors = advance(interior_columns, (j & 1) * stride)  # Those of column j - 2 until the sweep.
        outer_contexts = advance(contexts, (5 * bases[j] + bases[j + 1]) * context_stride)
        previous_partner = advance(previous_partners, bases[j] * (length + 1))

        total = one
        search_end = j - min_span + 1 if j >= min_span and closing_factors[j] > 0 else 0
        while True:
            search_end = i = previous_partner[search_end]
            if i < 0 or j - i > max_span:
                break
            if cyclic is None:
                if (partners[i] >= 0 and partners[i] != j) or (partners[j] >= 0 and partners[j] != i):
                    continue
                restraint = opening_factors[i] * closing_factors[j]
                restraint *= bonus[j * length + i] if has_bonus else 1.0
                pair_factor = broadcast(restraint) * factors[loops.get_span_index(j - i)]
            else:
                period = len(cyclic.pair_factors)
                pair_factor = get_vector_pointer(cyclic.pair_factors)[j % period * period + i % period]
                if j >= cyclic.pairing_end:
                    pair_factor = zero
            pair_factor *= scales[4 * i] * scale

            inner = advance(factors, loops.get_inner_context(bases, i, j))
            hairpin = zero
            if j - i > min_hairpin:
                length_index, motif_index = loops.get_hairpin_indices(bases, i, j)
                hairpin = inner[p.HAIRPIN] * factors[length_index] * hairpins[i + 1]
                if motif_index >= 0:
                    hairpin *= factors[motif_index]
            multiloop = inner[p.MULTI] * factors[p.MULTI_CLOSING] * two_branches[i + 1]
            bulge = inner[p.BULGE] * bulges[i + 1]
            interior = inner[p.INTERIOR] * scales[4 * (i + 1)] * scales[4 * (j - 1)] * interiors[i + 2]
            unstacked = hairpin + multiloop + bulge + interior
            if usage is not None:
                row_usage = advance(get_vector_pointer(usage), loops.USAGE_COLUMN_COUNT * row)
                row_usage[loops.HAIRPIN_USAGE], row_usage[loops.MULTI_USAGE] = hairpin, multiloop
                row_usage[loops.BULGE_USAGE], row_usage[loops.INTERIOR_USAGE] = bulge, interior
            for right in range(4):
                end = j - 1 - right
                end_contexts = advance(contexts, (5 * bases[end] + bases[end + 1]) * context_stride + i + 1)
                end_helices = advance(helix_columns, (end & loops.HELIX_COLUMN_MASK) * stride + i + 1)
                for left in range(4):
                    loop = loops.SMALL_LOOP_ROWS[4 * left + right]
                    if loop >= 0:
                        table = loops.SMALL_LOOP_TABLES[4 * left + right]
                        weight = small_loop_factors[loop] * unpaired[4 * i + left] * inner[table]
                        weight *= factors[table + end_contexts[left]] * end_helices[left]
                        unstacked += weight
                        if usage is not None:
                            row_usage[loops.SMALL_LOOP_USAGE + loop] = weight
            if cyclic is not None:
                exterior = inner[p.EXTERIOR] * broadcast(cyclic.association_factor)
                unstacked += exterior * sum_nicked_loops(cyclic.nicks, i, j)
            stacked = inner_paired[i + 1] * factors[loops.get_stack_index(bases, i, j)]

            enclosed = stacked + factors[p.LONE_PAIR] * unstacked
            pair_factor = select_greater(pair_factor * enclosed, broadcast(MIN_PAIR_WEIGHT), pair_factor)
            helices[i] = helix = pair_factor * enclosed
            paired[i] = pair_factor * (stacked + unstacked)
            total += prefix[i] * helix * factors[p.EXTERIOR + outer_contexts[i]]
            values = advance(pair_values, PAIR_FIELD_COUNT * row)
            values[PAIR_FACTOR], values[STACKED], values[UNSTACKED] = pair_factor, stacked, unstacked
            pair_starts[row] = i
            row += 1
        prefix[j + 1], column_starts[j + 1] = total, row
        if cyclic is not None:
            extend_nick_tables(cyclic.nicks, tables, bases, factors, j)

        # The sweep extends every buffer to column j.
        multi_offsets[j] = multi_end - start
        previous_multi = advance(multi_table, multi_offsets[j - 1 if j else 0])
        multi = advance(multi_table, multi_end - start)
        padding_start = round_down(j + 1)
        store_block(multi, padding_start, repeat_vector(zero))
        multi_end += padding_start + BLOCK_SIZE - start
        multi_unpaired, bulge_growth = factors[p.MULTI_UNPAIRED], factors[p.BULGE_GROWTH]
        asymmetry, growth_step = factors[p.LOOP_ASYMMETRY], factors[p.LOOP_GROWTH] * scale
        multi_step, bulge_step = multi_unpaired * scale, bulge_growth * scale
        asymmetry_step = asymmetry * scale
        interior_5 = bulge_5 = one_branch = inner_even = zero
        unpaired_run = one
        for i in range(j, start - 1, -1):
            scale_i, helix, outer = scales[4 * i], helices[i], advance(factors, outer_contexts[i])
            hairpins[i] *= scale

            even = helix * outer[p.INTERIOR] + growth_step * scale_i * inner_even
            inner_even, interior_even[i] = interior_even[i], even
            interior_3[i] = interior = even + asymmetry_step * interior_3[i]
            interior_5 *= asymmetry * scale_i
            interiors[i] = interior + interior_5
            interior_5 += even

            in_bulge, bulge = helix * outer[p.BULGE], bulge_3[i] * bulge_step
            bulge_5 *= bulge_growth * scale_i
            bulges[i], bulge_3[i] = bulge + bulge_5, bulge + in_bulge
            bulge_5 += in_bulge

            branch = helix * outer[p.MULTI]
            one_branch = branch + multi_unpaired * scale_i * one_branch
            multi[i] = cell = previous_multi[i] * multi_step + one_branch
            # Pruning retains a branch by advancing branch_row, which avoids an unpredictable jump.
            unpaired_run *= multi_unpaired * scale_i
            min_branch = min_branch_share * (cell + unpaired_run)
            branch_starts[branch_row] = i
            branch_values[branch_row] = select_greater(branch, min_branch, branch)
            branch_row += is_any_greater(branch, min_branch) & (i > start)
            next_helices[i] = inner_paired[i] = zero
        branch_column_starts[j + 1] = branch_row
        join_branches(tables, start, j, multi_step, two_branches)

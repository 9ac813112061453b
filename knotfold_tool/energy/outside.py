"""The outside pass, which is the reverse-mode derivative of the inside pass of a single linear strand.

Each ``d_x`` is the derivative of the log partition function with respect to ``x`` in `inside`.
"""

from knotfold_tool.core.arrays import Floats, ProbabilityArray
from knotfold_tool.energy import loops
from knotfold_tool.energy import parameters as p
from knotfold_tool.energy.branches import propagate_joined_branches, round_down
from knotfold_tool.energy.simd import (
    advance,
    broadcast,
    get_lane,
    get_pointer,
    get_vector_pointer,
    is_any_greater,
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

MIN_PROBABILITY = 1e-6
"""The pass does not descend into a less probable pair or branch, which skips most of a long RNA's pairs."""
MIN_COUNTED_PROBABILITY = 1e-10
"""The same threshold when expected counts are computed."""


def run_outside_pass(
    fold: FoldInput,
    tables: InsideTables,
    d_multi: Floats,
    probabilities: ProbabilityArray,
    usage: Floats | None = None,
) -> None:
    """Compute the base-pair probabilities from filled `tables`.

    Args:
        fold: The input of the inside pass.
        tables: Its result.
        d_multi: A buffer with the shape of ``tables.multi``.
        probabilities: Zeros of shape (sets, length, length), to receive each pair at ``[set, j, i]``.
        usage: The inside pass's usage table, to be converted to expected counts.
    """
    d_multi.fill(0.0)
    min_probability = MIN_PROBABILITY if usage is None else MIN_COUNTED_PROBABILITY
    tables.scratch.fill(0.0)
    _propagate_derivatives(fold, tables, d_multi, min_probability, probabilities, usage)


@kernel
def _propagate_derivatives(
    fold: FoldInput,
    tables: InsideTables,
    d_multi_array: Floats,
    min_probability: float,
    probabilities: ProbabilityArray,
    usage: Floats | None,
) -> None:
    length, stride, max_span = len(fold.partners), tables.scratch.shape[1], fold.max_span
    bases, factors = advance(get_pointer(fold.bases), PADDING), get_vector_pointer(fold.factors)
    column_starts, pair_starts = get_pointer(tables.column_starts), get_pointer(tables.pair_starts)
    pair_values, prefix = get_vector_pointer(tables.pair_values), get_vector_pointer(tables.prefix)
    multi_offsets, multi_table = get_pointer(tables.multi_offsets), get_vector_pointer(tables.multi)
    unpaired = advance(get_vector_pointer(tables.unpaired), 4 * PADDING)
    scales = advance(unpaired, -3)
    contexts, context_stride = get_pointer(tables.contexts), length + PADDING
    d_multi_table, output = get_vector_pointer(d_multi_array), get_pointer(probabilities)

    d_helix_columns = get_vector_pointer(tables.scratch)
    d_paired_columns = advance(d_helix_columns, loops.HELIX_COLUMN_COUNT * stride)
    d_interior_even = advance(d_paired_columns, 2 * stride)
    d_interior_3 = advance(d_interior_even, stride)
    d_interior_columns = advance(d_interior_3, stride)
    d_bulge_3 = advance(d_interior_columns, 2 * stride)
    d_bulges = advance(d_bulge_3, stride)
    d_joined_branches = advance(d_bulges, stride)
    d_two_branches = advance(d_joined_branches, stride)
    d_previous_multi = advance(d_two_branches, stride)
    # With respect to a helix times its mismatch factor in each type of loop.
    d_in_interior = advance(d_previous_multi, stride)
    d_in_bulge = advance(d_in_interior, stride)
    d_in_multi = advance(d_in_bulge, stride)
    d_prefix = advance(d_in_multi, stride)
    upstream_probabilities = advance(d_prefix, stride)
    small_loop_factors = advance(upstream_probabilities, stride)

    zero, threshold = broadcast(0.0), broadcast(min_probability)
    d_prefix[length] = broadcast(1.0) / prefix[length]
    for j in range(length - 1, -1, -1):
        start, scale = round_down(j - max_span), scales[4 * j]
        d_helices = advance(d_helix_columns, (j & loops.HELIX_COLUMN_MASK) * stride)
        d_finished_helices = advance(d_helix_columns, ((j + 1) & loops.HELIX_COLUMN_MASK) * stride)
        d_paired = advance(d_paired_columns, (j & 1) * stride)
        d_inner_paired = advance(d_paired_columns, ((j + 1) & 1) * stride)
        d_interiors = advance(d_interior_columns, (j & 1) * stride)
        multi, d_multi = advance(multi_table, multi_offsets[j]), advance(d_multi_table, multi_offsets[j])

        multi_unpaired, bulge_growth = factors[p.MULTI_UNPAIRED], factors[p.BULGE_GROWTH]
        asymmetry, growth_step = factors[p.LOOP_ASYMMETRY], factors[p.LOOP_GROWTH] * scale
        multi_step, bulge_step = multi_unpaired * scale, bulge_growth * scale
        asymmetry_step = asymmetry * scale
        d_interior_5 = d_bulge_5 = d_one_branch = d_inner_even = upstream_probability = zero
        for i in range(start, j + 1):
            scale_i, d_interior, d_bulge = scales[4 * i], d_interiors[i], d_bulges[i]

            d_extended = d_interior + d_interior_3[i]
            d_in_interior[i] = d_even = d_extended + d_interior_5 + d_interior_even[i]
            d_interior_3[i], d_interior_even[i] = d_extended * asymmetry_step, d_inner_even
            d_inner_even = d_even * (growth_step * scale_i)
            d_interior_5 = (d_interior_5 + d_interior) * (asymmetry * scale_i)

            d_extended = d_bulge_3[i]
            d_in_bulge[i], d_bulge_3[i] = d_extended + d_bulge_5, (d_extended + d_bulge) * bulge_step
            d_bulge_5 = (d_bulge_5 + d_bulge) * (bulge_growth * scale_i)

            d_cell, d_extended = d_multi[i] + d_previous_multi[i], d_two_branches[i]
            d_previous_multi[i], d_two_branches[i] = d_cell * multi_step, d_extended * multi_step
            d_joined_branches[i], upstream_probabilities[i] = d_cell + d_extended, upstream_probability
            upstream_probability += (d_cell + d_extended) * multi[i]
            d_in_multi[i] = d_one_branch = d_one_branch + d_cell
            d_one_branch *= multi_unpaired * scale_i
            d_interiors[i] = d_bulges[i] = d_inner_paired[i] = d_finished_helices[i] = zero

        propagate_joined_branches(
            tables, start, j, threshold, d_joined_branches, upstream_probabilities, d_multi_table, d_in_multi
        )

        loops.fill_small_loop_factors(factors, unpaired, j, small_loop_factors)
        outer_contexts = advance(contexts, (5 * bases[j] + bases[j + 1]) * context_stride)
        d_total = d_prefix[j + 1]
        d_prefix[j] += d_total * scale
        for row in range(column_starts[j], column_starts[j + 1]):
            i, values = pair_starts[row], advance(pair_values, PAIR_FIELD_COUNT * row)
            pair_factor, stacked, unstacked = values[PAIR_FACTOR], values[STACKED], values[UNSTACKED]
            helix = pair_factor * (stacked + factors[p.LONE_PAIR] * unstacked)
            outer = advance(factors, outer_contexts[i])
            d_prefix[i] += d_total * helix * outer[p.EXTERIOR]
            d_exterior, d_multiloop = d_total * prefix[i] * outer[p.EXTERIOR], d_in_multi[i] * outer[p.MULTI]
            d_bulge, d_interior = d_in_bulge[i] * outer[p.BULGE], d_in_interior[i] * outer[p.INTERIOR]
            d_helix = d_helices[i] + d_exterior + d_multiloop + d_bulge + d_interior
            d_stacked = pair_factor * (d_paired[i] + d_helix)
            d_unstacked = pair_factor * (d_paired[i] + factors[p.LONE_PAIR] * d_helix)
            probability = d_stacked * stacked + d_unstacked * unstacked
            if usage is not None:
                row_usage = advance(get_vector_pointer(usage), loops.USAGE_COLUMN_COUNT * row)
                for column in range(loops.OUTER_USAGE):
                    row_usage[column] *= d_unstacked
                outer_usage = advance(row_usage, loops.OUTER_USAGE)
                outer_usage[0], outer_usage[1] = d_exterior * helix, d_multiloop * helix
                outer_usage[2], outer_usage[3] = d_bulge * helix, d_interior * helix
                row_usage[loops.STACK_USAGE], row_usage[loops.PAIR_USAGE] = d_stacked * stacked, probability
                row_usage[loops.LONE_PAIR_USAGE] = d_helix * pair_factor * factors[p.LONE_PAIR] * unstacked
            if not is_any_greater(probability, threshold):
                continue
            for lane in range(len(probabilities)):
                output[(lane * length + j) * length + i] = get_lane(probability, lane)

            inner = advance(factors, loops.get_inner_context(bases, i, j))
            d_inner_paired[i + 1] = d_stacked * factors[loops.get_stack_index(bases, i, j)]
            d_two_branches[i + 1] += d_unstacked * inner[p.MULTI] * factors[p.MULTI_CLOSING]
            d_bulges[i + 1] = d_unstacked * inner[p.BULGE]
            d_interiors[i + 2] = d_unstacked * inner[p.INTERIOR] * scales[4 * (i + 1)] * scales[4 * (j - 1)]
            for right in range(4):
                end = j - 1 - right
                end_contexts = advance(contexts, (5 * bases[end] + bases[end + 1]) * context_stride + i + 1)
                d_end_helices = advance(d_helix_columns, (end & loops.HELIX_COLUMN_MASK) * stride + i + 1)
                for left in range(4):
                    loop = loops.SMALL_LOOP_ROWS[4 * left + right]
                    if loop >= 0:
                        table = loops.SMALL_LOOP_TABLES[4 * left + right]
                        weight = small_loop_factors[loop] * unpaired[4 * i + left] * inner[table]
                        d_end_helices[left] += d_unstacked * weight * factors[table + end_contexts[left]]

"""The cubic part of both passes: joining a multiloop branch to the branches upstream of it.

Each column of `InsideTables.multi` starts and ends at a multiple of `BLOCK_SIZE` and is padded with zeros,
so these loops have no remainder.
"""

from numba.extending import register_jitable

from knotfold_tool.energy.simd import (
    BLOCK_SIZE,
    Pointer,
    Vector,
    advance,
    broadcast,
    get_pointer,
    get_vector_pointer,
    is_any_greater,
    load_block,
    repeat_vector,
    select_greater,
    store_block,
    sum_block,
)
from knotfold_tool.energy.tables import InsideTables


@register_jitable(forceinline=True)
def round_down(index: int) -> int:
    """Return the start of the block that contains `index`, or 0 for a negative one."""
    return index & -BLOCK_SIZE if index > 0 else 0


@register_jitable(forceinline=True)
def join_branches(tables: InsideTables, start: int, j: int, step: Vector, two_branches: Pointer) -> None:
    """Add the structures with two or more branches, of which the last ends at `j`, to ``multi``.

    They are also added to `two_branches`, after that is extended by one unpaired base with the factor `step`.
    """
    table, offsets = get_vector_pointer(tables.multi), get_pointer(tables.multi_offsets)
    starts, values = get_pointer(tables.branch_starts), get_vector_pointer(tables.branch_values)
    column_starts, multi = get_pointer(tables.branch_column_starts), advance(table, offsets[j])
    stop_row = column_starts[j + 1]
    for block in range(start, j + 1, BLOCK_SIZE):
        while stop_row > column_starts[j] and starts[stop_row - 1] <= block:
            stop_row -= 1
        joined = repeat_vector(broadcast(0.0))
        for row in range(column_starts[j], stop_row):
            joined += load_block(table, offsets[starts[row] - 1] + block) * repeat_vector(values[row])
        store_block(multi, block, load_block(multi, block) + joined)
        store_block(two_branches, block, load_block(two_branches, block) * repeat_vector(step) + joined)


@register_jitable(forceinline=True)
def propagate_joined_branches(
    tables: InsideTables,
    start: int,
    j: int,
    threshold: Vector,
    d_joined: Pointer,
    upstream_probabilities: Pointer,
    d_table: Pointer,
    d_branches: Pointer,
) -> None:
    """Add the derivatives of `join_branches` to `d_table`, for ``multi``, and to `d_branches`.

    ``upstream_probabilities[i]`` bounds the probability that column `j` is in a multiloop that starts before
    ``i``. A term is skipped if that puts its probability below `threshold`.
    """
    table, offsets = get_vector_pointer(tables.multi), get_pointer(tables.multi_offsets)
    starts, values = get_pointer(tables.branch_starts), get_vector_pointer(tables.branch_values)
    column_starts, multi = get_pointer(tables.branch_column_starts), advance(table, offsets[j])
    first_block = start
    while first_block + BLOCK_SIZE <= j:
        if is_any_greater(upstream_probabilities[first_block + BLOCK_SIZE], threshold):
            break
        first_block += BLOCK_SIZE
    zero = broadcast(0.0)
    for row in range(column_starts[j], column_starts[j + 1]):
        i, branch = starts[row], values[row]
        if not is_any_greater(branch * upstream_probabilities[i], threshold * multi[i]):
            continue
        upstream, d_upstream = advance(table, offsets[i - 1]), advance(d_table, offsets[i - 1])
        products = repeat_vector(zero)
        for block in range(first_block, i, BLOCK_SIZE):
            products += load_block(d_joined, block) * load_block(upstream, block)
        d_branch = sum_block(products)
        d_branches[i] += select_greater(branch, zero, d_branch)
        if is_any_greater(branch * d_branch, threshold):
            for block in range(first_block, i, BLOCK_SIZE):
                increment = load_block(d_joined, block) * repeat_vector(branch)
                store_block(d_upstream, block, load_block(d_upstream, block) + increment)

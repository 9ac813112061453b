"""The structure of lowest potential, pseudoknots included, as a minimum-cost flow.

KnotFold's network has a left and a right node for each base, and an arc from left to right for each pair.
A bipartite component of the pair graph, as canonical pairs always form, needs only one node per base, and
its flow is a structure. Any other component gets the full network, whose flow is a structure if it is
symmetric. A component with an asymmetric flow is solved by the blossom algorithm.

The kernel uses only scalar loops and one form of allocation, which keeps its compile time low.
"""

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from knotfold_tool.core.pairs import Mask, Pairs
from knotfold_tool.decode.blossom import find_best_matching
from knotfold_tool.runtime.jit import kernel

Integers = NDArray[np.int64]

_COST_SCALE = 2.0**36
"""Costs are scaled to integers, so that rounding cannot make a zero-cost cycle negative."""
_INFINITE_DISTANCE = 2**62


def solve(pairs: Pairs, costs: NDArray[np.float64], capacity: Integers) -> Mask:
    """Return the mask of the pairs with the lowest total cost.

    Args:
        pairs: The candidate pairs, shape (n, 2).
        costs: The negative cost of each pair, shape (n,).
        capacity: The maximum number of pairs of each base, shape (length,).
    """
    bases = pairs.ravel()
    if not np.count_nonzero(np.bincount(bases, minlength=len(capacity)) > capacity):
        return np.ones(len(pairs), np.bool_)  # No pairs compete, as in most short RNAs.
    integer_costs = np.floor(costs * _COST_SCALE).astype(np.int64)
    half_units, components = np.zeros(len(pairs), np.int64), np.zeros(len(pairs), np.int64)
    _solve_relaxation(bases, integer_costs, capacity, half_units, components)
    is_chosen: Mask = half_units == 2
    fractional_components = set(components[half_units == 1].tolist())
    if fractional_components:
        order = components.argsort(kind="stable")
        sorted_components = components[order]
        for component in fractional_components:
            rows = order[slice(*sorted_components.searchsorted((component, component + 1)))]
            is_chosen[rows] = find_best_matching(pairs[rows], integer_costs[rows], capacity)
    return is_chosen


@kernel
def _solve_relaxation(
    bases: Integers, costs: Integers, capacity: Integers, half_units: Integers, components: Integers
) -> None:
    """Fill in each pair's flow in half units, and its connected component. ``bases`` is the flat pairs."""
    length = len(capacity)
    base_components, sides, has_odd_cycle = _color_components(bases, length)
    arc_nodes = np.zeros(2 * len(bases), np.int64)
    arc_costs, arc_pairs = np.zeros(len(bases), np.int64), np.zeros(len(bases), np.int64)
    arc_count = 0
    for end in range(len(bases)):
        base = bases[end]
        components[end // 2] = base_components[base]
        if sides[base] == 0 or has_odd_cycle[base_components[base]]:
            arc_nodes[2 * arc_count], arc_nodes[2 * arc_count + 1] = base, length + bases[end ^ 1]
            arc_costs[arc_count], arc_pairs[arc_count] = costs[end // 2], end // 2
            arc_count += 1
    flows = _compute_min_cost_flow(arc_nodes, arc_costs, arc_count, capacity)
    for arc in range(arc_count):
        pair = arc_pairs[arc]
        half_units[pair] += flows[arc] * (2 - has_odd_cycle[components[pair]])


@register_jitable
def _build_incidence(endpoints: Integers, endpoint_count: int, node_count: int) -> tuple[Integers, Integers]:
    """Index a graph whose edge ``e`` joins ``endpoints[2 * e]`` and ``endpoints[2 * e + 1]``.

    Returns:
        ``offsets`` and ``incident``: node ``v`` is at ``incident[offsets[v] : offsets[v + 1]]`` of
        ``endpoints``.
    """
    offsets, incident = np.zeros(node_count + 2, np.int64), np.zeros(endpoint_count, np.int64)
    for end in range(endpoint_count):
        offsets[endpoints[end] + 2] += 1
    for node in range(node_count):
        offsets[node + 2] += offsets[node + 1]
    for end in range(endpoint_count):
        incident[offsets[endpoints[end] + 1]] = end
        offsets[endpoints[end] + 1] += 1
    return offsets, incident


@register_jitable
def _color_components(bases: Integers, length: int) -> tuple[Integers, Integers, Integers]:
    """Return each base's component (from 1) and side (0 or 1), and each component's odd-cycle flag."""
    offsets, incident = _build_incidence(bases, len(bases), length)
    components, sides = np.zeros(length, np.int64), np.zeros(length, np.int64)
    has_odd_cycle, stack = np.zeros(length + 1, np.int64), np.zeros(length, np.int64)
    for root in range(length):
        if components[root]:
            continue
        components[root], stack[0], depth = root + 1, root, 1
        while depth:
            depth -= 1
            base = stack[depth]
            for index in range(offsets[base], offsets[base + 1]):
                partner = bases[incident[index] ^ 1]
                if not components[partner]:
                    components[partner], sides[partner], stack[depth] = root + 1, 1 - sides[base], partner
                    depth += 1
                elif sides[partner] == sides[base]:
                    has_odd_cycle[root + 1] = 1
    return components, sides, has_odd_cycle


@register_jitable
def _compute_min_cost_flow(
    arc_nodes: Integers, costs: Integers, arc_count: int, capacity: Integers
) -> Integers:
    """Return the flow, 0 or 1, on each arc from the left nodes ``0..L`` to the right nodes ``L..2L``.

    This is the successive shortest path algorithm. Each unit of supply follows the shortest residual path
    to a right node with spare capacity, or to a left node that then stops sending a unit. The empty path
    costs nothing, so no flow is sent unless it lowers the total cost. Node prices keep the reduced costs
    non-negative, so that Dijkstra's search applies and stays local.
    """
    length = len(capacity)
    node_count = 2 * length
    offsets, incident = _build_incidence(arc_nodes, 2 * arc_count, node_count)
    flows, loads = np.zeros(arc_count, np.int64), np.zeros(node_count, np.int64)
    prices, distances = np.zeros(node_count, np.int64), np.zeros(node_count, np.int64)
    entry_ends, visited = np.zeros(node_count, np.int64), np.zeros(node_count, np.int64)
    heap_keys, heap_nodes = np.zeros(arc_count + 1, np.int64), np.zeros(arc_count + 1, np.int64)
    for node in range(node_count):
        distances[node] = _INFINITE_DISTANCE
    for arc in range(arc_count):
        if prices[arc_nodes[2 * arc]] < -costs[arc]:
            prices[arc_nodes[2 * arc]] = -costs[arc]

    for source in range(length):
        for _ in range(capacity[source]):
            shortest, target = prices[source], source
            if shortest == 0:
                break
            distances[source], visited[0], visited_count = 0, source, 1
            heap_keys[0], heap_nodes[0], heap_size = 0, source, 1
            while heap_size and heap_keys[0] < shortest:
                distance, node = heap_keys[0], heap_nodes[0]
                heap_size -= 1
                _pop_heap(heap_keys, heap_nodes, heap_size)
                if distance > distances[node]:
                    continue
                is_left = node < length
                if (is_left or loads[node] < capacity[node - length]) and distance + prices[node] < shortest:
                    shortest, target = distance + prices[node], node
                for index in range(offsets[node], offsets[node + 1]):
                    end = incident[index]
                    if flows[end // 2] == is_left:
                        continue
                    neighbor = arc_nodes[end ^ 1]
                    cost = costs[end // 2] if is_left else -costs[end // 2]
                    new_distance = distance + cost + prices[node] - prices[neighbor]
                    if new_distance < distances[neighbor] and new_distance < shortest:
                        if distances[neighbor] == _INFINITE_DISTANCE:
                            visited[visited_count] = neighbor
                            visited_count += 1
                        distances[neighbor], entry_ends[neighbor] = new_distance, end
                        _push_heap(heap_keys, heap_nodes, heap_size, new_distance, neighbor)
                        heap_size += 1

            for index in range(visited_count):
                node = visited[index]
                if distances[node] < shortest:
                    prices[node] -= shortest - distances[node]
                distances[node] = _INFINITE_DISTANCE
            loads[target] += 1
            while target != source:
                flows[entry_ends[target] // 2] ^= 1
                target = arc_nodes[entry_ends[target]]
    return flows


@register_jitable
def _push_heap(keys: Integers, nodes: Integers, size: int, key: int, node: int) -> None:
    """Insert an entry into a binary min-heap of ``size`` entries, ordered by key and then by node."""
    index = size
    while index:
        parent = (index - 1) // 2
        if keys[parent] < key or (keys[parent] == key and nodes[parent] < node):
            break
        keys[index], nodes[index], index = keys[parent], nodes[parent], parent
    keys[index], nodes[index] = key, node


@register_jitable
def _pop_heap(keys: Integers, nodes: Integers, size: int) -> None:
    """Remove the root of a heap, leaving ``size`` entries."""
    index, child = 0, 1
    while child < size:
        right = child + 1
        if right < size and (
            keys[right] < keys[child] or (keys[right] == keys[child] and nodes[right] < nodes[child])
        ):
            child = right
        keys[index], nodes[index] = keys[child], nodes[child]
        index, child = child, 2 * child + 1
    # The hole is now a leaf, from which the former last entry moves up.
    _push_heap(keys, nodes, index, keys[size], nodes[size])

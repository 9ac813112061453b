"""Exact matching for a component whose flow contains an odd cycle or splits over a tie."""

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.pairs import Mask, Pairs

MAX_GRAPH_SIZE = 150_000_000
"""The limit on nodes × edges, to which the blossom algorithm's time is about proportional."""


def find_best_matching(pairs: Pairs, costs: NDArray[np.int64], capacity: NDArray[np.int64]) -> Mask:
    """Return the mask of the pairs with the lowest total cost, with base ``i`` in at most ``capacity[i]``.

    A base has one node per unit of capacity. A pair whose bases both have several nodes could be matched
    twice, so it becomes a path of three edges of equal weight. Either the middle edge is matched, or both
    outer edges are, which gains the pair's weight once.
    """
    import rustworkx  # Canonical pairs never need it.

    graph = rustworkx.PyGraph()
    nodes = {base: list(graph.add_nodes_from([base] * capacity[base])) for base in np.unique(pairs).tolist()}
    unmatched_edge_counts = np.ones(len(pairs), dtype=np.int64)
    for row, (i, j) in enumerate(pairs.tolist()):
        edges = [(left, right, row) for left in nodes[i] for right in nodes[j]]
        if len(edges) > 2:
            first, second = graph.add_nodes_from([None, None])
            edges = [(first, second, row)]
            edges += [(left, first, row) for left in nodes[i]] + [(second, right, row) for right in nodes[j]]
            unmatched_edge_counts[row] = 2
        graph.add_edges_from(edges)
        if graph.num_nodes() * graph.num_edges() > MAX_GRAPH_SIZE:
            raise InputError(
                f"{len(pairs):,} candidate pairs compete for {len(nodes):,} bases, which exceeds the limit of"
                " exact matching; raise `penalty`, or set `pairs` to canonical"
            )

    weights = (-costs).tolist()
    for left, right in rustworkx.max_weight_matching(graph, weight_fn=weights.__getitem__):
        unmatched_edge_counts[graph.get_edge_data(left, right)] -= 1
    return unmatched_edge_counts == 0

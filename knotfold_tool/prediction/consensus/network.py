"""The small networks of consensus prediction. The same code runs on NumPy arrays and on tensors."""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.prediction.consensus.pair_features import PairGraph
from knotfold_tool.prediction.consensus.sparse import Floats

LAYER_COUNT = 4


def apply_layer(weights: Mapping[str, Any], name: str, inputs: Any) -> Any:
    """Apply the affine map ``weights[name]``, whose last row is the bias."""
    return inputs @ weights[name][:-1] + weights[name][-1]


def compute_classifier_logits(weights: Mapping[str, Any], name: str, features: Any) -> Any:
    """Apply the perceptron ``name``, which has one hidden layer, to each row of ``features``."""
    hidden = apply_layer(weights, f"{name}_hidden", features).clip(0)
    return apply_layer(weights, f"{name}_output", hidden)[..., 0]


def _sum_by_nucleotide(values: Floats, ends: NDArray[np.intp]) -> Floats:
    sums = [np.bincount(ends.ravel(), channel.repeat(2), 1) for channel in values.T]
    return np.stack(sums, axis=1, dtype=np.float32)


def compute_pair_logits(
    weights: Mapping[str, Any],
    graph: PairGraph,
    library: ModuleType = np,
    sum_by_nucleotide: Callable[[Any, Any], Any] = _sum_by_nucleotide,
) -> Any:
    """Return the log odds of each pair, after messages between stacked pairs and pairs that share an end.

    Args:
        weights: The network's matrices by name.
        graph: The candidate pairs.
        library: ``numpy`` or ``torch``.
        sum_by_nucleotide: Sums the rows of a (pairs, channels) array over the pairs of each nucleotide.
    """
    hidden = apply_layer(weights, "pair_input", graph.features).clip(0)
    for layer in range(LAYER_COUNT):
        claims = (1 + library.tanh(apply_layer(weights, f"pair_claim_{layer}", hidden) - 1)) / 2
        totals = sum_by_nucleotide(claims, graph.ends)
        competition = library.tanh(totals[graph.ends[:, 0]] + totals[graph.ends[:, 1]] - 2 * claims)
        differences = [hidden[graph.neighbors[:, side]] - hidden for side in range(2)]
        messages = library.hstack([hidden, *differences, competition])
        hidden = (hidden + apply_layer(weights, f"pair_update_{layer}", messages)).clip(0)
    return apply_layer(weights, "pair_output", hidden)[:, 0]


def compute_sigmoid(logits: Floats) -> Floats:
    return (1 + np.tanh(logits / 2)) / 2

"""The two layers of a prediction's distribution: a nested ensemble, and the helices that cross it."""

from typing import NamedTuple

import numpy as np

from knotfold_tool.prediction.distribution.fitting import fit_log_weights
from knotfold_tool.prediction.distribution.helices import Helices, decompose_into_helices
from knotfold_tool.prediction.distribution.nested import (
    HelixIndex,
    InsideValues,
    build_index,
    run_inside_pass,
)
from knotfold_tool.prediction.result import Prediction

MIN_PAIR_PROBABILITY = 1e-4
"""A less probable pair is left out. Only the dense matrices of other programs have such pairs."""
MIN_RESIDUAL = 0.002
"""A smaller deficit of a helix in the nested layer is the fit's error. The second layer adds a larger one."""


class Layers(NamedTuple):
    """A distribution over the structures of one RNA.

    Attributes:
        nested: The helices of the nested layer.
        inside: Their inside values under the fitted weights.
        crossing: The helices that are added to a nested structure where their bases are unpaired, with the
            probability of each addition. They are in descending order of that probability.
    """

    nested: HelixIndex
    inside: InsideValues
    crossing: Helices


def fit_layers(prediction: Prediction) -> Layers:
    """Return the distribution that has the pair probabilities of `prediction`."""
    length = len(prediction.sequence)
    candidates = prediction.pair_probabilities.normalize()
    candidates = candidates.select(candidates.values >= MIN_PAIR_PROBABILITY)
    helices, targets = decompose_into_helices(
        candidates.pairs, candidates.values, prediction.strand_starts, length
    )
    if not prediction.decoding.lone_pairs:
        # On a circle, a pair at either end may stack across the origin.
        is_at_origin = prediction.circular & ((helices.starts == 0) | (helices.ends == length - 1))
        is_stacked = (helices.sizes > 1) | is_at_origin
        helices, targets = helices.select(is_stacked), targets[is_stacked]
    rows = np.flatnonzero(targets)
    rows = rows[np.argsort(helices.starts[rows], kind="stable")]
    nested = helices._replace(probabilities=targets).select(rows)
    index = build_index(nested, length)
    log_weights, fitted = fit_log_weights(nested, index, length)

    residuals = helices.probabilities.copy()
    residuals[rows] -= fitted
    residuals[rows[residuals[rows] < MIN_RESIDUAL]] = 0
    order = np.argsort(-residuals, kind="stable")[: np.count_nonzero(residuals)]
    crossing = helices._replace(probabilities=residuals).select(order)
    return Layers(index, run_inside_pass(index, log_weights), crossing)

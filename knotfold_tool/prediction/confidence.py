"""Confidence scores of a predicted structure."""

import math
from collections.abc import Sequence
from operator import mul

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.pairs import Pairs
from knotfold_tool.core.probabilities import PairProbabilities

FEATURE_NAMES = (
    "constant",
    "plug-in F1",
    "logit of the plug-in F1",
    "mean probability of the chosen pairs",
    "fraction of chosen pairs above 0.9",
    "log length",
    "pairs per base",
    "fraction of chosen pairs above 0.98",
    "standard deviation of the chosen pairs' probabilities",
)
CALIBRATION_LENGTHS = (0, 7, len(FEATURE_NAMES))
"""No weights, those of a model from before format 4, and the current ones."""
_PLUG_IN_F1_INDEX = FEATURE_NAMES.index("plug-in F1")


def compute_confidence_index(potential: float, pair_count: int) -> float | None:
    """Return KnotFold's index, the log of minus the mean pair cost, or None unless that cost is negative."""
    return math.log(-potential / pair_count) if pair_count and potential < 0 else None


def compute_confidence_features(probabilities: PairProbabilities, pairs: Pairs) -> NDArray[np.float64]:
    """Return the values of ``FEATURE_NAMES`` for ``pairs``, a structure decoded from ``probabilities``."""
    return np.array(compute_features_from_values(probabilities, probabilities.get_values(pairs).tolist()))


def compute_features_from_values(probabilities: PairProbabilities, chosen_values: list[float]) -> list[float]:
    """Return the values of ``FEATURE_NAMES`` for a structure whose pairs have ``chosen_values``.

    The plug-in F1 is the F1 with each count replaced by its expectation under ``probabilities``.
    """
    pair_count, expected_true_positives = len(chosen_values), math.fsum(chosen_values)
    expected_pair_count = float(np.add.reduce(probabilities.values))
    plug_in_f1 = 2 * expected_true_positives / (pair_count + expected_pair_count) if pair_count else 0.0
    clipped_f1 = min(max(plug_in_f1, 0.01), 0.99)
    mean = expected_true_positives / max(pair_count, 1)
    return [
        1.0,
        plug_in_f1,
        math.log(clipped_f1 / (1 - clipped_f1)),
        mean,
        sum([value > 0.9 for value in chosen_values]) / max(pair_count, 1),
        math.log(probabilities.length),
        pair_count / probabilities.length,
        sum([value > 0.98 for value in chosen_values]) / max(pair_count, 1),
        math.dist(chosen_values, [mean] * pair_count) / math.sqrt(max(pair_count, 1)),
    ]


def compute_expected_f1(
    features: Sequence[float] | NDArray[np.float64], calibration: Sequence[float] = ()
) -> float:
    """Return the logistic regression of ``features`` with the weights ``calibration``.

    Features beyond the last weight are ignored. Without weights, the result is the plug-in F1.
    """
    if not len(calibration):
        return float(features[_PLUG_IN_F1_INDEX])
    return (1 + math.tanh(sum(map(mul, features, calibration)) / 2)) / 2

"""The refiner's input features: their column indices, and the kernels that compute them.

The column order is part of the model format. New features go at the end, and an older refiner reads a prefix.
"""

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from knotfold_tool.core.alphabet import A, C, G
from knotfold_tool.core.arrays import Codes, Floats
from knotfold_tool.energy import parameters

Features = NDArray[np.float32]

# Pair features. A probability p takes three columns: p, and the scaled logarithms of p and of 1 - p.
HAS_INNER_NEIGHBOR, HAS_OUTER_NEIGHBOR = 0, 1
MEAN_PROBABILITY, HIGHER_PROPOSAL, LOWER_PROPOSAL = 2, 5, 8
PAIR_TYPE = 11  # one-hot over the six canonical types
IS_NONCANONICAL, IS_A_G, LOG_SPAN, SHORT_SPAN = 17, 18, 19, 20
RUN_LENGTH, RUN_STACKING = 21, 23  # of the complementary run: inward, then outward
RUN_UNPAIRED, SHORTER_RUN_LENGTH, PSEUDOKNOT_SCORE = 25, 26, 27
LEARNED_PROBABILITY, TURNER_PROBABILITY, GUIDED_PROBABILITY = 28, 31, 34
PAIR_FEATURE_COUNT = 37

# Base features. The nucleotide's identity is left out, because with it the refiner memorizes families.
PAIRED, ENTROPY, PROPOSED_PAIRED, PROPOSAL_CERTAINTY, PROPOSAL_AGREEMENT, PROPOSED_UNPAIRED = range(6)
PAIRING_DIRECTION, NEAR_5_END, NEAR_3_END, LOG_LENGTH, FAMILY_PROBABILITY = range(6, 11)
REACTIVITY = 11  # value and presence flag, for SHAPE and then for DMS
LOCAL_MEAN, GLOBAL_MEAN = 15, 21  # of the first five features and of the G+C content
WEIGHT_SET_DIFFERENCE, GUIDED_PAIRED, IS_READ_WHOLE, IS_SPECIALIZED = range(27, 31)
PROBING_LOG_FACTOR, PROBING_AGREEMENT = 31, 32
BASE_FEATURE_COUNT = 33

MIN_CANDIDATE_SPAN = 3
"""The smallest ``j - i`` of a candidate. The request's pair rules are applied after the refiner."""
_MEAN_COUNT, _LOCAL_RADIUS, _MAX_RUN_LENGTH = 6, 20, 10


@register_jitable
def can_pair(codes: Codes, i: int, j: int) -> bool:
    """Whether (i, j) is a canonical pair within the sequence."""
    in_range = i >= 0 and j < len(codes) and j - i >= MIN_CANDIDATE_SPAN
    return in_range and parameters.PAIR_TYPE[codes[i], codes[j]] >= 0


@register_jitable
def get_stack_score(codes: Codes, stack_scores: Floats, i: int, j: int) -> float:
    """Return the log Boltzmann factor of pair (i, j) stacked on pair (i + 1, j - 1)."""
    outer, inner = parameters.PAIR_TYPE[codes[i], codes[j]], parameters.PAIR_TYPE[codes[j - 1], codes[i + 1]]
    return stack_scores[outer * 6 + inner]


@register_jitable
def set_probability(row: Features, column: int, probability: float) -> None:
    """Fill the three columns of one probability. Each logarithm runs from 0 to about 2."""
    row[column] = 2 * probability
    row[column + 1] = 0.25 * np.log1p(3000 * probability)
    row[column + 2] = 2 - 0.25 * np.log1p(3000 * max(0.0, 1 - probability))


@register_jitable
def set_sequence_features(
    row: Features, codes: Codes, stack_scores: Floats, unpaired: Floats, i: int, j: int
) -> None:
    """Fill the features of pair (i, j) that describe its type, its span and the helix that it could be in."""
    pair_type = parameters.PAIR_TYPE[codes[i], codes[j]]
    row[PAIR_TYPE + pair_type if pair_type >= 0 else IS_NONCANONICAL] = 1
    row[IS_A_G] = codes[i] + codes[j] == A + G and codes[i] != C
    row[LOG_SPAN] = np.log(j - i) - 3.5
    row[SHORT_SPAN] = np.exp((MIN_CANDIDATE_SPAN - j + i) / 2)
    unpaired_sum, pair_count = unpaired[i] + unpaired[j], 1
    for side in range(2):
        step = 1 - 2 * side
        a, b, stacking, run_length = i + step, j - step, 0.0, 0
        while run_length < _MAX_RUN_LENGTH and can_pair(codes, a, b):
            if run_length or pair_type >= 0:
                stacking += get_stack_score(codes, stack_scores, min(a, a - step), max(b, b + step))
            unpaired_sum += unpaired[a] + unpaired[b]
            a, b, run_length = a + step, b - step, run_length + 1
        row[RUN_LENGTH + side], row[RUN_STACKING + side] = np.log1p(run_length), stacking / 4
        pair_count += run_length
    row[RUN_UNPAIRED] = unpaired_sum / pair_count
    row[SHORTER_RUN_LENGTH] = min(row[RUN_LENGTH], row[RUN_LENGTH + 1])
    row[PSEUDOKNOT_SCORE] = (row[RUN_STACKING] + row[RUN_STACKING + 1]) * row[RUN_UNPAIRED] / 2


@register_jitable
def set_context_features(rows: Features, codes: Codes, reactivities: Floats, log_factors: Floats) -> None:
    """Fill each base's position, probing data and means, given the first five features of all bases."""
    length = len(codes)
    prefix_sums = np.zeros((length + 1, _MEAN_COUNT))
    covariance = variance = 0.0
    for i in range(length):
        row = rows[i]
        for k in range(_MEAN_COUNT - 1):
            prefix_sums[i + 1, k] = prefix_sums[i, k] + row[k]
        prefix_sums[i + 1, -1] = prefix_sums[i, -1] + (codes[i] == C or codes[i] == G)
        row[NEAR_5_END], row[NEAR_3_END] = np.exp(-i / 6), np.exp((i + 1 - length) / 6)
        row[LOG_LENGTH] = min(np.log(length) - 4.7, 2.7)
        for probe in range(2):
            if not np.isnan(reactivities[i, probe]):
                row[REACTIVITY + 2 * probe] = 3 * np.sqrt(reactivities[i, probe]) - 1.5
                row[REACTIVITY + 2 * probe + 1] = 1
        row[PROBING_LOG_FACTOR] = log_factors[i]
        covariance += log_factors[i] * (2 * row[GUIDED_PAIRED] - 1)
        variance += abs(log_factors[i])
    for i in range(length):
        start, stop = max(0, i - _LOCAL_RADIUS), min(length, i + _LOCAL_RADIUS + 1)
        for k in range(_MEAN_COUNT):
            rows[i, LOCAL_MEAN + k] = 2 * (prefix_sums[stop, k] - prefix_sums[start, k]) / (stop - start) - 1
            rows[i, GLOBAL_MEAN + k] = 2 * prefix_sums[length, k] / length - 1
        rows[i, PROBING_AGREEMENT] = 2 * covariance / (variance + 1)

"""Selection of the candidate pairs that the refiner scores."""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from knotfold_tool.core.arrays import Codes, Floats, Indices
from knotfold_tool.energy import parameters
from knotfold_tool.models.hybrid.features import MIN_CANDIDATE_SPAN, Features, can_pair, get_stack_score

Priorities = NDArray[np.uint16]
"""At ``[j, i]``: a pair's priority as a candidate."""

MAX_PRIORITY = 256
"""The priority of a pair that is always a candidate. Possible pseudoknot stems have lower ones."""
MIN_EXTENSION_PROBABILITY = 0.3
"""The stacked neighbors of a pair above this probability are candidates, whatever their bases."""


class CandidateLimits(NamedTuple):
    """A refiner needs the limits that it was trained with. Its time is proportional to the candidates.

    Attributes:
        min_probability: A pair above this in a partition function or a proposal is a candidate.
        pseudoknot_pairs_per_base: The number of further candidates, from possible pseudoknot stems.
    """

    min_probability: float = 0.02
    pseudoknot_pairs_per_base: float = 0.35


DEFAULT_LIMITS = CandidateLimits()


@register_jitable
def mark_candidate(
    priorities: Priorities, factor: Floats, partner: Indices, max_span: int, i: int, j: int, priority: int
) -> None:
    """Raise the priority of pair (i, j), unless the restraints forbid the pair."""
    if i < 0 or j >= len(factor) or j - i < MIN_CANDIDATE_SPAN or j - i > max_span:
        return
    if (
        factor[i] * factor[j] > 0
        and (partner[i] < 0 or partner[i] == j)
        and (partner[j] < 0 or partner[j] == i)
    ):
        priorities[j, i] = max(priorities[j, i], priority)


@register_jitable
def mark_pseudoknot_stems(
    priorities: Priorities,
    factor: Floats,
    partner: Indices,
    max_span: int,
    codes: Codes,
    stack_scores: Floats,
    unpaired: Floats,
    mean: Features,
    pairs_per_base: float,
) -> int:
    """Rank the helices of three or more pairs that the nested ensemble lacks, by stacking and accessibility.

    Returns the lowest priority that keeps their pairs within ``pairs_per_base``.
    """
    length = len(codes)
    opening_score = np.empty(length)
    # Five bits per position, for three positions: `base_masks` marks the nucleotide there, and
    # `mismatch_masks` the nucleotides that cannot pair with it. Complementary triplets share no bit.
    base_masks, mismatch_masks = np.zeros(length, np.int64), np.zeros(length, np.int64)
    for i in range(length):
        opening_score[i] = np.log(0.3 + 0.7 * unpaired[i])
        for k in range(3 if i < length - 2 else 0):
            base_masks[i] |= (1 << codes[i + k]) << 5 * k
            for code in range(5):
                mismatch_masks[i + 2] |= int(parameters.PAIR_TYPE[code, codes[i + 2 - k]] < 0) << code + 5 * k
    pair_counts = np.zeros(MAX_PRIORITY, np.int64)
    for j in range(MIN_CANDIDATE_SPAN + 4, length):
        for i in range(max(0, j - max_span), j - MIN_CANDIDATE_SPAN - 3):
            if base_masks[i] & mismatch_masks[j] or can_pair(codes, i - 1, j + 1):
                continue
            score, start, k = opening_score[i] + opening_score[j], 0, 1
            best_score, best_start, best_size = 0.0, 0, 0
            while can_pair(codes, i + k, j - k):
                score += get_stack_score(codes, stack_scores, i + k - 1, j - k + 1)
                if score < 0:
                    score, start = 0.0, k
                score += opening_score[i + k] + opening_score[j - k]
                if score > best_score and k - start >= 2:
                    best_score, best_start, best_size = score, start, k - start + 1
                k += 1
            if best_size and mean[j - best_start - 1, i + best_start + 1] < 0.1:
                priority = min(max(int(16 * (best_score + 4 - 0.6 * np.log(j - i))), 0), MAX_PRIORITY - 1)
                pair_counts[priority] += best_size
                for k in range(best_start, best_start + best_size):
                    mark_candidate(priorities, factor, partner, max_span, i + k, j - k, priority)
    min_priority, total = MAX_PRIORITY, 0
    while min_priority > 1 and total + pair_counts[min_priority - 1] <= pairs_per_base * length + 10:
        min_priority -= 1
        total += pair_counts[min_priority]
    return min_priority

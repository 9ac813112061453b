"""Pairwise alignment of samples, by sequence and structure."""

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.runtime.jit import kernel
from knotfold_tool.training.data.samples import Sample, list_partners


def align_samples(sample: Sample, other: Sample) -> NDArray[np.int64]:
    """Return the index in ``other`` of each base of ``sample``, or -1."""
    partner_lists = list_partners(sample), list_partners(other)
    sides = [np.sign(partners - np.arange(len(partners))) * (partners >= 0) for partners in partner_lists]
    return _align_sequences(sample.codes, sides[0], other.codes, sides[1])


def mask_shared_pairs(sample: Sample, other: Sample, aligned: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Return True at each base of ``sample`` whose pair ``aligned`` maps to a pair of ``other``."""
    own = list_partners(sample)
    return (own >= 0) & (aligned >= 0) & (aligned[own] >= 0) & (list_partners(other)[aligned] == aligned[own])


@kernel
def _align_sequences(
    a: NDArray[np.uint8], a_side: NDArray[np.int64], b: NDArray[np.uint8], b_side: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Needleman-Wunsch on bases and brackets. A side is 1 where a pair opens, and -1 where it closes."""
    gap = 3
    score = np.zeros((len(a) + 1, len(b) + 1), dtype=np.int32)
    for i in range(len(a)):
        for j in range(len(b)):
            match = (2 if a[i] == b[j] else -1) + (1 + abs(a_side[i]) if a_side[i] == b_side[j] else -3)
            score[i + 1, j + 1] = max(score[i, j] + match, max(score[i, j + 1], score[i + 1, j]) - gap)
    aligned = np.full(len(a), -1)
    i, j = len(a), len(b)
    while i and j:
        if score[i, j] == score[i - 1, j] - gap:
            i -= 1
        elif score[i, j] == score[i, j - 1] - gap:
            j -= 1
        else:
            i, j = i - 1, j - 1
            aligned[i] = j
    return aligned

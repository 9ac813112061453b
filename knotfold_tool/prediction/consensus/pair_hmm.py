"""Posterior match probabilities of two sequences under a pair hidden Markov model with affine gaps."""

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from knotfold_tool.prediction.consensus.sparse import Floats
from knotfold_tool.runtime.jit import kernel

GAP_OPEN = 0.025
GAP_EXTEND = 0.75
TERMINAL_GAP = 0.05
"""The weight of an unaligned prefix or suffix of any length, so that fragments align locally."""

_FLOOR = 1e-200
"""Added to scaled values that would otherwise decay to subnormal numbers, whose arithmetic is slow."""

Doubles = NDArray[np.float64]


def compute_match_probabilities(odds: Floats) -> float:
    """Overwrite ``odds[k, i]``, the emission odds of matching k with i, with the posterior probability.

    An alignment is a chain of matches. Between two matches, each sequence may have one gap.

    Returns:
        The log of the total weight of all alignments.
    """
    row_count, column_count = odds.shape
    terminal = np.full(column_count, TERMINAL_GAP)
    terminal[0] = 1.0
    buffers = np.zeros((4, column_count))
    return _run_forward_backward(
        odds, np.empty(odds.shape), buffers, terminal, terminal[::-1].copy(), np.ones(row_count + 1)
    )


@kernel
def _run_forward_backward(
    odds: Floats, forward: Doubles, buffers: Doubles, starting: Doubles, ending: Doubles, scales: Doubles
) -> float:
    """Row k of the forward table is multiplied by the product of ``scales[: k + 1]``."""
    row_count = len(odds)
    start, total, log_scale = 1.0, 0.0, 0.0
    for k in range(row_count):
        start = start * scales[k] * (TERMINAL_GAP if k == 1 else 1.0) + _FLOOR
        log_scale -= np.log(scales[k])
        row_sum = _fill_forward_row(odds[k], forward[k], buffers[0], buffers[1], starting, start, scales[k])
        row_total = TERMINAL_GAP * row_sum + (1 - TERMINAL_GAP) * forward[k, -1]
        total = total * scales[k] + row_total * (1.0 if k == row_count - 1 else TERMINAL_GAP)
        if k < row_count - 1:
            scales[k + 1] = 1 / (row_sum + total + start)
    end = 1 / total
    for k in range(row_count - 1, -1, -1):
        end = end * scales[k + 1] * (TERMINAL_GAP if k == row_count - 2 else 1.0) + _FLOOR
        _fill_posterior_row(odds[k], forward[k], buffers[2], buffers[3], ending, end, scales[k + 1])
    return log_scale + np.log(total)


@register_jitable(fastmath=True)
def _fill_forward_row(
    odds: Floats,
    forward: Doubles,
    entering: Doubles,
    row_gaps: Doubles,
    starting: Doubles,
    start: float,
    scale: float,
) -> float:
    """Return the row's sum. ``entering[i]`` sums the prefixes that a match in column i extends."""
    row_sum = column_gap = diagonal = 0.0
    for i in range(len(odds)):
        value = odds[i] * (entering[i] * scale + start * starting[i])
        row_gap = row_gaps[i] * scale
        forward[i], entering[i] = value, diagonal
        row_gaps[i] = GAP_OPEN * value + GAP_EXTEND * row_gap
        diagonal = value + row_gap + column_gap
        column_gap = GAP_EXTEND * column_gap + GAP_OPEN * (value + row_gap)
        row_sum += value
    return row_sum


@register_jitable(fastmath=True)
def _fill_posterior_row(
    odds: Floats,
    forward: Doubles,
    leaving: Doubles,
    row_gaps: Doubles,
    ending: Doubles,
    end: float,
    scale: float,
) -> None:
    """``leaving[i]`` is the weight of the suffixes that start with a match in column i of the next row."""
    column_gap = diagonal = 0.0
    for step in range(len(odds)):
        i = np.uint64(len(odds) - 1 - step)
        following, row_gap = (diagonal + column_gap) * scale, row_gaps[i] * scale
        value = following + GAP_OPEN * row_gap + end * ending[i]
        row_gaps[i] = following + GAP_EXTEND * row_gap
        column_gap = GAP_EXTEND * column_gap + GAP_OPEN * diagonal
        diagonal = leaving[i]
        leaving[i] = value * odds[i]
        odds[i] = value * forward[i]

"""TransUFold's post-processing (Wang et al. 2023): gradient steps with one multiplier per base."""

import math

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from knotfold_tool.core.arrays import Floats
from knotfold_tool.core.pairs import Mask, Pairs
from knotfold_tool.runtime.jit import kernel

_ITERATION_COUNT = 100
_STEP_SIZE, _MULTIPLIER_STEP_SIZE, _STEP_DECAY = 0.01, 0.1, 0.99
_SPARSITY_WEIGHT = 1.6
_GATE_THRESHOLD = 1.5
_MAX_SCORE = 50.0
"""Far above any logit. With much higher scores the fixed steps would diverge."""

ZERO_COST_SCORE = 2.5
"""The lowest score with which a pair without competitors ends above one half, given the constants above.

A pair's score is this value minus its cost. λ then sets the same threshold as in the other decoders,
whatever weight true pairs had in the model's training loss.
"""


def solve(pairs: Pairs, costs: Floats, capacity: NDArray[np.int64]) -> Mask:
    """Return the mask of the pairs whose relaxed value ends above one half.

    Of two such pairs that share a base, the one with the higher value is kept. The arguments are those of
    ``flow.solve``. Only the length of ``capacity`` is used.
    """
    values = compute_relaxed_values(pairs, np.minimum(ZERO_COST_SCORE - costs, _MAX_SCORE), len(capacity))
    is_chosen = values > 0.5
    is_shared = np.bincount(pairs[is_chosen].ravel(), minlength=len(capacity)) > 1
    conflicting_rows = np.flatnonzero(is_chosen & is_shared[pairs].any(axis=1))
    paired_bases: set[int] = set()
    for row in conflicting_rows[np.argsort(-values[conflicting_rows], kind="stable")]:
        bases = pairs[row].tolist()
        is_chosen[row] = paired_bases.isdisjoint(bases)
        if is_chosen[row]:
            paired_bases.update(bases)
    return is_chosen


@kernel
def compute_relaxed_values(pairs: Pairs, scores: Floats, length: int) -> Floats:
    """Return the paper's T(Â) for each pair. Â stays symmetric, so ``roots`` holds one entry per pair."""
    gated_scores, roots = np.empty(len(pairs)), np.empty(len(pairs))
    for row, score in enumerate(scores):
        gated = gated_scores[row] = score * _compute_soft_step(score - _GATE_THRESHOLD)
        roots[row] = _compute_soft_step(gated / 2) * _compute_soft_step(gated - _GATE_THRESHOLD)
    excess, multipliers, penalties = np.empty(length), np.empty(length), np.empty(length)
    _fill_excess(pairs, roots, excess)
    for base in range(length):
        multipliers[base] = max(excess[base], 0.0)
    step_size, multiplier_step_size = _STEP_SIZE, _MULTIPLIER_STEP_SIZE
    for _ in range(_ITERATION_COUNT):
        for base in range(length):
            penalties[base] = multipliers[base] and multipliers[base] * _compute_soft_step(excess[base])
        for row in range(len(pairs)):
            gradient = roots[row] * (penalties[pairs[row, 0]] + penalties[pairs[row, 1]] - gated_scores[row])
            shrinkage = _SPARSITY_WEIGHT * step_size * _STEP_DECAY
            roots[row] = max(roots[row] - step_size * gradient - shrinkage, 0.0)
        _fill_excess(pairs, roots, excess)
        for base in range(length):
            multipliers[base] += multiplier_step_size * max(excess[base], 0.0)
        step_size *= _STEP_DECAY
        multiplier_step_size *= _STEP_DECAY
    for row in range(len(pairs)):
        roots[row] *= roots[row]
    return roots


@register_jitable
def _compute_soft_step(x: float) -> float:
    return 1 / (1 + math.exp(-2 * x))


@register_jitable
def _fill_excess(pairs: Pairs, roots: Floats, excess: Floats) -> None:
    """Set ``excess`` to each base's sum of relaxed values, minus 1."""
    for base in range(len(excess)):
        excess[base] = -1.0
    for row in range(len(pairs)):
        excess[pairs[row, 0]] += roots[row] * roots[row]
        excess[pairs[row, 1]] += roots[row] * roots[row]

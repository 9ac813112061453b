"""The helix weights of the maximum-entropy distribution that has given helix probabilities."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from knotfold_tool.core.arrays import Floats
from knotfold_tool.prediction.distribution.helices import Helices
from knotfold_tool.prediction.distribution.nested import HelixIndex, run_inside_pass, run_outside_pass

TOLERANCE = 0.003
"""The fit ends when the gradient's absolute values sum to less than this at every base."""
MAX_EVALUATIONS = 100

_FREE_LOG_WEIGHT_RANGE, _PENALTY = 4.0, 0.03
"""A log weight that exceeds its initial value by more than the range pays a quadratic penalty. If no nested
ensemble has the target probabilities, the weights thus stay finite and some helices stay below target."""
_MIN_UNPAIRED = 1e-3
_HISTORY_SIZE = 10
_INITIAL_STEP = _BACKTRACKING_FACTOR = 0.3
_SUFFICIENT_DECREASE = 1e-4


def fit_log_weights(helices: Helices, index: HelixIndex, length: int) -> tuple[Floats, Floats]:
    """Return each helix's log weight and its resulting probability, by L-BFGS on the convex dual problem."""
    targets = helices.probabilities
    initial = _estimate_log_weights(helices, length)
    inverse_variances = 1 / (targets * (1.01 - targets))

    def evaluate_dual(log_weights: Floats) -> tuple[float, Floats, Floats]:
        inside = run_inside_pass(index, log_weights)
        probabilities = run_outside_pass(index, inside)[0]
        excess = np.maximum(log_weights - initial - _FREE_LOG_WEIGHT_RANGE, 0)
        value = inside.log_suffixes[0] + (targets * (_PENALTY / 2 * excess**2 - log_weights)).sum()
        return value, probabilities - targets * (1 - _PENALTY * excess), probabilities

    log_weights, step_size = initial, 1.0
    value, gradient, probabilities = evaluate_dual(log_weights)
    history: deque[tuple[Floats, Floats]] = deque(maxlen=_HISTORY_SIZE)
    for _ in range(MAX_EVALUATIONS):
        if step_size == 1.0:
            if helices.sum_by_base(np.abs(gradient), length).max() < TOLERANCE:
                break
            direction = -_apply_inverse_hessian(gradient, history, inverse_variances)
        step = step_size * direction
        trial = evaluate_dual(log_weights + step)
        if not trial[0] <= value + _SUFFICIENT_DECREASE * _dot(gradient, step):
            step_size *= _BACKTRACKING_FACTOR
            continue
        if _dot(step, change := trial[1] - gradient) > 1e-14:
            history.append((step, change))
        log_weights, step_size = log_weights + step, 1.0
        value, gradient, probabilities = trial
    return log_weights, probabilities


def _estimate_log_weights(helices: Helices, length: int) -> Floats:
    """Return the weights that would be exact if helices competed only for the bases of one of their arms.

    Arms are intervals, for which the maximum-entropy weights have a closed form: the probability, divided by
    that of each base being unpaired, and multiplied by that of each backbone link being in no arm.
    """
    targets = helices.probabilities
    unpaired = np.maximum(1 - helices.sum_by_base(targets, length), 0) + _MIN_UNPAIRED
    first_bases = np.array((helices.starts, helices.ends + 1 - helices.sizes))
    last_bases = first_bases + helices.sizes - 1
    ending = np.bincount(last_bases.ravel(), np.tile(targets, 2), length)
    log_sums = np.append(0.0, np.cumsum(np.log1p(ending / unpaired)))
    log_factors = log_sums[last_bases] - log_sums[first_bases] - np.log(unpaired[last_bases])
    return np.log(targets) + log_factors.max(axis=0)


def _apply_inverse_hessian(
    gradient: Floats, history: Sequence[tuple[Floats, Floats]], diagonal: Floats
) -> Floats:
    """Run L-BFGS's two-loop recursion on the (step, gradient change) tuples of `history`."""
    if not history:
        return _INITIAL_STEP * diagonal * gradient
    result, terms = gradient.copy(), []
    for step, change in reversed(history):
        curvature = _dot(step, change)
        terms.append((step, change, curvature, _dot(step, result) / curvature))
        result -= terms[-1][3] * change
    _, last_change, last_curvature, _ = terms[0]
    result *= diagonal * (last_curvature / _dot(last_change, diagonal * last_change))
    for step, change, curvature, coefficient in reversed(terms):
        result += (coefficient - _dot(change, result) / curvature) * step
    return result


def _dot(first: Floats, second: Floats) -> float:
    """Unlike BLAS, this starts no threads, so the result does not depend on the number of cores."""
    return float(np.einsum("i,i", first, second))

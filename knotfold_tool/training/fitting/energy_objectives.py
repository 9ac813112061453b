"""The objectives of the nearest-neighbor weights. Each function returns the gradient for one RNA."""

from collections.abc import Callable

import numpy as np

from knotfold_tool.core.arrays import Codes, Floats
from knotfold_tool.energy import parameters
from knotfold_tool.energy.partition import compute_expectation
from knotfold_tool.energy.restraints import Restraints
from knotfold_tool.models.hybrid.features import Features
from knotfold_tool.models.hybrid.probing import normalize_profile
from knotfold_tool.training.data.corpus import Profile
from knotfold_tool.training.data.samples import Sample

LABEL_FACTOR = np.exp(4.0)
"""The Boltzmann factor of each base of a labelled pair, which makes those pairs form where they can."""
EVEN_ODDS = 0.55
"""In the smooth F1, a pair with these odds counts as half chosen."""
SCORE_SCALE = 20
"""Brings the gradients of F1 and of the correlation to about the scale of the likelihood's."""


def compute_likelihood_gradient(sample: Sample, weights: Floats, unlabelled_factor: float) -> Floats:
    """Of the labels' log-likelihood. Other bases may pair too, at ``unlabelled_factor`` each."""
    free = Restraints.none(len(sample.codes))
    labels = free._replace(factor=free.factor * unlabelled_factor, partner=free.partner.copy())
    labels.factor[sample.pairs] = LABEL_FACTOR
    labels.partner[sample.pairs] = sample.pairs[:, ::-1]

    def compute_likelihood(weights: Floats) -> tuple[float, Floats]:
        observed, expected = (compute_expectation(sample.codes, np.exp(weights), r) for r in (labels, free))
        return observed.log_z - expected.log_z, observed.counts - expected.counts

    value, gradient = compute_likelihood(weights)
    # The outside pass does not count the per-base terms, so each sample differentiates one numerically.
    term = parameters.PER_BASE_TERMS[len(sample.codes) % len(parameters.PER_BASE_TERMS)]
    perturbed = weights.copy()
    perturbed[term] += 1e-4
    gradient[term] = (compute_likelihood(perturbed)[0] - value) / 1e-4
    return gradient


def compute_smooth_f1(sample: Sample, matrix: Features) -> tuple[float, Floats]:
    """Return the F1 of the canonical pairs with a soft threshold, and its gradient by the probabilities."""
    probabilities = matrix.astype(np.float64)
    i, j = sample.canonical_pairs.T
    paired, unpaired = probabilities**2, (EVEN_ODDS * (1 - probabilities)) ** 2
    chosen = paired / (paired + unpaired)
    slope = 2 * EVEN_ODDS**2 * probabilities * (1 - probabilities) / (paired + unpaired) ** 2
    total = chosen.sum() + len(i) + 1e-9
    f1 = 2 * chosen[j, i].sum() / total
    gradient = -f1 * slope
    gradient[j, i] += 2 * slope[j, i]
    return f1, gradient / total


def compute_correlation(profile: Profile, matrix: Features) -> tuple[float, Floats]:
    """Return Pearson's r of reactivity with being unpaired, and its gradient by the pair probabilities."""
    reactivity = normalize_profile(profile.reactivity)
    is_measured = np.isfinite(reactivity)
    unpaired = 1 - matrix.sum(0, np.float64) - matrix.sum(1, np.float64)
    x, y = (
        np.where(is_measured, values - values[is_measured].mean(), 0) for values in (unpaired, reactivity)
    )
    x_square = x @ x + 0.02 * is_measured.sum()  # keeps the gradient finite for a constant probability
    norm = np.sqrt(x_square * (y @ y + 1e-9))
    correlation = x @ y / norm
    by_unpaired = y / norm - correlation * x / x_square
    return correlation, -np.add.outer(by_unpaired, by_unpaired)


def compute_score_gradient(
    codes: Codes, weights: Floats, compute_score: Callable[[Features], tuple[float, Floats]]
) -> Floats:
    """Of ``SCORE_SCALE`` times a score of the pair probabilities.

    A pair's probability depends on a weight as that weight's expected count does on a bonus for the pair. So
    one more pass, with a small bonus in proportion to the score's gradient, gives the whole gradient.
    """
    factors, free = np.exp(weights), Restraints.none(len(codes))
    plain = compute_expectation(codes, factors, free)
    by_pair = compute_score(plain.probabilities)[1]
    step = 0.02 / (np.abs(by_pair).max() + 1e-9)
    perturbed = compute_expectation(codes, factors, free, 1 + step * by_pair)
    return SCORE_SCALE * (perturbed.counts - plain.counts) / step

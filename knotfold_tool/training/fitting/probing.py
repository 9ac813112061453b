"""The fit of how reactivity depends on pairing, for the partition functions' pseudo-energies."""

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.models.hybrid.probing import DEFAULT_WEIGHTS, normalize_profile
from knotfold_tool.training.data.profile_simulation import UNCERTAIN, UNPAIRED, FoldedProfile
from knotfold_tool.training.fitting.logistic import fit_logistic_regression

TEMPERING = 0.25
"""Multiplies the log-likelihood ratios. Neighboring values are not independent, and full-strength terms force
nested pairs on the bases that a pseudoknot or a tertiary contact protects."""
MIN_BASE_COUNT = 200


def fit_probing_weights(folded: list[FoldedProfile]) -> NDArray[np.float64]:
    """Return the intercept and slope of each probe and nucleotide; see ``hybrid.probing``."""
    weights = DEFAULT_WEIGHTS.copy()
    for probe_index, probe in enumerate(("shape", "dms")):
        tables = [
            np.column_stack([profile.codes, states, normalize_profile(profile.reactivity)])
            for profile, states in folded
            if profile.probe == probe
        ]
        codes, states, values = np.concatenate([np.empty((0, 3)), *tables]).T
        for code in range(4):
            mask = (codes == code) & (states != UNCERTAIN) & np.isfinite(values)
            is_paired = states[mask] != UNPAIRED
            if min(is_paired.sum(), (~is_paired).sum()) >= MIN_BASE_COUNT:
                features = np.column_stack([np.ones(mask.sum()), -np.log2(1 + values[mask])])
                # With balanced classes the log-odds are the log-likelihood ratio.
                balance = np.where(is_paired, 1 / is_paired.mean(), 1 / (1 - is_paired.mean()))
                weights[probe_index, code] = TEMPERING * fit_logistic_regression(features, is_paired, balance)
    return weights

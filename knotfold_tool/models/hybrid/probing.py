"""Reactivities as inputs of the partition functions and the refiner."""

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.alphabet import A, C
from knotfold_tool.core.arrays import Floats
from knotfold_tool.core.evidence import Evidence, is_usable_profile

WEIGHT_SHAPE = (2, 5, 2)
"""Of a model's probing weights: probe (SHAPE, DMS), nucleotide code, and intercept and slope."""
DEFAULT_WEIGHTS = np.broadcast_to(np.array([[0.3, 1.3], [0.2, 0.6]])[:, None], WEIGHT_SHAPE)
"""For a model that was trained without real profiles."""


def mask_probed_bases(codes: NDArray[np.uint8], probe: str) -> NDArray[np.bool_]:
    """Return the bases that ``probe`` reports on: all for "shape", A and C for "dms"."""
    return (codes == A) | (codes == C) | (probe != "dms")


def normalize_profile(values: Floats) -> Floats:
    """Scale to 0–1, where 1 is the 90th percentile. A profile that has no such scale becomes all NaN."""
    measured = values[np.isfinite(values)]
    if not is_usable_profile(measured):
        return np.full(len(values), np.nan)
    return (values / (max(np.quantile(measured, 0.9), 0) or measured.max())).clip(0, 1)


def normalize_reactivities(codes: NDArray[np.uint8], evidence: Evidence) -> Floats:
    """Return normalized SHAPE and DMS values, shape (length, 2), NaN where missing."""
    table = np.full((len(codes), 2), np.nan)
    if evidence.shape is not None:
        table[:, 0] = normalize_profile(evidence.shape)
    if evidence.dms is not None:
        table[:, 1] = normalize_profile(np.where(mask_probed_bases(codes, "dms"), evidence.dms, np.nan))
    return table


def compute_log_factors(codes: NDArray[np.uint8], reactivities: Floats, weights: Floats) -> Floats:
    """Return each base's log Boltzmann factor for being paired: intercept - slope × log2(1 + reactivity).

    That is the form of the pseudo-energy of Deigan et al. (2009), with weights for each nucleotide.
    """
    intercept, slope = weights[:, codes].T
    return np.nansum(intercept - slope * np.log2(1 + reactivities), axis=1)

"""Simulated reactivity profiles for known structures, with the signal and noise of measured profiles."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from knotfold_tool.core.arrays import Floats
from knotfold_tool.core.evidence import Evidence
from knotfold_tool.models.hybrid.probing import DEFAULT_WEIGHTS, mask_probed_bases
from knotfold_tool.models.hybrid.thermodynamics import compute_thermodynamics
from knotfold_tool.training.data.corpus import Profile
from knotfold_tool.training.data.samples import Sample, list_partners

UNCERTAIN, UNPAIRED, HELIX_END, STACKED = range(-1, 3)
MAX_PROFILE_LENGTH, MAX_PROFILE_COUNT = 300, 4000
MAX_PERTURBED_SHARE = 0.45
MEASURED_SHARE = 0.75
"""The share of simulated profiles that is resampled from measured ones. The rest is parametric."""


class FoldedProfile(NamedTuple):
    """A measured profile, with each base's model-labelled state. Missing values are ``UNCERTAIN``."""

    profile: Profile
    states: NDArray[np.int64]


def fold_profiles(profiles: list[Profile], factors: Floats) -> list[FoldedProfile]:
    """Label the bases of a subset of ``profiles`` whose state the partition functions are confident of."""
    short = [profile for profile in profiles if len(profile.codes) <= MAX_PROFILE_LENGTH]
    folded = []
    for profile in short[:: len(short) // MAX_PROFILE_COUNT + 1]:
        sample = Sample.create_background(profile.codes)
        matrix = compute_thermodynamics(sample.build_request(), factors, DEFAULT_WEIGHTS, False).mean
        states, paired = (
            _assign_states(sample._replace(pairs=np.argwhere(matrix.T > 0.8))),
            matrix.sum(0) + matrix.sum(1),
        )
        is_missing = ~np.isfinite(profile.reactivity)
        states[is_missing | ((states == UNPAIRED) & (paired > 0.2))] = UNCERTAIN
        if np.count_nonzero(profile.reactivity[~is_missing] > 0) >= 10:
            folded.append(FoldedProfile(profile, states))
    return folded


class ProfileSimulator:
    """Transfers measured profiles to other RNAs.

    A measured value is replaced by its quantile among all values of that probe, nucleotide and state. The
    quantiles of one profile are dealt, in order, to the bases of the same state in the target. That keeps the
    profile's quality and the correlation between neighbors, such as a whole helix that is open in solution.
    """

    def __init__(self, folded: list[FoldedProfile]) -> None:
        pooled = defaultdict(list)
        scaled = [profile.reactivity / np.nanmean(np.abs(profile.reactivity)) for profile, _ in folded]
        for (profile, states), values in zip(folded, scaled, strict=True):
            for code, state, value in zip(profile.codes.tolist(), states.tolist(), values, strict=True):
                pooled[profile.probe, code, state].append(value)
        self._sorted_values = {key: np.sort(values) for key, values in pooled.items() if key[2] != UNCERTAIN}
        self._quantiles: dict[str, list[list[Floats]]] = {"shape": [], "dms": []}
        for (profile, states), values in zip(folded, scaled, strict=True):
            quantiles = np.full(len(values), 0.5)
            for (probe, code, state), table in self._sorted_values.items():
                if probe == profile.probe:
                    mask = (profile.codes == code) & (states == state)
                    quantiles[mask] = table.searchsorted(values[mask]) / len(table)
            by_state = [quantiles[states == state] for state in (UNPAIRED, HELIX_END, STACKED)]
            if min(map(len, by_state)) >= 2:
                self._quantiles[profile.probe].append(by_state)

    def simulate(self, sample: Sample, probe: str, rng: Generator) -> Evidence:
        """Return a profile of ``probe`` ("shape" or "dms") for the sample's canonical pairs."""
        states = _assign_states(sample._replace(pairs=sample.canonical_pairs))
        states = _perturb_states(sample, states, rng)
        if self._quantiles[probe] and rng.random() < MEASURED_SHARE:
            values = self._resample(sample.codes, states, probe, rng)
        else:
            values = _draw_parametric(sample, states, probe, rng)
        values[(rng.random(len(values)) < 0.3 * rng.random() ** 3) | ~sample.labelled] = np.nan
        values[: rng.integers(0, 8)] = values[len(values) - rng.integers(0, 8) :] = np.nan
        return Evidence(dms=values) if probe == "dms" else Evidence(shape=values)

    def _resample(
        self, codes: NDArray[np.uint8], states: NDArray[np.int64], probe: str, rng: Generator
    ) -> Floats:
        library = self._quantiles[probe]
        donors = [library[index] for index in rng.integers(len(library), size=len(codes) // 150 + 1)]
        values = np.full(len(codes), np.nan)
        for state in (UNPAIRED, HELIX_END, STACKED):
            indices = np.flatnonzero((states == state) & mask_probed_bases(codes, probe))
            source = np.concatenate([donor[state] for donor in donors])
            quantiles = np.resize(np.roll(source, rng.integers(len(source))), len(indices))
            for code in range(4):
                if (table := self._sorted_values.get((probe, code, state))) is not None:
                    mask = codes[indices] == code
                    values[indices[mask]] = table[(quantiles[mask] * len(table)).astype(int)]
        return values


def _assign_states(sample: Sample) -> NDArray[np.int64]:
    partners = list_partners(sample)
    is_stacked = (np.roll(partners, 1) == partners + 1) & (np.roll(partners, -1) == partners - 1)
    return np.where(partners < 0, UNPAIRED, np.where(is_stacked, STACKED, HELIX_END))


def _perturb_states(sample: Sample, states: NDArray[np.int64], rng: Generator) -> NDArray[np.int64]:
    """Open some helices and protect some loops, as solution conditions and tertiary contacts do.

    The bases that the partition functions are confident of show too little of either.
    """
    length, (open_share, protected_share) = len(states), MAX_PERTURBED_SHARE * rng.random(2) ** 2
    is_open = (rng.random(2 * length) < open_share)[np.arange(length) + list_partners(sample)]  # by i + j
    is_protected = (rng.random(length + 1) < protected_share)[np.cumsum(states != UNPAIRED)]  # by loop strand
    return np.where(
        states == UNPAIRED, np.where(is_protected, HELIX_END, UNPAIRED), np.where(is_open, UNPAIRED, states)
    )


def _draw_parametric(sample: Sample, states: NDArray[np.int64], probe: str, rng: Generator) -> Floats:
    """Draw gamma-distributed values: low in helices, higher at their ends, and widely spread in loops."""
    length, is_dms = len(states), probe == "dms"
    noise = rng.uniform(0.1, 0.4) if is_dms else rng.uniform(0.05, 0.22)
    mean = np.array([0.7, 1.8 * noise, noise])[states]
    # Neighbors in a loop are protected or exposed together.
    mean *= np.exp(0.3 * np.convolve(rng.normal(size=length + 2), np.ones(3), "valid") / np.sqrt(3))
    nucleotide_bias = np.array([1.2, 0.8, 0.12, 0.12, 0.5] if is_dms else [1.35, 0.5, 0.85, 0.95, 1.0])
    mean *= nucleotide_bias[sample.codes] ** rng.uniform(0.6, 1.3)
    shape = np.where(states == UNPAIRED, 1.1, 0.6)
    return rng.gamma(shape, mean / shape) + rng.normal(0, 0.3 * noise, length)

"""Well-determined regions: low reactivity and low entropy in windowed medians (Siegfried et al. 2014)."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.structure import Structure

WINDOW_LENGTH = 55
"""The default length of the centered median window, in nucleotides."""
MIN_REGION_LENGTH = 40
MAX_GAP_LENGTH = 9
"""Regions that are separated by at most this many nucleotides are merged."""
LOW_ENTROPY = 0.25
"""An entropy in bits that counts as low even if the median of the whole RNA is lower."""
MIN_EXTENSION_PROBABILITY = 0.8
MAX_EXTENSION_SPAN = 300
"""A region is extended over the pairs that leave it if they are this probable and at most this long."""

_WINDOWS_PER_CHUNK = 1 << 14


@dataclass(frozen=True)
class Region:
    """A well-determined region.

    Attributes:
        label: ``R1``, ``R2`` and so on, from the 5′ end.
        start: The zero-based index of the first nucleotide.
        stop: The index after the last nucleotide.
        median_entropy: The median positional entropy in the region, in bits.
        median_reactivity: The median reactivity in the region, or NaN without data.
    """

    label: str
    start: int
    stop: int
    median_entropy: float
    median_reactivity: float


def find_regions(
    structure: Structure,
    entropy: ArrayLike | None = None,
    reactivity: ArrayLike | None = None,
    window: int = WINDOW_LENGTH,
) -> list[Region]:
    """Find the regions that have one well-determined structure.

    A position qualifies if its windowed medians of entropy and reactivity do not exceed the medians of the
    whole RNA. In a window without reactivities, most nucleotides must be paired instead. Runs of
    ``MIN_REGION_LENGTH`` such positions are extended to complete their helices, and then merged.

    Args:
        structure: The predicted structure.
        entropy: The positional entropy in bits, shape (length,). Defaults to that of a ``Prediction``.
        reactivity: Reactivities on any scale, shape (length,), NaN where missing. Defaults to the SHAPE, or
            else the DMS, data that a ``Prediction`` was folded with.
        window: The length of the median window.

    Returns:
        Disjoint regions, from 5′ to 3′.
    """
    length = len(structure.sequence)
    entropy = getattr(structure, "entropy", None) if entropy is None else entropy
    if entropy is None:
        raise InputError("`entropy` is required for a structure that is not a Prediction")
    entropies = np.asarray(entropy, dtype=np.float64)
    reactivities = _get_reactivities(structure) if reactivity is None else np.asarray(reactivity, np.float64)
    for name, values in (("entropy", entropies), ("reactivity", reactivities)):
        if values.shape != (length,):
            raise InputError(f"`{name}` has shape {values.shape}, expected ({length},)")

    is_paired = np.bincount(structure.pairs.ravel(), minlength=length) > 0
    windowed_reactivities = compute_windowed_median(reactivities, window)
    is_structured = np.where(
        np.isnan(windowed_reactivities),
        compute_windowed_median(is_paired, window) >= 0.5,
        windowed_reactivities <= _compute_median(reactivities),
    )
    is_determined = compute_windowed_median(entropies, window) <= max(_compute_median(entropies), LOW_ENTROPY)
    runs = np.flatnonzero(np.diff(is_structured & is_determined, prepend=False, append=False)).reshape(-1, 2)
    runs = runs[runs[:, 1] - runs[:, 0] >= MIN_REGION_LENGTH]
    return [
        Region(
            f"R{number}",
            start,
            stop,
            _compute_median(entropies[start:stop]),
            _compute_median(reactivities[start:stop]),
        )
        for number, (start, stop) in enumerate(_merge_intervals(_extend_runs(runs, structure)), 1)
    ]


def compute_windowed_median(values: ArrayLike, window: int = WINDOW_LENGTH) -> NDArray[np.float64]:
    """Return the median of the ``window`` values centered on each index, ignoring NaN.

    Windows are truncated at both ends. The result has shape (length,), with NaN where a window has no value.

    >>> compute_windowed_median([1, 5, np.nan, 2], window=3).tolist()
    [3.0, 3.0, 3.5, 2.0]
    """
    if window < 1:
        raise InputError(f"`window` must be at least 1, not {window}")
    padding = window // 2, (window - 1) // 2
    windows = sliding_window_view(np.pad(np.asarray(values, float), padding, constant_values=np.nan), window)
    medians = np.empty(len(windows))
    for start in range(0, len(windows), _WINDOWS_PER_CHUNK):
        chunk = np.sort(windows[start : start + _WINDOWS_PER_CHUNK])  # NaN sorts last.
        counts = np.count_nonzero(~np.isnan(chunk), axis=1)
        middle_indices = np.column_stack(((counts - 1) // 2, counts // 2))
        medians[start : start + len(chunk)] = np.take_along_axis(chunk, middle_indices, axis=1).mean(axis=1)
    return medians


def _get_reactivities(structure: Structure) -> NDArray[np.float64]:
    evidence = getattr(structure, "evidence", None)
    if evidence is not None and evidence.shape is not None:
        return evidence.shape
    if evidence is not None and evidence.dms is not None:
        return np.where([base in "AC" for base in structure.sequence], evidence.dms, np.nan)
    return np.full(len(structure.sequence), np.nan) if structure.reactivity is None else structure.reactivity


def _compute_median(values: NDArray[np.float64]) -> float:
    measured = values[~np.isnan(values)]
    return float(np.median(measured)) if len(measured) else np.nan


def _extend_runs(runs: NDArray[np.int64], structure: Structure) -> list[tuple[int, int]]:
    """Extend each run to the partners of its confident local pairs. Drop the runs that have no pair."""
    is_extension = structure.pairs[:, 1] - structure.pairs[:, 0] <= MAX_EXTENSION_SPAN
    if structure.probabilities is not None:
        is_extension &= structure.probabilities >= MIN_EXTENSION_PROBABILITY
    i, j = structure.pairs[is_extension].T
    partners = np.arange(len(structure.sequence))
    partners[i], partners[j] = j, i
    is_paired = np.bincount(structure.pairs.ravel(), minlength=len(partners)) > 0
    return [
        (min(start, int(partners[start:stop].min())), max(stop, int(partners[start:stop].max()) + 1))
        for start, stop in runs.tolist()
        if is_paired[start:stop].any()
    ]


def _merge_intervals(intervals: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, stop in sorted(intervals):
        if merged and start - merged[-1][1] <= MAX_GAP_LENGTH:
            merged[-1] = merged[-1][0], max(stop, merged[-1][1])
        else:
            merged.append((start, stop))
    return merged

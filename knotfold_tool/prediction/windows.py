"""Overlapping windows of an RNA that is too long for a model, and the blending of their probabilities."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.arrays import Indices
from knotfold_tool.core.fragments import map_probabilities
from knotfold_tool.core.molecule import Molecule
from knotfold_tool.core.pairs import Pairs, decode_pair_keys, encode_pair_keys
from knotfold_tool.core.probabilities import MIN_PROBABILITY, PairProbabilities

_MIN_WINDOW_LENGTH = 400
"""The context that a window has even if the maximum span is short."""


def plan_windows(molecule: Molecule, max_span: int, max_window_length: int) -> list[range]:
    """Return evenly spaced windows that overlap by at least `max_span`, so that one contains each pair.

    On a circle, the last windows extend past the molecule's length and continue at its start.
    """
    length = len(molecule)
    window_length = min(max(2 * max_span, _MIN_WINDOW_LENGTH), max_window_length)
    last_start = length if molecule.circular else length - window_length
    step_count = -(-last_start // (window_length - max_span))
    starts = [step * last_start // step_count for step in range(step_count + (not molecule.circular))]
    return [range(start, start + window_length) for start in starts]


def get_window_indices(window: range, length: int) -> Indices:
    """Return the indices of a window's nucleotides in a molecule of `length`."""
    return np.arange(window.start, window.stop) % length


def blend_windows(
    molecule: Molecule, windows: Sequence[range], results: Sequence[PairProbabilities]
) -> PairProbabilities:
    """Return each pair's weighted mean over the windows that contain it, whether or not they list it."""
    length = len(molecule)
    mapped = [
        map_probabilities(result, get_window_indices(window, length), length)
        for window, result in zip(windows, results, strict=True)
    ]
    all_keys = np.concatenate([encode_pair_keys(result.pairs, length) for result in mapped])
    keys, rows = np.unique(all_keys, return_inverse=True)
    pairs = decode_pair_keys(keys, length)

    total_weights = np.zeros(len(pairs))
    opening_indices = np.ascontiguousarray(pairs[:, 0])
    for window in windows:
        first_index = window.start if window.stop <= length else 0
        nearby = slice(*opening_indices.searchsorted((first_index, window.stop)))
        total_weights[nearby] += _compute_weights(pairs[nearby], window, molecule)

    weights = np.concatenate(
        [_compute_weights(each.pairs, window, molecule) for each, window in zip(mapped, windows, strict=True)]
    )
    values = np.bincount(rows, weights * np.concatenate([result.values for result in mapped])) / total_weights
    references = np.concatenate([result.reference for result in mapped])
    reference = np.bincount(rows, weights * references) / np.bincount(rows, weights)
    return PairProbabilities(length, pairs, values, reference).select(values >= MIN_PROBABILITY)


def _compute_weights(pairs: Pairs, window: range, molecule: Molecule) -> NDArray[np.int64]:
    """Return each pair's distance from the nearest end of `window`, or 0 if it is not inside the window.

    An end of the molecule does not count, because no context is missing there.
    """
    offsets = np.sort((pairs - window.start) % len(molecule))
    weights = np.full(len(pairs), len(window))
    if window.start > 0 or molecule.circular:
        weights = np.minimum(weights, offsets[:, 0] + 1)
    if window.stop < len(molecule) or molecule.circular:
        weights = np.minimum(weights, len(window) - offsets[:, 1])
    return np.maximum(weights, 0)

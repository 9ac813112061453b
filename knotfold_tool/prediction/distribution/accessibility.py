"""The probability that a whole segment is unpaired."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from knotfold_tool.core.arrays import Floats
from knotfold_tool.prediction.distribution.validation import require_prediction, validate_integer
from knotfold_tool.prediction.result import Prediction

if TYPE_CHECKING:
    from knotfold_tool.prediction.distribution.helices import Helices

DEFAULT_SEGMENT_LENGTH = 8
MAX_SEGMENT_LENGTH = 1000
_MIN_FACTOR = 1e-6


def compute_accessibility(prediction: Prediction, segment_length: int = DEFAULT_SEGMENT_LENGTH) -> Floats:
    """Return the probability that all bases of a segment are unpaired at once, pseudoknots included.

    Args:
        prediction: A result of ``predict`` or ``decode_probabilities``, without triples.
        segment_length: The number of nucleotides in a segment, at most 1,000.

    Returns:
        Shape (length,). The value at an index is for the segment that starts there, and is NaN if that
        segment passes the end of its strand. On a circle, segments continue across the origin.
    """
    # These modules import numba, which is slow.
    from knotfold_tool.prediction.distribution.layers import fit_layers
    from knotfold_tool.prediction.distribution.nested import compute_flank_probability, run_outside_pass

    require_prediction(prediction)
    validate_integer("segment_length", segment_length, 1, MAX_SEGMENT_LENGTH)
    length = len(prediction.sequence)
    if segment_length > length:
        return np.full(length, np.nan)
    index, inside, crossing = fit_layers(prediction)
    segments, unpaired = (run_outside_pass(index, inside, size)[1] for size in (segment_length, 1))
    if prediction.circular:
        for start in range(length - segment_length + 1, length):
            segments[start] = compute_flank_probability(index, inside, start + segment_length - length, start)
    _apply_crossing_helices(segments, unpaired, crossing, segment_length)

    # The fit's remaining error is corrected at each segment's least accessible base.
    segments *= _compute_minima(1 - prediction.paired_probability, segment_length)
    segments /= np.maximum(_compute_minima(unpaired, segment_length), 1e-300)
    if not prediction.circular:
        for stop in (*prediction.strand_starts, length):
            segments[max(stop - segment_length + 1, 0) : stop] = np.nan
    return np.minimum(segments, 1.0)


def _apply_crossing_helices(
    segments: Floats, unpaired: Floats, helices: "Helices", segment_length: int
) -> None:
    """Multiply `segments` and each base's `unpaired` by the probability that no crossing helix pairs them.

    Stems are taken to be independent, given that the nested layer leaves the segment unpaired.
    """
    length, offsets = len(segments), np.arange(segment_length)
    paired_by_stem: dict[int, dict[int, float]] = {}
    for start, end, size, stem, probability in zip(*(column.tolist() for column in helices), strict=True):
        paired = paired_by_stem.setdefault(stem, {})
        for base in (*range(start, start + size), *range(end + 1 - size, end + 1)):
            paired[base] = paired.get(base, 0.0) + probability
    for paired in paired_by_stem.values():
        bases, probabilities = np.array(list(paired)), np.array(list(paired.values()))
        factors = np.maximum(1 - probabilities / np.maximum(unpaired[bases], 1e-300), _MIN_FACTOR)
        unpaired[bases] *= factors
        # Each segment gets the smallest factor among its bases, because a stem forms cooperatively.
        order = factors.argsort()
        starts, first_indices = np.unique((bases[order, None] - offsets) % length, return_index=True)
        segments[starts] *= factors[order[first_indices // segment_length]]


def _compute_minima(values: Floats, segment_length: int) -> Floats:
    """Return the minimum over the segment that starts at each index, continuing at the start of `values`."""
    return sliding_window_view(np.append(values, values[: segment_length - 1]), segment_length).min(axis=1)

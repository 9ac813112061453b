"""The proposals of a format 3 model with a screener: a small network that selects the specialist's input."""

from collections.abc import Sequence

import numpy as np

from knotfold_tool.core.arrays import Codes
from knotfold_tool.models.hybrid.cascade import Proposal, Proposer
from knotfold_tool.models.hybrid.features import Features

_SMOOTHING_WINDOW = 15
_MIN_SEGMENT_LENGTH = 15
_SEGMENT_MARGIN = 20
_MAX_GAP = 40
"""A shorter gap between two segments, or between a segment and an end of the sequence, is closed."""
_WHOLE_SEQUENCE_COVERAGE = 0.6
"""If segments cover more of a sequence than this, the specialist reads all of it."""


def propose_screened_pairs(
    sequences: Sequence[Codes], screener: Proposer, specialist: Proposer, threshold: float
) -> list[Proposal]:
    """Return the screener's proposals, with the specialist's in the segments that reach ``threshold``."""
    proposals, segments = [], []
    for index, (partners, probabilities, scores) in enumerate(screener(sequences)):
        context = np.zeros((len(scores), 3), np.float32)
        context[:, 1] = scores
        proposals.append(Proposal(partners, probabilities, context))
        segments += [(index, segment) for segment in select_segments(scores, threshold)]
    outputs = specialist([sequences[index][segment] for index, segment in segments])
    for (index, segment), output in zip(segments, outputs, strict=True):
        proposals[index].insert_output(segment, output)
    return proposals


def select_segments(scores: Features, threshold: float) -> list[slice]:
    """Return the disjoint segments around runs of bases whose smoothed score reaches ``threshold``."""
    length = len(scores)
    if scores.max() < threshold:
        return []
    window = min(_SMOOTHING_WINDOW, length)
    above = np.zeros(length - window + 3, np.int8)
    above[1:-1] = np.convolve(scores, np.full(window, 1 / window), "valid") >= threshold
    bounds: list[list[int]] = []
    for first, last in np.flatnonzero(above[1:] != above[:-1]).reshape(-1, 2).tolist():
        if last - first < min(_MIN_SEGMENT_LENGTH, (length - window + 1) / 2):
            continue
        start, stop = first + window // 2 - _SEGMENT_MARGIN, last + window // 2 + _SEGMENT_MARGIN
        start, stop = 0 if start < _MAX_GAP else start, length if stop > length - _MAX_GAP else stop
        if bounds and start < bounds[-1][1] + _MAX_GAP:
            bounds[-1][1] = stop
        else:
            bounds.append([start, stop])
    if sum(stop - start for start, stop in bounds) > _WHOLE_SEQUENCE_COVERAGE * length:
        return [slice(0, length)]
    return [slice(start, stop) for start, stop in bounds]

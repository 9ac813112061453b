"""What the specialist reads: a short RNA whole, and each familiar stretch of any RNA by itself.

Flanks hide a family from it, and on a long unfamiliar RNA it adds little to the partition functions.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from knotfold_tool.core.arrays import Codes, Indices
from knotfold_tool.models.hybrid.features import Features
from knotfold_tool.models.hybrid.locator import Hit, Locator

NetworkOutput = tuple[Indices, Features, Features]
"""Partners and their probabilities, shape (length, k), and a score per base or one for the whole sequence."""
Proposer = Callable[[Sequence[Codes]], list[NetworkOutput]]

PROPOSAL_COUNT = 5
MIN_SEARCHED_LENGTH = 100
MAX_WHOLE_LENGTH = 400
"""A longer RNA is read whole only if familiar stretches cover ``WHOLE_COVERAGE`` of it."""
WHOLE_COVERAGE = 0.5
MAX_SEGMENT_SHARE = 0.8
"""A stretch that is a larger share of its RNA is not read by itself."""
MIN_SEGMENT_LENGTH = 30
MAX_OVERLAP_SHARE = 0.25
"""A hit is dropped if better ones cover more of it than this."""


class Proposal(NamedTuple):
    """The specialist's output for one RNA.

    Attributes:
        partners: Each base's most probable partners, shape (length, k). -1 stands for unpaired.
        probabilities: The probability of each of ``partners``.
        context: Shape (length, 3): the probability of the specialist's most probable family, 1 if it read the
            whole RNA, and 1 where it read the base.
    """

    partners: Indices
    probabilities: Features
    context: Features

    @classmethod
    def create_empty(cls, length: int) -> "Proposal":
        shape = length, PROPOSAL_COUNT
        return cls(np.full(shape, -1), np.zeros(shape, np.float32), np.zeros((length, 3), np.float32))

    @property
    def specialized(self) -> Features:
        """1 at the bases that the specialist read, and 0 elsewhere."""
        return self.context[:, 2]

    def insert_output(self, segment: slice, output: NetworkOutput) -> None:
        """Overwrite ``segment`` with the specialist's ``output`` for it."""
        partners, probabilities, family = output
        # The specialist's index `length` is its 3′ end token, which must not become the next base.
        beyond = np.where(partners < 0, -1, len(self.partners))
        is_base = (partners >= 0) & (partners < len(partners))
        self.partners[segment] = np.where(is_base, partners + segment.start, beyond)
        self.probabilities[segment] = probabilities
        self.context[segment, 0], self.context[segment, 2] = family, 1


def propose_pairs(
    sequences: Sequence[Codes], specialist: Proposer, locator: Locator | None
) -> list[Proposal]:
    """Return one proposal per sequence. Without a ``locator``, the specialist reads every sequence whole."""
    reads = [
        (index, segment) for index, codes in enumerate(sequences) for segment in plan_reads(codes, locator)
    ]
    outputs = specialist([sequences[index][segment] for index, segment in reads])
    proposals: dict[int, Proposal] = {}
    for (index, segment), output in zip(reads, outputs, strict=True):
        partners, probabilities, family = output
        if len(partners) == len(sequences[index]):
            context = np.full((len(partners), 3), [family[0], 1, 1], np.float32)
            proposals[index] = Proposal(partners, probabilities, context)
            continue
        if index not in proposals:
            proposals[index] = Proposal.create_empty(len(sequences[index]))
        current = proposals[index]
        certainty = _measure_certainty(current.partners[segment], current.probabilities[segment])
        if _measure_certainty(partners, probabilities) > certainty:
            current.insert_output(segment, output)
    return [
        proposals.get(index) or Proposal.create_empty(len(codes)) for index, codes in enumerate(sequences)
    ]


def plan_reads(codes: Codes, locator: Locator | None) -> list[slice]:
    """Return the segments that the specialist reads. The whole sequence, if it is one, comes first."""
    length = len(codes)
    whole = slice(0, length)
    if locator is None or length < MIN_SEARCHED_LENGTH:
        return [whole]
    segments = select_segments(locator.find_hits(codes), length)
    sizes = [segment.stop - segment.start for segment in segments]
    if max(sizes, default=0) > MAX_SEGMENT_SHARE * length:
        return [whole]
    is_read_whole = length <= MAX_WHOLE_LENGTH or sum(sizes) > WHOLE_COVERAGE * length
    return [whole, *segments] if is_read_whole else segments


def select_segments(hits: Sequence[Hit], length: int) -> list[slice]:
    """Return disjoint segments of a sequence of ``length`` for ``hits``, of which earlier ones prevail."""
    is_free, segments = np.ones(length, bool), []
    for hit in hits:
        start, stop = max(0, hit.start), min(length, hit.stop)
        free = start + np.flatnonzero(is_free[start:stop])
        is_large = len(free) >= max(MIN_SEGMENT_LENGTH, (1 - MAX_OVERLAP_SHARE) * (stop - start))
        if is_large and free[-1] - free[0] < len(free):
            segments.append(slice(int(free[0]), int(free[-1]) + 1))
            is_free[free] = False
    return segments


def _measure_certainty(partners: Indices, probabilities: Features) -> float:
    """Return about the number of bases that have a confident partner."""
    return float((probabilities**2)[partners >= 0].sum())

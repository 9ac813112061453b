"""A training sample, and the operations that cut samples and join them."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.alphabet import CANONICAL
from knotfold_tool.core.evidence import Evidence
from knotfold_tool.core.molecule import Molecule
from knotfold_tool.core.pairs import Pairs, create_empty_pairs
from knotfold_tool.core.request import FoldRequest

BACKGROUND, LABELLED = range(2)
"""The origins of a base: a flank whose structure is unknown, or a labelled RNA."""

_LETTERS = np.frombuffer(b"ACGUN", np.uint8)


class Sample(NamedTuple):
    """An RNA as the networks see it: alphabet codes, labelled pairs and each base's origin."""

    codes: NDArray[np.uint8]
    pairs: Pairs
    origins: NDArray[np.uint8]

    @classmethod
    def create(cls, codes: NDArray[np.integer], pairs: Pairs, origin: int = LABELLED) -> "Sample":
        return cls(codes.astype(np.uint8), pairs, np.full(len(codes), origin, np.uint8))

    @classmethod
    def create_background(cls, codes: NDArray[np.integer]) -> "Sample":
        return cls.create(codes, create_empty_pairs(), BACKGROUND)

    @property
    def labelled(self) -> NDArray[np.bool_]:
        """False for background bases, whose pairs with each other are unknown."""
        return self.origins != BACKGROUND

    @property
    def sequence(self) -> str:
        return _LETTERS[self.codes].tobytes().decode()

    @property
    def canonical_pairs(self) -> Pairs:
        return self.pairs[CANONICAL[tuple(self.codes[self.pairs.T])]]

    def add_pairs(self, pairs: Pairs) -> "Sample":
        joined = np.concatenate([self.pairs, pairs])
        return self._replace(pairs=joined[np.argsort(joined[:, 0], kind="stable")])

    def build_request(self, evidence: Evidence | None = None) -> FoldRequest:
        return FoldRequest(Molecule(self.sequence), evidence or Evidence())


def list_partners(sample: Sample) -> NDArray[np.int64]:
    """Return one partner of each base, or -1."""
    partners = np.full(len(sample.codes), -1)
    partners[sample.pairs] = sample.pairs[:, ::-1]
    return partners


def select_bases(sample: Sample, indices: NDArray[np.int64]) -> Sample:
    """Return the bases at ``indices``, in that order, with the pairs among them."""
    new_index = np.full(len(sample.codes), -1)
    new_index[indices] = np.arange(len(indices))
    pairs = new_index[sample.pairs]
    return Sample(sample.codes[indices], pairs[(pairs >= 0).all(1)], sample.origins[indices])


def concatenate_samples(samples: Sequence[Sample]) -> Sample:
    """Return one molecule whose parts keep their pairs."""
    if len(samples) == 1:
        return samples[0]
    codes, pairs, origins = zip(*samples, strict=True)
    starts = accumulate(map(len, codes), initial=0)
    shifted = [part_pairs + start for part_pairs, start in zip(pairs, starts, strict=False)]
    return Sample(*map(np.concatenate, (codes, shifted, origins)))


def replace_range(host: Sample, start: int, stop: int, donor: Sample) -> Sample:
    """Return ``host`` with ``donor`` in place of the bases ``start:stop``."""
    length, joined = len(host.codes), concatenate_samples([host, donor])
    parts = np.arange(start), np.arange(length, len(joined.codes)), np.arange(stop, length)
    return select_bases(joined, np.concatenate(parts))


def find_domains(sample: Sample, max_span: int) -> Pairs:
    """Return the pairs with ``j - i < max_span`` that no other pair crosses."""
    return sample.pairs[_mask_uncrossed_pairs(sample) & (np.diff(sample.pairs)[:, 0] < max_span)]


def list_crossing_pairs(sample: Sample) -> Pairs:
    return sample.pairs[~_mask_uncrossed_pairs(sample)]


def has_crossing_stems(sample: Sample) -> bool:
    """Whether at least six pairs cross others, as in two stems of three."""
    return len(list_crossing_pairs(sample)) >= 6


def _mask_uncrossed_pairs(sample: Sample) -> NDArray[np.bool_]:
    i, j = sample.pairs.T
    # Each pair adds a distinct irrational number where it opens, and subtracts it where it closes.
    marks, size = np.sqrt(np.arange(len(i)) + np.pi), len(sample.codes) + 1
    running = (np.bincount(i + 1, marks, size) - np.bincount(j + 1, marks, size)).cumsum()
    return np.abs(running[j + 1] - running[i]) < 1e-9

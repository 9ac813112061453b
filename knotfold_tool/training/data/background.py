"""Unlabelled sequence: the flanks of a sample, or a whole molecule without labels."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from knotfold_tool.core.alphabet import A
from knotfold_tool.training.data.corpus import Corpus
from knotfold_tool.training.data.samples import Sample, concatenate_samples

NATURAL_SHARE = 0.6
"""The share of background that is cut from mRNAs. The rest is random."""
MIN_PROFILE_LENGTH = 500
"""A longer reactivity profile is taken for an mRNA's."""


class Background:
    """Draws mRNA fragments and random sequences."""

    def __init__(self, corpus: Corpus) -> None:
        profiled = [profile.codes for profile in corpus.profiles if len(profile.codes) > MIN_PROFILE_LENGTH]
        sequences: Sequence[NDArray[np.uint8]] = [*(mrna.sample.codes for mrna in corpus.mrnas), *profiled]
        self._natural = np.concatenate(sequences) if sequences else np.empty(0, np.uint8)

    def draw_codes(self, length: int, rng: Generator) -> NDArray[np.integer]:
        """Return ``length`` bases. mRNA fragments are mutated, so that a network cannot memorize them."""
        if len(self._natural) > length and rng.random() < NATURAL_SHARE:
            start = rng.integers(len(self._natural) - length)
            codes = self._natural[start : start + length]
            return np.where(rng.random(length) < 0.25 * rng.random(), rng.integers(0, 4, length), codes)
        composition = rng.dirichlet([0.5 if rng.random() < 0.12 else 12] * 4)
        return composition.cumsum()[:3].searchsorted(rng.random(length))

    def add_flanks(self, sample: Sample, rng: Generator) -> Sample:
        """Add background on both sides: mostly up to 110 nt each, at times up to 700 or a poly(A) tail."""
        max_length = (10, 110, 350, 700)[np.searchsorted([0.12, 0.82, 0.96], rng.random())]
        return self.surround_sample(sample, (max_length * rng.random(2) ** 1.5).astype(int), rng)

    def surround_sample(self, sample: Sample, lengths: NDArray[np.integer], rng: Generator) -> Sample:
        """Add ``lengths[0]`` bases of background before ``sample``, and ``lengths[1]`` after it."""
        codes = self.draw_codes(lengths.sum(), rng)
        if rng.random() < 0.06:
            codes[lengths[0] + rng.integers(0, 20) :] = A
        upstream, downstream = map(Sample.create_background, (codes[: lengths[0]], codes[lengths[0] :]))
        return concatenate_samples([upstream, sample, downstream])

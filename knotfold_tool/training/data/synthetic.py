"""Kinds of RNA that users fold but the databases lack."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from knotfold_tool.core.alphabet import A, C, G, U
from knotfold_tool.training.data.mutation import PAIR_TYPES
from knotfold_tool.training.data.samples import Sample, list_partners

_COMPLEMENT = np.array([U, G, C, A])


def design_sequence(sample: Sample, rng: Generator) -> Sample:
    """Return a new sequence for the sample's helices, as a designer writes it: G-C pairs and A-rich loops."""
    pairs = sample.canonical_pairs
    partners = list_partners(sample._replace(pairs=pairs))
    i, j = pairs.T
    pairs = pairs[(partners[i + 1] == j - 1) | (np.roll(partners, 1)[i] == j + 1)]
    random_share, gc_share, wobble_share = rng.uniform([0, 0.45, 0], [0.5, 0.9, 0.08])
    codes = np.where(rng.random(len(partners)) < random_share, rng.integers(0, 4, len(partners)), A)
    shares = np.repeat([gc_share, 1 - gc_share - wobble_share, wobble_share], 2) / 2
    codes[pairs] = rng.choice(PAIR_TYPES, len(pairs), p=shares)
    return Sample.create(codes, pairs)


def create_inverted_repeat(_: Sample, rng: Generator) -> Sample:
    """Return one hairpin of 30 to 900 pairs, with a few mismatches."""
    size = int(30 * 30 ** rng.random())
    stem, loop = rng.choice(4, size, p=rng.dirichlet([3] * 4)), rng.integers(0, 4, rng.integers(4, 13))
    codes = _add_interruptions(np.concatenate([stem, loop, _COMPLEMENT[stem[::-1]]]), rng)
    sample = Sample.create(codes, np.column_stack([np.arange(size), len(codes) - 1 - np.arange(size)]))
    return sample._replace(pairs=sample.canonical_pairs)


def create_tandem_repeat(_: Sample, rng: Generator) -> Sample:
    """Return 20 to 450 nt of a unit such as CAG or GGGGCC, with a few interruptions and no labels."""
    unit = rng.choice(4, rng.choice([2, 3, 3, 3, 4, 5, 6, 9]), p=[0.17, 0.33, 0.33, 0.17])
    return Sample.create_background(_add_interruptions(np.resize(unit, int(20 * 22 ** rng.random())), rng))


def _add_interruptions(codes: NDArray[np.int64], rng: Generator) -> NDArray[np.uint8]:
    is_substituted = rng.random(len(codes)) < 0.08 * rng.random() ** 3
    return np.where(is_substituted, rng.integers(0, 4, len(codes)), codes).astype(np.uint8)

"""Sequence changes that make a new family member or a mutant from a sample."""

import numpy as np
from numpy.random import Generator

from knotfold_tool.core.alphabet import CANONICAL, A, C, G, U, encode
from knotfold_tool.training.data.alignment import align_samples, mask_shared_pairs
from knotfold_tool.training.data.samples import (
    Sample,
    find_domains,
    list_partners,
    replace_range,
    select_bases,
)

PAIR_TYPES = np.array([[G, C], [C, G], [A, U], [U, A], [G, U], [U, G]], np.uint8)
_HELIX_PAIRS = np.repeat(PAIR_TYPES, [6, 5, 4, 4, 1, 1], axis=0)  # in proportion to their frequencies
_STABLE_LOOPS = [encode(loop) for loop in ("UUCG", "GAAA", "GCAA", "GUGA", "GAGA")]


def blend_with_relative(sample: Sample, relative: Sample, rng: Generator) -> Sample:
    """Copy some bases and pairs from the aligned positions of ``relative``, if most of their pairs agree."""
    own, other = list_partners(sample), list_partners(relative)
    aligned = align_samples(sample, relative)
    same_pair = mask_shared_pairs(sample, relative, aligned)
    if same_pair.sum() <= 0.5 * (own >= 0).sum():
        return sample
    copied = rng.random(len(own)) < 0.6 * rng.random()
    copied[sample.pairs[:, 1]] = copied[sample.pairs[:, 0]]
    copied &= same_pair | ((own < 0) & (aligned >= 0) & (other[aligned] < 0))
    return sample._replace(codes=np.where(copied, relative.codes[aligned], sample.codes))


def substitute_bases(sample: Sample, rate: float, rng: Generator, pair_rate: float | None = None) -> Sample:
    """Substitute unpaired bases at ``rate``, and canonical pairs at ``pair_rate`` (default: the same)."""
    codes, uniform = sample.codes.copy(), rng.random(len(sample.codes))
    is_rewritten = uniform[sample.pairs[:, 0]] < (rate if pair_rate is None else pair_rate)
    rewritten = sample.pairs[is_rewritten & CANONICAL[tuple(codes[sample.pairs.T])]]
    is_substituted = uniform < rate
    is_substituted[sample.pairs] = False
    codes[is_substituted] = rng.integers(0, 4, is_substituted.sum())
    codes[rewritten] = _HELIX_PAIRS[rng.integers(0, len(_HELIX_PAIRS), len(rewritten))]
    return sample._replace(codes=codes)


def break_pairs(sample: Sample, rng: Generator) -> Sample:
    """Turn one to three pairs into mismatches by point mutations, and remove them from the labels."""
    codes, is_kept = sample.codes.copy(), np.ones(len(sample.pairs), bool)
    for row in rng.integers(0, len(is_kept), rng.integers(1, 4)) if len(is_kept) > 8 else ():
        mutated, other = rng.permutation(sample.pairs[row])
        codes[mutated] = rng.choice(np.flatnonzero(~CANONICAL[codes[other], :4]))
        is_kept &= (sample.pairs != mutated).all(1)
    return Sample(codes, sample.pairs[is_kept], sample.origins)


def add_indels(sample: Sample, rate: float, rng: Generator) -> Sample:
    """Lengthen and shorten loops and helices."""
    length, pairs = len(sample.codes), sample.pairs
    scaled = rng.random(length) / max(rate, 1e-9)
    is_unpaired = np.ones(length, bool)
    is_unpaired[pairs] = False
    is_kept = ~(is_unpaired & (scaled < 1))
    is_kept[pairs[scaled[pairs[:, 0]] < 0.5]] = False
    insertion_sites = np.flatnonzero(is_unpaired & (scaled > 1) & (scaled < 1.6))
    insertion_sites = np.repeat(insertion_sites, rng.geometric(0.5, len(insertion_sites)))
    extended = pairs[(scaled[pairs[:, 0]] > 0.5) & (scaled[pairs[:, 0]] < 1)]
    new_pairs = length + np.arange(extended.size).reshape(-1, 2)
    new_positions = (extended + np.array([-0.25, 0.25])).ravel(), insertion_sites + 0.5
    paired_codes = _HELIX_PAIRS[rng.integers(0, len(_HELIX_PAIRS), len(extended))].ravel()
    codes = np.concatenate([sample.codes, paired_codes, rng.integers(0, 4, len(insertion_sites))])
    order = np.argsort(np.concatenate([np.arange(length), *new_positions]))
    order = order[np.append(is_kept, np.ones(len(codes) - length, bool))[order]]
    origin = sample.origins.max(initial=0)
    return select_bases(Sample.create(codes, np.concatenate([pairs, new_pairs]), origin), order)


def insert_hairpin(sample: Sample, rng: Generator) -> Sample:
    """Add a perfect hairpin, as a tag or a crystal construct has: at a stem's tip, or at any position."""
    stem = PAIR_TYPES[rng.choice(4, rng.integers(6, 17), p=[0.3, 0.3, 0.2, 0.2])]
    stable_loop = _STABLE_LOOPS[rng.integers(len(_STABLE_LOOPS))]
    loop = stable_loop if rng.random() < 0.7 else rng.integers(0, 4, rng.integers(4, 12))
    codes, steps = np.hstack([stem[:, 0], loop, stem[::-1, 1]]).astype(np.uint8), np.arange(len(stem))
    hairpin = Sample.create(codes, np.column_stack([steps, len(codes) - 1 - steps]), sample.origins.max())
    if rng.random() < 0.35 and len(tips := find_domains(sample, 30)):
        i, j = tips[rng.integers(len(tips))]
        return replace_range(sample, i, j + 1, hairpin)
    position = int(rng.integers(len(sample.codes) + 1))
    return replace_range(sample, position, position, hairpin)

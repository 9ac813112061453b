"""The kinds of sample that the refiner is trained on, and their shares."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from knotfold_tool.training.data import synthetic
from knotfold_tool.training.data.augmentation import MAX_JOINED_LENGTH, Augmentation, generate_samples
from knotfold_tool.training.data.corpus import (
    Corpus,
    Profile,
    Record,
    Weights,
    compute_experimental_weights,
    compute_general_weights,
    compute_sampling_weights,
)
from knotfold_tool.training.data.mutation import substitute_bases
from knotfold_tool.training.data.proposals import NetworkInput
from knotfold_tool.training.data.samples import Sample

NEW_FAMILY_SMOOTHING = 0.3
"""In a new family, this share of each target is the partition functions' probability. With labels alone, the
refiner departs from them further than other new families justify."""
MRNA_SMOOTHING = 0.5
"""The same for mRNAs, whose labels are models folded with probing data."""
KNOWN_SMOOTHING = 0.12
"""The same for known families, so that a stable alternative fold keeps a small probability."""
JOINED_SHARE = 0.1
"""The share of samples that one of any kind follows, so that a new RNA can lie beside a known one."""
PROFILE_SHARE = 3.0
"""Of measured reactivity profiles, on the scale of ``SampleKind.share``."""
MAX_PROFILE_LENGTH = 400


class SampleKind(NamedTuple):
    """One kind of sample. ``proposals`` explains the reversal and the perturbation.

    Attributes:
        share: Its relative frequency.
        compute_weights: Gives each record's sampling weight.
        reversed_share: The share of samples that the networks read reversed.
        max_perturbation: The largest share of bases that are substituted in the networks' copy alone.
        smoothing: The share of each target that is the partition functions' probability.
        is_mrna: Whether it is drawn from the corpus's mRNAs.
    """

    share: float
    compute_weights: Callable[[list[Record]], Weights]
    augmentation: Augmentation
    reversed_share: float = 0.0
    max_perturbation: float = 0.0
    smoothing: float = 0.0
    is_mrna: bool = False


def _weigh(balance: float, **boosts: float) -> Callable[[list[Record]], Weights]:
    return partial(compute_sampling_weights, balance=balance, boosts=boosts)


_KNOWN_WEIGHTS = _weigh(0.35, knotted=3, long=0.15, PseudoBase=8, PDB=8)
_LIGHT = Augmentation(
    blend=0.4,
    mutate=0.25,
    max_mutation_rate=0.12,
    point_mutate=0.1,
    crop=0.05,
    flank=0.14,
    shuffle=0.02,
    max_length=900,
)
_KNOWN = Augmentation(
    max_mutation_rate=0.15,
    insert_hairpin=0.12,
    crop=0.07,
    flank=0.35,
    shuffle=0.01,
    join=0.06,
    max_length=1700,
)
_PLAIN = Augmentation(blend=0, mutate=0, point_mutate=0, crop=0, flank=0.15, shuffle=0, max_length=2000)
_EMBEDDED = replace(_LIGHT, flank=0, embed=1, shuffle=0)
SAMPLE_KINDS = (
    SampleKind(8, compute_general_weights, _LIGHT, reversed_share=1, smoothing=NEW_FAMILY_SMOOTHING),
    SampleKind(
        3, _KNOWN_WEIGHTS, replace(_KNOWN, mutate=0.9, max_mutation_rate=0.45), smoothing=KNOWN_SMOOTHING
    ),
    SampleKind(3, _KNOWN_WEIGHTS, _KNOWN, max_perturbation=0.45, smoothing=KNOWN_SMOOTHING),
    SampleKind(1, _weigh(0.5, long=0.01), _PLAIN, smoothing=KNOWN_SMOOTHING),
    # The specialist knows large families best, and is most likely to overlook an insertion there.
    SampleKind(3, _weigh(0, long=0.01), replace(_PLAIN, insert_hairpin=1), smoothing=KNOWN_SMOOTHING),
    SampleKind(3.5, compute_experimental_weights, _LIGHT, reversed_share=0.3, max_perturbation=0.45),
    SampleKind(
        1.3, _weigh(0.5, knotted=6, long=0.001), _EMBEDDED, max_perturbation=0.25, smoothing=KNOWN_SMOOTHING
    ),
    SampleKind(0.7, compute_experimental_weights, _EMBEDDED, reversed_share=0.6, max_perturbation=0.25),
    SampleKind(2, compute_experimental_weights, replace(_PLAIN, mosaic=1)),
    SampleKind(
        0.1, _weigh(0.6, long=1e4), replace(_LIGHT, max_length=1700), 1, smoothing=NEW_FAMILY_SMOOTHING
    ),
    SampleKind(
        1.2,
        _weigh(0.6, knotted=2, long=0.3, PseudoBase=8),
        replace(_PLAIN, synthesize=synthetic.design_sequence),
    ),
    SampleKind(0.1, compute_general_weights, replace(_PLAIN, synthesize=synthetic.create_inverted_repeat)),
    SampleKind(0.3, compute_general_weights, replace(_PLAIN, synthesize=synthetic.create_tandem_repeat)),
    SampleKind(0.5, compute_general_weights, replace(_PLAIN, background=1)),
    SampleKind(1.6, _weigh(0), replace(_PLAIN, flank=0, crop=0.1), smoothing=MRNA_SMOOTHING, is_mrna=True),
)


class MoleculePart(NamedTuple):
    """A whole training molecule, or one of those that it is joined from."""

    sample: Sample
    network_input: NetworkInput
    smoothing: float = 0.0
    profile: Profile | None = None


def generate_molecules(corpus: Corpus, rng: Generator) -> Iterator[list[MoleculePart]]:
    """Yield training molecules endlessly, each as the list of its parts."""
    kinds = [kind for kind in SAMPLE_KINDS if corpus.mrnas or not kind.is_mrna]
    streams = []
    for kind in kinds:
        source = Corpus(corpus.mrnas) if kind.is_mrna else corpus
        streams.append(generate_samples(source, kind.compute_weights(source.records), kind.augmentation, rng))
    profiles = [profile for profile in corpus.profiles if len(profile.codes) <= MAX_PROFILE_LENGTH]
    cumulative = np.cumsum([*(kind.share for kind in kinds), PROFILE_SHARE * bool(profiles)])
    parts: list[MoleculePart] = []
    while True:
        index = cumulative.searchsorted(rng.random() * cumulative[-1])
        if index == len(kinds):
            profile = profiles[rng.integers(len(profiles))]
            yield [
                MoleculePart(Sample.create_background(profile.codes), NetworkInput(profile.codes), 0, profile)
            ]
            continue
        kind, (sample, _) = kinds[index], next(streams[index])
        if rng.random() < kind.reversed_share:
            network_input = NetworkInput(sample.codes, is_reversed=True)
        else:
            network_input = NetworkInput(
                substitute_bases(sample, kind.max_perturbation * rng.random(), rng).codes
            )
        parts.append(MoleculePart(sample, network_input, kind.smoothing))
        if len(sample.codes) > MAX_JOINED_LENGTH or rng.random() >= JOINED_SHARE:
            yield parts
            parts = []

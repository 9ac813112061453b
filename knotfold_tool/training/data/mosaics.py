"""RNAs of no family, assembled from the domains of real ones.

A network that sees only real records memorizes their structures. That fails on a mosaic, so it has to learn
what generalizes to a new family: complementary stems, and the loops that close them.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from knotfold_tool.training.data.corpus import (
    Record,
    Weights,
    compute_experimental_weights,
    compute_general_weights,
)
from knotfold_tool.training.data.mutation import add_indels, substitute_bases
from knotfold_tool.training.data.samples import Sample, find_domains, replace_range, select_bases

EXPERIMENTAL_SHARE = 0.25
"""The share of mosaics that is made from experimentally determined structures alone."""
DONOR_COUNT = 2048
MAX_GRAFT_LENGTH, BASES_PER_GRAFT = 120, 50
MAX_HOST_LENGTH = 400
"""A longer record contributes one of its domains."""


def generate_mosaics(records: list[Record], rng: Generator) -> Iterator[Sample]:
    """Yield records in which some domains are replaced and many pairs rewritten, endlessly."""
    general = _generate_from(records, compute_general_weights(records), rng)
    experimental = _generate_from(records, compute_experimental_weights(records), rng)
    while True:
        yield next(experimental if rng.random() < EXPERIMENTAL_SHARE else general)


def _generate_from(records: list[Record], weights: Weights, rng: Generator) -> Iterator[Sample]:
    def draw_samples(count: int) -> Iterator[Sample]:
        return (records[index].sample for index in rng.choice(len(records), count, p=weights))

    while True:
        donors = [_draw_domain(sample, MAX_GRAFT_LENGTH, rng) for sample in draw_samples(DONOR_COUNT)]
        donors.sort(key=lambda donor: len(donor.codes))
        donor_lengths = np.array([len(donor.codes) for donor in donors], float)
        for sample in draw_samples(8 * DONOR_COUNT):
            if len(sample.codes) > MAX_HOST_LENGTH:
                sample = _draw_domain(sample, MAX_HOST_LENGTH, rng)
            for _ in range(rng.poisson(len(sample.codes) / BASES_PER_GRAFT)):
                if len(domains := find_domains(sample, min(MAX_GRAFT_LENGTH, 2 * len(sample.codes) // 3))):
                    i, j = domains[rng.integers(len(domains))]
                    start, stop = donor_lengths.searchsorted([0.6 * (j - i), 1.5 * (j - i)])
                    if start < stop:
                        sample = replace_range(sample, i, j + 1, donors[rng.integers(start, stop)])
            loop_rate, pair_rate, indel_rate = rng.uniform([0, 0.2, 0], [0.35, 1, 0.1])
            sample = add_indels(substitute_bases(sample, loop_rate, rng, pair_rate), indel_rate, rng)
            yield sample


def _draw_domain(sample: Sample, max_length: int, rng: Generator) -> Sample:
    """Return a random domain, or the first ``max_length`` bases if there is none."""
    domains = find_domains(sample, max_length)
    i, j = (
        domains[rng.integers(len(domains))] if len(domains) else (0, min(max_length, len(sample.codes)) - 1)
    )
    return select_bases(sample, np.arange(i, j + 1))

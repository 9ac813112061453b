"""The stream of augmented training samples."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from knotfold_tool.training.data import mutation
from knotfold_tool.training.data.background import Background
from knotfold_tool.training.data.corpus import MAX_SHORT_LENGTH, Corpus, Weights, list_relatives
from knotfold_tool.training.data.mosaics import generate_mosaics
from knotfold_tool.training.data.samples import Sample, concatenate_samples, select_bases

FamilySample = tuple[Sample, str]

MAX_ALIGNED_LENGTH = 700
MAX_JOINED_LENGTH = 350
RELATIVE_SHARE = 0.15
"""Of the samples that another one follows, the share where that is a relative, as in a tRNA array."""


@dataclass(frozen=True)
class Augmentation:
    """The share of samples that get each change.

    Attributes:
        max_mutation_rate: The largest share of a sample's bases that ``mutate`` substitutes.
        point_mutate: One to three pairs become mismatches.
        embed: It gets flanks of 100 to 350 nt, as an element of a genome or an mRNA has.
        background: The sample is replaced by an mRNA fragment or random bases.
        mosaic: The sample is replaced by a mosaic of several records.
        join: Another sample follows in the same molecule, if this one is short.
        synthesize: Makes the sample that replaces the record, before the other changes.
    """

    blend: float = 0.5
    mutate: float = 0.7
    max_mutation_rate: float = 0.25
    point_mutate: float = 0.25
    insert_hairpin: float = 0.0
    crop: float = 0.1
    flank: float = 0.15
    embed: float = 0.0
    shuffle: float = 0.03
    background: float = 0.0
    mosaic: float = 0.0
    join: float = 0.0
    max_length: int = 4500
    synthesize: Callable[[Sample, Generator], Sample] | None = None

    def apply(self, sample: Sample, relative: Sample, background: Background, rng: Generator) -> Sample:
        """Return an augmented copy of ``sample``. ``relative`` is a member of its family."""
        if self.synthesize:
            sample = self.synthesize(sample, rng)
        if rng.random() < self.background:
            return Sample.create_background(background.draw_codes(int(20 * 25 ** rng.random()), rng))
        if rng.random() < self.blend and max(len(sample.codes), len(relative.codes)) <= MAX_ALIGNED_LENGTH:
            sample = mutation.blend_with_relative(sample, relative, rng)
        if rng.random() < self.mutate:
            rate = self.max_mutation_rate * rng.random()
            sample = mutation.add_indels(mutation.substitute_bases(sample, rate, rng), rate / 8, rng)
        if rng.random() < self.point_mutate:
            sample = mutation.break_pairs(sample, rng)
        if rng.random() < self.insert_hairpin:
            sample = mutation.insert_hairpin(sample, rng)
        length = len(sample.codes)
        if rng.random() < self.crop * (3 if length > MAX_SHORT_LENGTH else 1):
            sample = crop_sample(sample, int(rng.integers(min((length + 1) // 2, 150), length + 1)), rng)
        if rng.random() < self.flank:
            sample = background.add_flanks(sample, rng)
        if rng.random() < self.embed:
            sample = background.surround_sample(sample, rng.integers(100, 351, 2), rng)
        if rng.random() < self.shuffle and length <= MAX_SHORT_LENGTH:
            sample = Sample.create_background(rng.permutation(sample.codes))
        return crop_sample(sample, self.max_length, rng)


def crop_sample(sample: Sample, length: int, rng: Generator) -> Sample:
    """Return a range of at most ``length`` bases, often from one end."""
    excess = len(sample.codes) - length
    if excess <= 0:
        return sample
    start = int(np.clip(rng.uniform(-0.5, 1.5), 0, 1) * excess)
    return select_bases(sample, np.arange(start, start + length))


def generate_samples(
    corpus: Corpus, weights: Weights, augmentation: Augmentation, rng: Generator
) -> Iterator[FamilySample]:
    """Yield augmented samples endlessly. A joined sample has the family of its longest labelled part."""
    records, background = corpus.records, Background(corpus)
    relatives, mosaics = list_relatives(records), generate_mosaics(records, rng)
    mosaic_augmentation = replace(augmentation, blend=0, mutate=0)
    pending: list[FamilySample] = []
    while True:
        for index in rng.choice(len(records), 4096, p=weights):
            record, relative = records[index], records[relatives[index][rng.integers(len(relatives[index]))]]
            if rng.random() < augmentation.mosaic:
                mosaic = next(mosaics)
                drawn = mosaic_augmentation.apply(mosaic, mosaic, background, rng), ""
            else:
                drawn = augmentation.apply(record.sample, relative.sample, background, rng), record.family
            if len(drawn[0].codes) > MAX_JOINED_LENGTH:
                yield drawn
                continue
            pending.append(drawn)
            uniform = rng.random()
            if uniform < augmentation.join * RELATIVE_SHARE:
                pending.append(
                    (augmentation.apply(relative.sample, record.sample, background, rng), record.family)
                )
            elif uniform < augmentation.join:
                continue
            if len(pending) > 1:
                family = max(pending, key=lambda part: part[0].labelled.sum())[1]
                drawn = concatenate_samples([sample for sample, _ in pending]), family
            yield drawn
            pending.clear()

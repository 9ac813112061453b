"""Transfer of pseudoknots from solved structures to their homologs' consensus labels.

A knot whose register or length varies within a family has no common alignment columns, so the consensus
omits it, and all members then teach that its bases are unpaired. The flaviviruses' xrRNAs are an example.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import product

import numpy as np

from knotfold_tool.core.arrays import Floats
from knotfold_tool.core.pairs import Pairs, create_empty_pairs, find_stem_rows, mask_crossing_pairs
from knotfold_tool.energy import parameters
from knotfold_tool.models.hybrid.features import get_stack_score
from knotfold_tool.training.data.alignment import align_samples, mask_shared_pairs
from knotfold_tool.training.data.corpus import MAX_SHORT_LENGTH, Record
from knotfold_tool.training.data.samples import Sample, list_partners

SEED_LENGTH, MIN_SEED_SHARE = 8, 0.04
"""A record is aligned to a solved structure that has this share of its subsequences of this length."""
MIN_IDENTITY = 0.55
"""Over the longer sequence. Half of the record's pairs must also be aligned to pairs."""
MIN_RELATIVE_COUNT, MAX_RELATIVE_COUNT = 3, 8
"""If this many members of a family got a stem, up to this many pass it on to the others, at any identity."""
MAX_SHIFT = 4
"""The distance within which each strand of a stem is sought, around its aligned position."""
MIN_STEM_LENGTH = 3
MIN_STEM_SCORE = 7.0
"""The log Boltzmann factor of a transferred stem's stacks: about -4.3 kcal/mol."""


def complete_pseudoknots(records: list[Record], turner_factors: Floats) -> list[Record]:
    """Return ``records``, where those with consensus labels have their solved homologs' crossing stems."""
    stack_scores = np.log(turner_factors[parameters.STACK : parameters.SMALL_LOOP])
    templates = [
        record.sample._replace(pairs=record.sample.canonical_pairs)
        for record in records
        if record.is_experimental and record.has_pseudoknot and len(record) <= MAX_SHORT_LENGTH
    ]
    templates_by_seed = defaultdict(list)
    for index, template in enumerate(templates):
        for seed in _list_seeds(template):
            templates_by_seed[seed].append(index)

    def transfer_from_solved(record: Record) -> Record:
        sample = record.sample
        counts = Counter(index for seed in _list_seeds(sample) for index in templates_by_seed.get(seed, ()))
        for index, count in sorted(counts.items()):
            if count >= max(3, MIN_SEED_SHARE * len(record)):
                sample = transfer_stems(templates[index], sample, stack_scores, MIN_IDENTITY)
        return _replace_sample(record, sample)

    completed = [transfer_from_solved(each) if each.has_consensus_labels else each for each in records]
    relatives = defaultdict(list)
    for before, after in zip(records, completed, strict=True):
        if after is not before and after.family:
            relatives[after.family].append(after.sample)

    def transfer_from_relatives(record: Record) -> Record:
        samples = relatives.get(record.family, []) if record.has_consensus_labels else []
        for relative in samples[:MAX_RELATIVE_COUNT] if len(samples) >= MIN_RELATIVE_COUNT else ():
            if (sample := transfer_stems(relative, record.sample, stack_scores, 0)) is not record.sample:
                return _replace_sample(record, sample)
        return record

    return [transfer_from_relatives(a) if a is b else a for a, b in zip(completed, records, strict=True)]


def _replace_sample(record: Record, sample: Sample) -> Record:
    return record if sample is record.sample else replace(record, sample=sample, has_pseudoknot=True)


def transfer_stems(template: Sample, sample: Sample, stack_scores: Floats, min_identity: float) -> Sample:
    """Return ``sample`` with the stems of ``template`` that would cross its pairs, if they are homologs."""
    shorter_length, longer_length = sorted((len(template.codes), len(sample.codes)))
    if shorter_length < min_identity * longer_length:
        return sample
    aligned = align_samples(template, sample)
    columns = np.flatnonzero(aligned >= 0)
    if (template.codes[columns] == sample.codes[aligned[columns]]).sum() < min_identity * longer_length:
        return sample
    if mask_shared_pairs(template, sample, aligned).sum() <= len(sample.pairs):
        return sample
    for rows in find_stem_rows(template.pairs):
        center = template.pairs[rows[len(rows) // 2]]
        if len(rows) < MIN_STEM_LENGTH or not mask_crossing_pairs(template.pairs, *center).any():
            continue
        i, j = np.interp(center, columns, aligned[columns]).round().astype(int)
        if mask_crossing_pairs(sample.pairs, i, j).any():
            stem = _find_best_stem(sample, i, j, stack_scores)
            if len(stem) and mask_crossing_pairs(sample.pairs, *stem[0]).any():
                sample = sample.add_pairs(stem)
    return sample


def _list_seeds(sample: Sample) -> set[bytes]:
    codes = sample.codes.tobytes()
    return {codes[start : start + SEED_LENGTH] for start in range(len(codes) - SEED_LENGTH + 1)}


def _find_best_stem(sample: Sample, i: int, j: int, stack_scores: Floats) -> Pairs:
    """Return the most stable helix of unpaired bases near ``(i, j)``, or no pairs.

    There are none if the sample already has a stem there.
    """
    codes, is_unpaired = sample.codes, list_partners(sample) < 0

    def can_pair(a: int, b: int) -> bool:
        is_free = 0 <= a < b - parameters.MIN_HAIRPIN and b < len(codes) and is_unpaired[a] and is_unpaired[b]
        return is_free and parameters.PAIR_TYPE[codes[a], codes[b]] >= 0

    best, best_score = create_empty_pairs(), MIN_STEM_SCORE
    if (np.abs(sample.pairs - (i, j)) <= MAX_SHIFT).all(1).sum() >= MIN_STEM_LENGTH:
        return best
    for a, b in product(range(i - MAX_SHIFT, i + MAX_SHIFT + 1), range(j - MAX_SHIFT, j + MAX_SHIFT + 1)):
        if can_pair(a, b):
            outward = next(k for k in range(len(codes)) if not can_pair(a - k - 1, b + k + 1))
            inward = next(k for k in range(len(codes)) if not can_pair(a + k, b - k))
            steps = range(-outward, inward)
            score = sum(get_stack_score(codes, stack_scores, a + k, b - k) for k in steps[:-1])
            if score > best_score:
                best, best_score = np.array([(a + k, b - k) for k in steps]), score
    return best

"""The locator's library: the consensus sequences of clusters of training records."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from knotfold_tool.core.alphabet import N
from knotfold_tool.core.arrays import Codes
from knotfold_tool.models.hybrid.locator import Locator, serialize_library
from knotfold_tool.training.data.alignment import align_samples
from knotfold_tool.training.data.corpus import Record
from knotfold_tool.training.data.samples import Sample

COVERING_SCORE, COVERING_SCORE_PER_BASE = 45, 0.28
"""A record joins the cluster of a center that it hits with this score, if their lengths are similar."""
MAX_LENGTH_RATIO = 1.25
MAX_VOTER_COUNT = 30
MAX_ENTRY_LENGTH = 4500


def build_library(records: Sequence[Record], seed: int = 0, initial: bytes | None = None) -> bytes:
    """Return the serialized library of ``records``. It keeps the entries of the library ``initial``."""
    usable = [record for record in records if len(record) <= MAX_ENTRY_LENGTH]
    shuffled = [usable[index] for index in np.random.default_rng(seed).permutation(len(usable))]
    entries = [] if initial is None else Locator(initial).list_sequences()
    return serialize_library([*entries, *map(compute_consensus, cluster_records(shuffled, entries))])


def cluster_records(records: Sequence[Record], entries: Sequence[Codes]) -> list[list[Sample]]:
    """Return clusters of the records that ``entries`` do not cover. A cluster's first sample is its center.

    In each round, some records of every group become centers, and the others join a center if they can.
    """
    clusters = [[Sample.create_background(codes)] for codes in entries]
    remaining, center_count = list(records), 0.6 if entries else 1.0  # Below 1, a round adds no center.
    while remaining:
        groups = defaultdict(list)
        for record in remaining:
            groups[record.group].append(record)
        clusters += [[record.sample] for group in groups.values() for record in group[: int(center_count)]]
        locator = Locator(serialize_library([cluster[0].codes for cluster in clusters]))
        remaining = []
        for record in (record for group in groups.values() for record in group[int(center_count) :]):
            for hit in locator.find_hits(record.sample.codes):
                shorter, longer = sorted((len(record), len(clusters[hit.entry][0].codes)))
                is_similar = hit.score >= COVERING_SCORE + COVERING_SCORE_PER_BASE * longer
                if is_similar and longer <= MAX_LENGTH_RATIO * shorter:
                    clusters[hit.entry].append(record.sample)
                    break
            else:
                remaining.append(record)
        center_count *= 1.7
    return clusters[len(entries) :]


def compute_consensus(cluster: Sequence[Sample]) -> Codes:
    """Return the majority base at each position of the center, which also breaks ties."""
    center, *members = cluster[: MAX_VOTER_COUNT + 1]
    votes = 1.5 * np.eye(N + 1)[center.codes]
    for member in members:
        aligned = align_samples(center, member)
        votes[aligned >= 0, member.codes[aligned[aligned >= 0]]] += 1
    return votes[:, :N].argmax(1).astype(np.uint8)

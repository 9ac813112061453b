"""What the specialist reads, and how its outputs are combined."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knotfold_tool.models.hybrid.cascade import PROPOSAL_COUNT, plan_reads, propose_pairs, select_segments
from knotfold_tool.models.hybrid.locator import Hit, Locator, serialize_library

ENTRY = np.random.default_rng(0).integers(0, 4, 100).astype(np.uint8)
LOCATOR = Locator(serialize_library([ENTRY]))


def embed_entry(flank_length, copy_count=1):
    flank = np.random.default_rng(1).integers(0, 4, flank_length).astype(np.uint8)
    return np.concatenate([flank, *[ENTRY] * copy_count, flank])


def create_specialist(probability_by_length):
    """Its partners for each base are the last base, unpaired, and the 3′ end token."""

    def propose(sequences):
        outputs = []
        for length in map(len, sequences):
            partners = np.tile(np.resize([length - 1, -1, length], PROPOSAL_COUNT), (length, 1))
            outputs.append(
                (
                    partners,
                    np.full(partners.shape, probability_by_length[length], np.float32),
                    np.float32([0.9]),
                )
            )
        return outputs

    return propose


@pytest.mark.parametrize(
    ("flank_length", "copy_count", "expected"),
    [
        (150, 0, [(0, 300)]),
        (300, 0, []),
        (5, 1, [(0, 110)]),
        (50, 1, [(0, 200), (50, 150)]),
        (300, 1, [(300, 400)]),
        (75, 3, [(0, 450), (75, 175), (175, 275), (275, 375)]),
    ],
)
def test_reads_depend_on_the_length_and_the_familiar_stretches(flank_length, copy_count, expected):
    reads = plan_reads(embed_entry(flank_length, copy_count), LOCATOR)
    assert sorted((read.start, read.stop) for read in reads) == expected


def test_without_a_locator_every_sequence_is_read_whole():
    assert plan_reads(embed_entry(300), None) == [slice(0, 700)]


@given(st.integers(1, 900), st.lists(st.tuples(st.integers(-200, 900), st.integers(1, 400)), max_size=8))
def test_segments_are_disjoint_and_within_hits(length, ranges):
    hits = [Hit(50, 0, start, start + size) for start, size in ranges if start + size > 0]
    coverage = np.zeros(length, int)
    for segment in select_segments(hits, length):
        assert 0 <= segment.start < segment.stop <= length
        assert any(hit.start <= segment.start and segment.stop <= hit.stop for hit in hits)
        coverage[segment] += 1
    assert coverage.max() <= 1


def test_partners_of_a_segment_are_shifted_into_the_whole_sequence():
    unfamiliar, embedded = propose_pairs(
        [embed_entry(300, 0), embed_entry(300)], create_specialist({100: 0.2}), LOCATOR
    )
    assert not unfamiliar.specialized.any() and not unfamiliar.probabilities.any()
    assert embedded.partners[300, :3].tolist() == [399, -1, 700]
    assert np.flatnonzero(embedded.specialized).tolist() == list(range(300, 400))
    assert (embedded.partners[:300] == -1).all()


@pytest.mark.parametrize(("probability", "partner"), [(0.1, 199), (0.3, 149)])
def test_segment_replaces_the_whole_read_only_if_it_is_more_certain(probability, partner):
    [proposal] = propose_pairs([embed_entry(50)], create_specialist({200: 0.2, 100: probability}), LOCATOR)
    assert proposal.partners[[0, 60], 0].tolist() == [199, partner]

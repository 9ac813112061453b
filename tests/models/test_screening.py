"""The segments that a format 3 model's screener selects for the specialist."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from knotfold_tool.models.hybrid.screening import propose_screened_pairs, select_segments


def build_scores(length, *ranges):
    scores = np.zeros(length, np.float32)
    for start, stop in ranges:
        scores[start:stop] = 1
    return scores


def test_low_scores_and_short_peaks_select_nothing():
    assert select_segments(build_scores(300), 0.5) == []
    assert select_segments(build_scores(300, (100, 110)), 0.5) == []


def test_element_is_selected_with_a_margin():
    assert select_segments(build_scores(700, (300, 380)), 0.5) == [slice(280, 400)]


def test_mostly_covered_sequence_is_read_whole():
    assert select_segments(build_scores(1500, (0, 600), (800, 1400)), 0.5) == [slice(0, 1500)]
    assert select_segments(build_scores(12, (0, 12)), 0.5) == [slice(0, 12)]


@given(st.integers(5, 900), st.lists(st.tuples(st.integers(0, 900), st.integers(1, 120)), max_size=6))
def test_segments_are_ordered_disjoint_and_in_range(length, runs):
    segments = select_segments(build_scores(length, *((start, start + size) for start, size in runs)), 0.5)
    bounds = [bound for segment in segments for bound in (segment.start, segment.stop)]
    assert bounds == sorted(set(bounds)) and all(0 <= bound <= length for bound in bounds)


def test_specialist_partners_are_shifted_into_the_whole_sequence():
    def screen(sequences):
        return [(np.full((700, 3), -1), np.zeros((700, 3), np.float32), build_scores(700, (300, 380)))]

    def specialize(sequences):
        [length] = map(len, sequences)
        partners = np.tile([length - 1, -1, length], (length, 1))  # the last base, unpaired, the end token
        return [(partners, np.ones((length, 3), np.float32), np.float32([0.9]))]

    [proposal] = propose_screened_pairs([np.zeros(700, np.uint8)], screen, specialize, 0.5)
    assert proposal.partners[280].tolist() == [399, -1, 700]
    assert np.flatnonzero(proposal.specialized).tolist() == list(range(280, 400))
    assert (proposal.partners[:280] == -1).all()

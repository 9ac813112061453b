"""Tandem repeats, whose helices can slip."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from knotfold_tool import predict
from knotfold_tool.core.alphabet import encode
from knotfold_tool.models.hybrid.repeats import find_repeat_tracts

UPSTREAM, DOWNSTREAM = (
    "AUGGCGACCCUGGAAAAGCUGAUGAAGGCCUUCGAGUCCCUCAAGUCCUUC",
    "CAACAGCCGCCACCGCUUCCUCAGCUUCCUGAGGAG",
)


def measure_paired_share(prediction, start, stop):
    return 2 * ((prediction.pairs >= start) & (prediction.pairs < stop)).all(1).sum() / (stop - start)


@given(st.text("ACGU", min_size=1, max_size=12), st.integers(24, 90))
def test_a_tract_covers_a_repeat_and_its_interruption(unit, length):
    repeat = (unit * 90)[:length]
    assert find_repeat_tracts(encode(UPSTREAM + "N" + repeat + "N" + repeat + "N" + DOWNSTREAM)) == [
        range(len(UPSTREAM) + 1, len(UPSTREAM) + 2 + 2 * length)
    ]


@given(st.sampled_from(["CAG", "CUG", "CCG", "CGG", "GGGGCC", "CCUG", "AU"]), st.integers(12, 120))
def test_an_expanded_repeat_folds_into_a_hairpin(unit, count):
    prediction = predict(unit * count)
    assert measure_paired_share(prediction, 0, len(unit) * count) > 0.38 and prediction.knot_type == "none"


@pytest.mark.parametrize("sequence", ["CAG" * 45, "CUG" * 500, "G" * 20 + "AAAA" + "C" * 50])
def test_a_slipping_helix_gets_one_register_with_computed_probabilities(sequence):
    prediction = predict(sequence)
    assert measure_paired_share(prediction, 0, len(sequence)) > 0.5
    assert np.bincount(prediction.pairs.sum(1)).max() > 0.9 * len(prediction.pairs)
    assert len(np.unique(prediction.probabilities)) > 2
    assert prediction.pair_probabilities.matrix().sum(1).max() <= 1 + 1e-9


@pytest.mark.parametrize("padding", [0, 2400])
def test_a_repeat_folds_inside_a_transcript_whole_or_in_windows(padding):
    rng = np.random.default_rng(0)
    before, after = ("".join(rng.choice(list("ACGU"), padding)) for _ in range(2))
    prediction = predict(before + UPSTREAM + "CAG" * 65 + DOWNSTREAM + after)
    assert measure_paired_share(prediction, padding + len(UPSTREAM), padding + len(UPSTREAM) + 195) > 0.5


def test_the_register_follows_a_forced_pair():
    prediction = predict("CAG" * 45, constraints="(" + "." * 103 + ")" + "." * 30)
    assert (prediction.pairs.sum(1) == 104).sum() >= 30 and prediction.knot_type == "none"


@given(st.text("ACGU", min_size=2, max_size=4), st.integers(8, 30))
@example("CAG", 7)
@example("UGC", 12)
@example("CGAG", 17)
def test_two_registers_of_a_repeat_make_no_pseudoknot(unit, count):
    assert predict(unit * count).knot_type == "none"


@pytest.mark.parametrize("count", [9, 40])
@pytest.mark.parametrize("unit", ["GAA", "GGA", "AAGG", "CA", "UC"])
def test_a_repeat_that_cannot_pair_gets_no_pairs(unit, count):
    assert len(predict(unit * count).pairs) == 0

"""The scores and fields of a decoded record."""

import math
import pickle

import numpy as np
import pytest
from pair_matrices import build_matrix, build_stem

from knotfold_tool.core.molecule import Molecule
from knotfold_tool.core.pairs import create_empty_pairs
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.decode import Decoding
from knotfold_tool.prediction.confidence import (
    FEATURE_NAMES,
    compute_confidence_features,
    compute_confidence_index,
    compute_expected_f1,
)
from knotfold_tool.prediction.result import decode_record

PROBABILITIES = PairProbabilities.from_matrix(build_matrix(20, {(0, 9): 1.0, (1, 8): 0.6, (10, 19): 0.2}))
PLUG_IN_F1 = 2 * 1.6 / (2 + 1.8)
IDENTITY_CALIBRATION = (0, 0, 1, 0, 0, 0, 0)


def test_confidence_features_match_their_definitions():
    features = compute_confidence_features(PROBABILITIES, np.array([[0, 9], [1, 8]]))
    expected = [1, PLUG_IN_F1, math.log(16 / 3), 0.8, 0.5, math.log(20), 0.1, 0.5, 0.2]
    assert features == pytest.approx(expected)
    assert len(features) == len(FEATURE_NAMES)
    assert compute_expected_f1(features) == pytest.approx(PLUG_IN_F1)
    assert compute_expected_f1(features, IDENTITY_CALIBRATION) == pytest.approx(PLUG_IN_F1)
    assert compute_expected_f1(compute_confidence_features(PROBABILITIES, create_empty_pairs())) == 0


def test_confidence_index_needs_a_negative_potential():
    assert compute_confidence_index(-6.0, 2) == pytest.approx(math.log(3))
    assert compute_confidence_index(0.0, 0) is None


def test_expected_f1_is_the_mean_over_calibrations():
    calibrations = (IDENTITY_CALIBRATION, (0,) * 7)
    request = FoldRequest(Molecule("A" * 20))
    prediction = decode_record(request, PROBABILITIES, Decoding(), calibrations=calibrations)
    assert prediction.expected_f1 == pytest.approx((PLUG_IN_F1 + 0.5) / 2)
    assert prediction.calibrations == calibrations


def test_reported_probabilities_follow_the_pair_rules():
    matrix = build_matrix(10, build_stem(0, 9, 4, 0.985))
    prediction = decode_record(
        FoldRequest(Molecule("GGCGAACCCC")),
        PairProbabilities.from_matrix(matrix),
        Decoding(pairs="canonical"),
    )
    assert prediction.pair_probabilities.pairs.tolist() == [[0, 9], [1, 8]]
    assert prediction.paired_probability[2:8].sum() == 0


def test_prediction_keeps_its_strands_and_can_be_pickled():
    probabilities = PairProbabilities.from_matrix(build_matrix(6, build_stem(0, 5, 3, 0.5)))
    prediction = decode_record(FoldRequest(Molecule("GGGCCC", (3,))), probabilities, Decoding(), name="a b")
    copy = pickle.loads(pickle.dumps(prediction))
    assert (copy.name, copy.dot_bracket, copy.strand_starts, copy.circular) == ("a b", "(((&)))", (3,), False)
    assert copy.entropy == pytest.approx([1] * 6)

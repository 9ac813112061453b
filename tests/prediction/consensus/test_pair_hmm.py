"""The kernels of consensus prediction, against enumeration and dense algebra."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knotfold_tool.prediction.consensus import pair_hmm
from knotfold_tool.prediction.consensus.sparse import SparseMatrix, add_triple_product

SEEDS = st.integers(0, 2**32 - 1)


def compute_gap_weight(positions, length):
    gaps = np.diff(positions) - 1
    terminal_count = (positions[0] > 0) + (positions[-1] < length - 1)
    internal = pair_hmm.GAP_OPEN * pair_hmm.GAP_EXTEND ** (gaps[gaps > 0] - 1)
    return internal.prod() * pair_hmm.TERMINAL_GAP**terminal_count


@given(st.integers(1, 5), st.integers(1, 5), SEEDS)
def test_match_probabilities_equal_enumeration(row_count, column_count, seed):
    odds = np.random.default_rng(seed).uniform(0.1, 5, (row_count, column_count)).astype(np.float32)
    expected, total = np.zeros(odds.shape), 0.0
    for match_count in range(1, min(odds.shape) + 1):
        for rows in combinations(range(row_count), match_count):
            for columns in combinations(range(column_count), match_count):
                gap_weight = compute_gap_weight(rows, row_count) * compute_gap_weight(columns, column_count)
                weight = odds[rows, columns].prod() * gap_weight
                expected[rows, columns] += weight
                total += weight
    assert pair_hmm.compute_match_probabilities(odds) == pytest.approx(np.log(total), abs=1e-5)
    np.testing.assert_allclose(odds, expected / total, atol=1e-5)


@pytest.mark.parametrize("start", [0, 400, 800])
@pytest.mark.parametrize("transposes", [False, True])
def test_long_fragment_aligns_without_underflow(start, transposes):
    codes = np.random.default_rng(0).integers(4, size=2000)
    odds = np.where(codes[:, None] == codes[start : start + 1200], 3, 0.4).astype(np.float32)
    odds = odds.T.copy() if transposes else odds
    pair_hmm.compute_match_probabilities(odds)
    assert odds.diagonal(start if transposes else -start).mean() > 0.97
    assert odds.sum(axis=0).max() < 1.001


@given(SEEDS)
def test_triple_product_equals_dense_product(seed):
    rng = np.random.default_rng(seed)
    left, middle, right = (
        SparseMatrix.from_dense(rng.random(shape, np.float32), 0.6) for shape in ((4, 3), (5, 4), (5, 6))
    )
    total = np.ones((3, 6), np.float32)
    add_triple_product(total, left, middle.transpose(), right, 2)
    expected = 1 + 2 * left.to_dense().T @ middle.to_dense().T @ right.to_dense()
    np.testing.assert_allclose(total, expected, rtol=1e-5)

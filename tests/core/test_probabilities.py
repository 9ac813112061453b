import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pair_matrices import build_matrix, random_matrices, stem_matrices

from knotfold_tool.core.molecule import Molecule, PairRules
from knotfold_tool.core.probabilities import PairProbabilities


def test_matrix_may_fill_either_triangle_or_both():
    upper = build_matrix(6, {(0, 5): 0.8, (0, 4): 0.6})
    for matrix in (upper, upper.T, upper + upper.T + np.eye(6), (upper + upper.T).astype(np.float32)):
        probabilities = PairProbabilities.from_matrix(matrix)
        assert probabilities.matrix() == pytest.approx(upper + upper.T)
        assert probabilities.compute_paired_probabilities() == pytest.approx([1, 0, 0, 0, 0.6, 0.8])
        assert probabilities.get_values(np.array([[0, 1], [0, 5], [1, 5]])) == pytest.approx([0, 0.8, 0])


@given(random_matrices(), st.integers(1, 2))
def test_normalize_bounds_each_row_sum_and_scales_only_pairs_in_excess(rna, max_partners):
    original = PairProbabilities.from_matrix(rna[1])
    normalized = original.normalize(max_partners)
    assert normalized.matrix().sum(axis=1).max() <= max_partners
    is_within_limit = (original.matrix().sum(axis=1)[original.pairs] <= max_partners).all(axis=1)
    assert normalized.values[is_within_limit] == pytest.approx(original.values[is_within_limit], abs=2e-6)
    assert all(float(f"{value:.6f}") == value for value in normalized.values)


@given(random_matrices())
def test_entropy_matches_its_definition(rna):
    probabilities = PairProbabilities.from_matrix(rna[1]).normalize()
    expected = [
        -sum(p * math.log2(p) for p in (*row, 1 - row.sum()) if p > 0) for row in probabilities.matrix()
    ]
    assert probabilities.compute_entropy() == pytest.approx(expected, abs=1e-9)


def test_entropy_scales_probabilities_that_sum_to_more_than_one():
    entropy = PairProbabilities.from_matrix(build_matrix(6, {(0, 4): 1.0, (0, 5): 1.0})).compute_entropy()
    assert entropy.tolist() == [1, 0, 0, 0, 0, 0]


def test_select_allowed_applies_new_rules_and_molecules():
    probabilities = PairProbabilities.from_matrix(build_matrix(7, {(0, 6): 0.9, (1, 5): 0.9}))
    allowed = probabilities.select_allowed(Molecule("GGAAACC"), PairRules())
    assert len(allowed.values) == 2
    assert len(allowed.select_allowed(Molecule("GCAAACC"), PairRules()).values) == 0
    assert len(allowed.select_allowed(Molecule("GGAAACC"), PairRules(min_hairpin=4)).values) == 0


@given(stem_matrices(), st.sampled_from([{}, {"circular": True}, {"strand_starts": (4,)}]))
def test_exclude_lone_pairs_limits_each_pair_to_its_stacked_neighbors(rna, fields):
    molecule, length = Molecule(rna[0], **fields), len(rna[0])
    probabilities = PairProbabilities.from_matrix(rna[1]).normalize()
    matrix = probabilities.matrix()
    has_bond_before = np.ones(length, bool)
    has_bond_before[[] if molecule.circular else [0, *molecule.strand_starts]] = False
    neighbors = np.roll(matrix, (1, -1), axis=(0, 1)) * np.outer(
        has_bond_before, np.roll(has_bond_before, -1)
    )
    limited = probabilities.exclude_lone_pairs(molecule)
    np.testing.assert_allclose(limited.matrix(), np.minimum(matrix, neighbors + neighbors.T), atol=1e-12)
    np.testing.assert_array_equal(limited.exclude_lone_pairs(molecule).values, limited.values)

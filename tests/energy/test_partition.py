"""The partition function of a single linear strand."""

import numpy as np
import pytest
from enumeration import draw_factors, sum_structures
from hypothesis import example, given, settings
from hypothesis import strategies as st

from knotfold_tool.core.alphabet import encode
from knotfold_tool.energy import parameters as p
from knotfold_tool.energy.partition import (
    compute_ensembles,
    compute_expectation,
    compute_pair_probabilities,
    compute_pair_probabilities_for_sets,
)
from knotfold_tool.energy.restraints import Restraints
from knotfold_tool.models.registry import load_model


@pytest.fixture(scope="module")
def factor_sets():
    return load_model().factors


def draw_codes(length, seed=0):
    return np.random.default_rng(seed).integers(0, 4, length).astype(np.uint8)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.text("ACGUGCN", max_size=19), st.integers(0, 99), st.integers(4, 25), st.integers(3, 4))
@example("GGGAAACAGAAAUCGAAACUC", 0, 21, 3)  # Multiloops.
@example("GAGAAACGAAACCAGGAAACGAAAUCAC", 1, 13, 3)  # Multiloops in a band that excludes the first bases.
def test_ensembles_equal_enumeration(sequence, seed, max_span, min_hairpin):
    codes, length, rng = encode(sequence), len(sequence), np.random.default_rng(seed)
    factors, bonus = draw_factors(seed, 2), rng.uniform(0.5, 2, (length, length))
    restraints = Restraints(rng.uniform(0.5, 2, length), np.full(length, -1), max_span, None, min_hairpin)
    ensembles = compute_ensembles(codes, factors, restraints, bonus)
    for index in range(2):
        log_z, expected = sum_structures(codes, factors[index], restraints, bonus)
        assert ensembles.log_z[index] == pytest.approx(log_z, abs=2e-4)
        np.testing.assert_allclose(ensembles.probabilities[index], expected, atol=2e-4)


def test_each_weight_set_gives_the_result_that_it_gives_alone(factor_sets):
    codes, restraints = draw_codes(150), Restraints.none(150)
    three_sets = np.vstack((factor_sets[0], draw_factors(0), factor_sets[-1]))
    together = compute_pair_probabilities_for_sets(codes, three_sets, restraints)
    for factors, probabilities in zip(three_sets, together, strict=True):
        np.testing.assert_allclose(
            probabilities, compute_pair_probabilities(codes, factors, restraints), atol=1e-3
        )


def test_result_does_not_depend_on_the_previous_call(factor_sets):
    codes, restraints = draw_codes(90), Restraints.none(90)._replace(max_span=40)
    expected = compute_pair_probabilities_for_sets(codes, factor_sets, restraints)
    compute_pair_probabilities_for_sets(draw_codes(200), factor_sets * np.nan, Restraints.none(200))
    np.testing.assert_array_equal(
        compute_pair_probabilities_for_sets(codes, factor_sets, restraints), expected
    )


def test_max_span_equals_a_bonus_that_forbids_longer_pairs(factor_sets):
    codes, restraints = draw_codes(200), Restraints.none(200)
    bonus = 1.0 * (np.subtract.outer(range(200), range(200)) <= 70)
    banded = compute_pair_probabilities_for_sets(codes, factor_sets, restraints._replace(max_span=70))
    expected = compute_pair_probabilities_for_sets(codes, factor_sets, restraints, bonus)
    np.testing.assert_allclose(banded, expected, atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_counts_are_the_gradient_of_log_z(seed, factor_sets):
    codes, restraints = draw_codes(80, seed), Restraints.none(80)
    direction = np.random.default_rng(seed).normal(size=p.SIZE)
    direction[list(p.PER_BASE_TERMS)] = 0
    log_z, _, counts = compute_expectation(codes, factor_sets[0], restraints)
    perturbed = compute_expectation(codes, factor_sets[0] * np.exp(1e-7 * direction), restraints).log_z
    assert (perturbed - log_z) / 1e-7 == pytest.approx(counts @ direction, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize(("pair_count", "exponent"), [(100, 3), (1000, 1)])
def test_helix_with_many_registers_does_not_overflow(pair_count, exponent, factor_sets):
    codes = encode("G" * pair_count + "AAAA" + "C" * (3 * pair_count // 2))
    probabilities = compute_pair_probabilities_for_sets(
        codes, factor_sets**exponent, Restraints.none(len(codes))
    )
    np.testing.assert_allclose(probabilities.sum(axis=(1, 2)), pair_count, rtol=0.01)


def test_long_gc_helix_does_not_overflow(factor_sets):
    stem = "".join(np.random.default_rng(0).choice(list("GC"), 600))
    codes = encode(stem + "GAAA" + stem[::-1].translate(str.maketrans("GC", "CG")) + "A" * 1000)
    probabilities = compute_pair_probabilities(codes, factor_sets[0], Restraints.none(len(codes)))
    assert (probabilities + probabilities.T).sum(axis=1).max() <= 1 + 1e-6
    assert probabilities[1203 - np.arange(600), np.arange(600)].mean() > 0.95


def test_arguments_of_different_lengths_are_rejected():
    codes, factors = draw_codes(10), draw_factors(0)[0]
    with pytest.raises(ValueError, match="`restraints`"):
        compute_pair_probabilities(codes, factors, Restraints.none(9))
    with pytest.raises(ValueError, match="`bonus`"):
        compute_pair_probabilities(codes, factors, Restraints.none(10), np.ones((9, 9)))

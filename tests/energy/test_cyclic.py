"""The partition function of circles and of several strands."""

import numpy as np
import pytest
from enumeration import draw_factors, sum_structures
from hypothesis import example, given, settings
from hypothesis import strategies as st

from knotfold_tool.core.alphabet import encode
from knotfold_tool.core.molecule import split_strands
from knotfold_tool.energy.partition import compute_ensembles, compute_expectation
from knotfold_tool.energy.restraints import Restraints
from knotfold_tool.models.registry import load_model


def fold(text, factor_sets, circular=False):
    """Return the log partition functions and the symmetric probability matrices of strands joined by &."""
    sequence, strand_starts = split_strands(text)
    restraints = Restraints.none(len(sequence))._replace(strand_starts=strand_starts, circular=circular)
    log_z, probabilities = compute_ensembles(encode(sequence), factor_sets, restraints)
    return log_z, probabilities + probabilities.transpose(0, 2, 1)


def draw_sequence(length, seed, alphabet="ACGU"):
    return "".join(np.random.default_rng(seed).choice(list(alphabet), length))


def assert_equals_enumeration(text, seed, circular):
    sequence, strand_starts = split_strands(text)
    codes, length, rng = encode(sequence), len(sequence), np.random.default_rng(seed)
    factor_sets, bonus = draw_factors(seed, 2), rng.uniform(0.5, 2, (length, length))
    restraints = Restraints.none(length)._replace(strand_starts=strand_starts, circular=circular)
    restraints = restraints._replace(association_factor=rng.uniform(0.1, 2))
    if seed % 2:
        factor, direction = rng.choice([0, 0.5, 1, 2, 3, 4], length), rng.choice([-1, 0, 0, 0, 0, 1], length)
        restraints = restraints._replace(factor=factor, direction=direction, max_span=8, min_hairpin=4)
        restraints.partner[[0, -1]] = length - 1, 0
    ensembles = compute_ensembles(codes, factor_sets, restraints, bonus)
    for index, factors in enumerate(factor_sets):
        log_z, expected = sum_structures(codes, factors, restraints, bonus)
        assert ensembles.log_z[index] == pytest.approx(log_z, abs=1e-5)
        np.testing.assert_allclose(ensembles.probabilities[index], expected, atol=1e-5)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.text("ACGUGCN", min_size=1, max_size=21), st.integers(0, 99))
@example("GGAAACGAAAUCGAAACUAC", 0)  # Multiloops.
@example("CCAAAGGGGAUAACC", 2)  # A stack across the origin.
def test_circle_equals_enumeration(sequence, seed):
    assert_equals_enumeration(sequence, seed, circular=True)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.text("ACGUGCN", min_size=1, max_size=5), min_size=2, max_size=4), st.integers(0, 99))
@example(["GGAAACAG", "CGAAACC"], 0)  # A multiloop with an intermolecular branch.
@example(["GGAAACAG", "CGAAACC"], 1)
@example(["GGAC", "GUAG", "CUCC"], 2)  # A three-way junction.
def test_complex_equals_enumeration(strands, seed):
    assert_equals_enumeration("&".join(strands), seed, circular=False)


@pytest.mark.parametrize("shift", [1, 37, 150])
def test_rotating_a_circle_rotates_its_probabilities(shift):
    sequence, factor_sets = draw_sequence(300, 0), load_model().factors
    log_z, expected = fold(sequence, factor_sets, circular=True)
    rotated_log_z, rotated = fold(sequence[shift:] + sequence[:shift], factor_sets, circular=True)
    assert expected.max() > 0.9
    np.testing.assert_allclose(rotated_log_z, log_z, atol=1e-4)
    np.testing.assert_allclose(np.roll(rotated, (shift, shift), (1, 2)), expected, atol=1e-4)


def test_swapping_two_strands_swaps_their_probabilities():
    first, second, factor_sets = draw_sequence(70, 1), draw_sequence(230, 2), load_model().factors
    log_z, expected = fold(f"{first}&{second}", factor_sets)
    swapped_log_z, swapped = fold(f"{second}&{first}", factor_sets)
    assert expected[:, :70, 70:].sum() > 1
    np.testing.assert_allclose(swapped_log_z, log_z, atol=1e-4)
    np.testing.assert_allclose(np.roll(swapped, (70, 70), (1, 2)), expected, atol=1e-4)


@pytest.mark.parametrize("template", ["{}&{}", "{}GAAA{}GAAA"])
def test_long_gc_duplex_does_not_overflow(template):
    stem = draw_sequence(400, 0, "GC")
    text = template.format(stem, stem[::-1].translate(str.maketrans("GC", "CG")))
    circular = "&" not in text
    _, probabilities = fold(text, load_model().factors, circular)
    assert probabilities.sum(axis=2).max() <= 1 + 1e-6
    assert probabilities[:, np.arange(400), 799 + 4 * circular - np.arange(400)].mean() > 0.95


def test_expected_counts_reject_a_circle():
    with pytest.raises(ValueError, match="`circular`"):
        compute_expectation(
            encode("GGGAAACCC"), draw_factors(0)[0], Restraints.none(9)._replace(circular=True)
        )

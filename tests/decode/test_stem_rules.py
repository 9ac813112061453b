"""Lone pairs and pseudoknot support, for one strand, several strands and circles."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pair_matrices import (
    build_matrix,
    build_stem,
    count_max_partners,
    decode_matrix,
    find_lone_pairs,
    has_crossing,
    stem_matrices,
)

from knotfold_tool.core.evidence import Evidence
from knotfold_tool.core.molecule import Molecule
from knotfold_tool.decode.settings import DECODERS

decoders = st.sampled_from(DECODERS)


def decode_stems(probability_by_pair, evidence=None, lone_pairs=False, **molecule):
    matrix = build_matrix(40, probability_by_pair)
    return decode_matrix(Molecule("A" * 40, **molecule), matrix, evidence, lone_pairs=lone_pairs)


def rotate_pairs(pairs, shift, length):
    return sorted(tuple(sorted((index - shift) % length for index in pair)) for pair in pairs)


@settings(max_examples=200)
@given(stem_matrices(), decoders, st.sampled_from(["any", "canonical"]))
def test_result_has_no_lone_pairs(rna, decoder, pair_set):
    pairs = decode_matrix(*rna, decoder=decoder, pairs=pair_set, lone_pairs=False)
    assert not find_lone_pairs(pairs) and count_max_partners(pairs) <= 1 and pairs == sorted(pairs)
    assert all(j - i > 3 for i, j in pairs)
    assert decoder != "nested" or not has_crossing(pairs)


@given(st.lists(stem_matrices(40, 40), min_size=2, max_size=4), st.integers(0, 2**32), decoders)
def test_mixture_of_nested_structures_gives_no_pseudoknot(rnas, seed, decoder):
    weights = np.random.default_rng(seed).dirichlet(np.full(len(rnas), 4.0))
    matrix = sum(
        build_matrix(40, dict.fromkeys(decode_matrix(*rna, decoder="nested"), weight))
        for rna, weight in zip(rnas, weights, strict=True)
    )
    assert not has_crossing(decode_matrix("A" * 40, matrix, decoder=decoder, penalty=3, lone_pairs=False))


def test_weaker_of_two_exclusive_stems_is_removed_unless_lone_pairs_are_allowed():
    weaker, stronger = build_stem(0, 20, 4, 0.4), build_stem(8, 30, 4, 0.55)
    assert decode_stems(weaker | stronger) == sorted(stronger)
    assert decode_stems(weaker | stronger, lone_pairs=True) == sorted(weaker | stronger)


@pytest.mark.parametrize(
    ("size", "probability", "is_kept"), [(1, 0.99, False), (2, 0.5, False), (2, 0.7, True), (3, 0.3, True)]
)
def test_pseudoknot_needs_a_supported_stem(size, probability, is_kept):
    main, crossing = build_stem(0, 20, 5, 0.99), build_stem(8, 30, size, probability)
    assert decode_stems(main | crossing) == sorted(main | crossing if is_kept else main)


def test_lone_pair_is_extended_only_if_the_stack_lowers_the_potential():
    assert decode_stems({(5, 20): 0.9, (4, 21): 0.1, (6, 19): 0.2}) == [(5, 20), (6, 19)]
    assert decode_stems({(5, 20): 0.3, (6, 19): 0.1}) == []


def test_lone_pair_is_not_extended_into_a_paired_base():
    stem = build_stem(6, 15, 3, 0.7)
    assert decode_stems({(5, 20): 0.9, (6, 19): 0.2} | stem) == sorted(stem)


def test_forced_lone_pair_is_kept_and_supports_its_neighbor():
    evidence = Evidence(forced_pairs=[(0, 10), (20, 30)])
    assert decode_stems({(21, 29): 0.9}, evidence) == [(0, 10), (20, 30), (21, 29)]


def test_duplex_closes_without_a_hairpin_loop():
    duplex = build_stem(15, 24, 5, 0.9)
    assert decode_stems(duplex, strand_starts=(20,)) == sorted(duplex)
    assert decode_stems(duplex) == sorted(duplex)[:3]


def test_pairs_do_not_stack_across_a_nick():
    stem = build_stem(4, 30, 3, 0.9)
    assert decode_stems(stem, strand_starts=(5,)) == [(5, 29), (6, 28)]


def test_circle_has_a_hairpin_loop_and_stacking_across_its_origin():
    assert decode_stems(build_stem(0, 39, 4, 0.9), circular=True) == [(2, 37), (3, 36)]
    across_origin = {(0, 20): 0.9, (21, 39): 0.9}
    assert decode_stems(across_origin, circular=True) == sorted(across_origin)
    assert decode_stems(across_origin) == []


@settings(max_examples=200)
@given(stem_matrices(), st.integers(1, 7), decoders, st.booleans(), st.booleans())
def test_rotating_a_circle_or_swapping_strands_gives_the_same_pairs(
    rna, shift, decoder, lone_pairs, circular
):
    (sequence, matrix), length = rna, len(rna[0])
    original = Molecule(sequence, () if circular else (shift,), circular)
    rotated = Molecule(sequence[shift:] + sequence[:shift], () if circular else (length - shift,), circular)
    choices = {"decoder": decoder, "pairs": "canonical", "lone_pairs": lone_pairs}
    expected = rotate_pairs(decode_matrix(original, matrix, **choices), shift, length)
    assert decode_matrix(rotated, np.roll(matrix, -shift, axis=(0, 1)), **choices) == expected

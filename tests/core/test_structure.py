import numpy as np
import pytest
from hypothesis import given
from random_structures import structures

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.pairs import find_stem_rows
from knotfold_tool.core.structure import Structure


def test_pairs_are_sorted_and_merged_with_their_probabilities():
    pairs = np.array([[7, 1], [8, 0], [1, 7]])
    structure = Structure("x", "gggtttccc", pairs, probabilities=[0.5, 0.9, 0.5])
    assert (structure.sequence, structure.dot_bracket) == ("GGGUUUCCC", "((.....))")
    assert structure.probabilities.tolist() == [0.9, 0.5]
    assert pairs.tolist() == [[7, 1], [8, 0], [1, 7]]


@pytest.mark.parametrize("pairs", [[(0, 8)], {(8, 0)}, np.array([[0.0, 8.0]]), np.array([[0, 8]], np.uint8)])
def test_pairs_may_be_any_collection_of_integers(pairs):
    structure = Structure("x", "GGGAAACCC", pairs)
    assert structure.pairs.tolist() == [[0, 8]] and structure.pairs.dtype == np.int64


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"pairs": [(1, 9)]}, r"pair \(1, 9\).*length \(9\)"),
        ({"pairs": [(-1, 5)]}, r"pair \(-1, 5\)"),
        ({"pairs": [(4, 4)]}, "two different"),
        ({"pairs": [(0.5, 8)]}, "integer"),
        ({"pairs": "(((...)))"}, "integer"),
        ({"pairs": [(0, 4, 8)]}, r"shape \(n, 2\)"),
        ({"pairs": [(0, 8), (1,)]}, "equal length"),
        ({"pairs": [(0, 8)], "probabilities": [0.5, 0.5]}, "for 1 pairs"),
        ({"pairs": [(0, 8)], "probabilities": [1.5]}, "between 0 and 1"),
        ({"reactivity": [0.1] * 8}, "8 values for 9"),
        ({"strand_starts": [9]}, "a strand is empty"),
        ({"sequence": "GGm6ACC"}, "'6' at position 4"),
        ({"sequence": None}, "`sequence` must be a string"),
    ],
)
def test_invalid_field_is_rejected(fields, message):
    with pytest.raises(InputError, match=message):
        Structure(**{"name": "x", "sequence": "GGGAAACCC"} | fields)


def test_missing_reactivity_becomes_nan():
    structure = Structure("x", "ACG", reactivity=[0.5, -999, None])
    np.testing.assert_array_equal(structure.reactivity, [0.5, np.nan, np.nan])


@given(structures())
def test_from_dot_bracket_inverts_dot_bracket(structure):
    copy = Structure.from_dot_bracket(structure.sequence, structure.dot_bracket)
    assert copy.pairs.tolist() == structure.pairs.tolist()


@pytest.mark.parametrize(("sequence", "brackets"), [("GG&CC", "((&))"), ("GG&CC", "(())"), ("GGCC", "((&))")])
def test_from_dot_bracket_reads_strands(sequence, brackets):
    structure = Structure.from_dot_bracket(sequence, brackets, "duplex")
    assert (structure.sequence, structure.strand_starts, structure.dot_bracket) == ("GGCC", (2,), "((&))")


@pytest.mark.parametrize(
    ("sequence", "brackets", "message"),
    [
        ("GGACC", "(())", "4 symbols.*5 nucleotides"),
        ("G&GCC", "((&))", "strands"),
        ("GGCC", "(()(", "unbalanced"),
    ],
)
def test_from_dot_bracket_rejects_a_mismatch(sequence, brackets, message):
    with pytest.raises(InputError, match=message):
        Structure.from_dot_bracket(sequence, brackets)


def test_remove_gaps_renumbers_pairs_and_strands():
    structure = Structure.from_dot_bracket("G-G&C--C&--", "(((&)).)&..").remove_gaps()
    assert (structure.sequence, structure.dot_bracket) == ("GGCC", "((&))")


def test_stem_ends_at_a_nick_on_either_side():
    pairs = np.array([[0, 11], [1, 10], [2, 9], [3, 8]])
    assert find_stem_rows(pairs, (6,)) == [[0, 1, 2, 3]]
    assert find_stem_rows(pairs, (1, 9)) == [[0], [1, 2], [3]]


def test_notebook_display_is_an_svg_drawing():
    assert "<svg" in Structure.from_dot_bracket("GGGAAACCC", "(((...)))")._repr_svg_()

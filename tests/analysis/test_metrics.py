import numpy as np
import pytest
from hypothesis import assume, given
from random_structures import build_structure, structures

from knotfold_tool.analysis.metrics import accuracy, mask_compatible_pairs
from knotfold_tool.core.errors import InputError


def test_precision_recall_and_f1():
    result = accuracy("((.(...)..))", "((((....))))")
    assert (result.precision, result.recall, result.f1) == pytest.approx((2 / 3, 1 / 2, 4 / 7))


def test_slip_allows_an_offset_at_one_end_only():
    assert accuracy("(....).", "(.....)").f1 == 0
    assert accuracy("(....).", "(.....)", slip=True).f1 == 1
    assert accuracy(".(...).", "(.....)", slip=True).f1 == 0
    assert accuracy("(...)..", "(.....)", slip=True).f1 == 0


@pytest.mark.parametrize(
    ("predicted", "reference", "expected"),
    [(".....", ".....", 1), ("(...)", ".....", 0), (".....", "(...)", 0)],
)
def test_structures_without_pairs(predicted, reference, expected):
    result = accuracy(predicted, reference)
    assert result.precision == result.recall == result.f1 == result.mcc(5) == expected


def test_structures_are_scored_on_canonical_pairs_that_enclose_three_nucleotides():
    sequence = "GAGGAACCAC"
    predicted, reference = build_structure("(.(....).)", sequence), build_structure("((((..))))", sequence)
    assert accuracy(predicted, reference).f1 == accuracy(predicted.dot_bracket, reference).f1 == 1
    assert accuracy(predicted, reference.pairs.tolist()).f1 == 1
    assert accuracy(predicted, reference, pairs="any").recall == 0.5
    assert accuracy(predicted.pairs, reference.pairs).recall == 0.5


def test_an_ambiguous_reference_letter_takes_the_predicted_letter():
    assert accuracy(build_structure("(...)", "GAAAC"), build_structure("(...)", "NAAAC")).correct == 1


@pytest.mark.parametrize(
    ("predicted", "reference", "options", "message"),
    [
        (
            build_structure("(...)", "GAAAC"),
            build_structure("(...)", "GAUAC"),
            {},
            "A against the reference's U at position 3",
        ),
        ("(....)", build_structure("(...)"), {}, "6 symbols, expected 5"),
        ("(....)", "(...)", {}, "6 symbols, expected 5"),
        ([1, 2, 3], [[0, 4]], {}, r"shape \(n, 2\)"),
        ("(...)", "(...)", {"pairs": "all"}, "`pairs` must be one of canonical, any"),
    ],
)
def test_invalid_arguments(predicted, reference, options, message):
    with pytest.raises(InputError, match=message):
        accuracy(predicted, reference, **options)


def test_compatible_f1_ignores_only_pairs_that_fit_the_reference():
    reference = "((......))......"
    assert accuracy("(((....)))(....)", reference).compatible_f1 == 1
    assert accuracy("((..[...))...]..", reference).compatible_f1 == pytest.approx(0.8)
    assert accuracy("((.....).)......", reference).compatible_f1 == 0.5


@given(structures(), structures(triples=True, max_stems=4))
def test_compatible_pairs_match_the_definition(predicted, reference):
    expected = [
        not any({i, j} & {k, m} or i < k < j < m or k < i < m < j for k, m in reference.pairs.tolist())
        for i, j in predicted.pairs.tolist()
    ]
    assert mask_compatible_pairs(predicted.pairs, reference.pairs).tolist() == expected


@given(structures(), structures())
def test_mcc_is_the_correlation_of_the_contact_maps(predicted, reference):
    assume(len(predicted.pairs) and len(reference.pairs))
    maps = np.zeros((2, 60, 60))
    maps[0][tuple(predicted.pairs.T)] = maps[1][tuple(reference.pairs.T)] = 1
    expected = np.corrcoef(maps[:, *np.triu_indices(60, 1)])[0, 1]
    assert accuracy(predicted.pairs, reference.pairs).mcc(60) == pytest.approx(expected)

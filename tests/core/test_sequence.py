import pytest
from hypothesis import given
from hypothesis import strategies as st

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.sequence import (
    LETTERS,
    clean_columns,
    clean_sequence,
    describe_sequence_difference,
    parse_strands,
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" 1 acgt-ryx\n", "ACGURYN"),
        ("5'-GGG AAA CCC-3'", "GGGAAACCC"),
        ("101 gggaa accca 110\n111 uu 112", "GGGAAACCCAUU"),
        ("gggaa accca 10\nuu 12", "GGGAAACCCAUU"),
        ("GGGAAACCCA GGRYAACCCA GR", "GGGAAACCCAGGRYAACCCAGR"),
        ("GGGaaaRccc", "GGGAAARCCC"),
    ],
)
def test_clean_sequence_normalizes_text(text, expected):
    assert clean_sequence(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Aé", "'é' at position 2"),
        ("GGm6ACC", "only as line numbering"),
        ("GGGAC 2 AGAAA", "the number 2 does not count the 5 nucleotides"),
        ("1 GGGAA\n11 CCCUU", "the number 11 does not count"),
        ("GGGAAACCC mutant", "'mutant' could be a name"),
        ("mGmGGAAACCC", "'mG' could be a modified base"),
        ("GGG&CCC", "expected one strand"),
        ("GGG+CCC", "join strands with '&'"),
        ("--", "empty"),
    ],
)
def test_clean_sequence_rejects_other_text(text, message):
    with pytest.raises(InputError, match=message):
        clean_sequence(text)


def test_clean_columns_keeps_gaps_and_modified_bases_as_positions():
    assert clean_columns("gg.aP~c") == "GG-AN-C"


@given(st.lists(st.text(LETTERS, min_size=1, max_size=30), min_size=1, max_size=5))
def test_parse_strands_returns_offsets_without_separators(strands):
    sequence, starts = parse_strands(" & ".join(strands).lower())
    assert [sequence[i:j] for i, j in zip((0, *starts), (*starts, None), strict=True)] == strands


@pytest.mark.parametrize("text", ["&GGG", "GGG&", "GGG&&CCC", "GGG&--&CCC"])
def test_empty_strand_is_rejected(text):
    with pytest.raises(InputError, match=r"strand \d of \d is empty"):
        parse_strands(text, keep_columns=True)


def test_sequence_difference_ignores_ambiguity_codes():
    assert describe_sequence_difference("GANC", "GAUC") == ""
    assert describe_sequence_difference("GACC", "GAUC") == "C against the reference's U at position 3"
    assert describe_sequence_difference("GA", "GAU") == "2 bases against the reference's 3"

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knotfold_tool.io.delimited import Header, find_header, format_row, split_fields, unescape_cell


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("  1   G  0.5", ["1", "G", "0.5"]),
        ("1 G\t0,5", ["1", "G", "0,5"]),
        ("1;;−0,5;;", ["1", "", "-0,5"]),
        ("1, G, 0.5,", ["1", "G", "0.5"]),
        ('"a, ""b""",2', ['a, "b"', "2"]),
        ("my rna\t1\t9", ["my rna", "1", "9"]),
    ],
)
def test_split_fields_detects_the_separator(line, expected):
    assert split_fields(line) == expected


@given(st.lists(st.text("a=@\"',;-", min_size=2, max_size=6), min_size=1, max_size=4))
def test_written_cells_round_trip(values):
    assert list(map(unescape_cell, split_fields(format_row(*values).rstrip("\n"), "\t"))) == values


def test_header_is_found_below_titles_with_aliases_resolved():
    lines = list(enumerate(["sequence", "", "#ID;Seq;Dot Bracket"], 1))
    expected = Header(3, ";", ["id", "sequence", "dot_bracket"])
    assert find_header(lines, ["sequence"], {"seq": "sequence"}) == expected
    assert find_header(lines, ["pairs"]) is None

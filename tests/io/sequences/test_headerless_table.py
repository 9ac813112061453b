import pytest
from format_samples import BRACKETS, KNOT_FIELDS, SEQUENCE, assert_rejected, read_fields, read_named_sequences

FIRST, SECOND = "GGGAAACCCAAU", "GGCAAAGCCU"


@pytest.mark.parametrize(
    "names", [("ncRNA1", "ncRNA2"), ("tRNA", "mRNA"), ("my gene", "cat"), ("a", "c"), ("1", "2")]
)
@pytest.mark.parametrize(
    "pattern", ["{0}\t{1}", "{0},{1}", "{0};{1};", '"{0}","{1}"', "{1}\t{0}", "{0},{1},0.5"]
)
def test_each_row_is_a_named_record(save, names, pattern):
    expected = list(zip(names, (FIRST, SECOND), strict=True))
    assert read_named_sequences(save("".join(pattern.format(*row) + "\n" for row in expected))) == expected


def test_spaces_separate_a_name_from_its_sequence(save):
    assert read_named_sequences(save(f"tRNA  {FIRST}\nx2 {SECOND}\n")) == [("tRNA", FIRST), ("x2", SECOND)]


@pytest.mark.parametrize("title", ["sep=,", "My RNAs,,\n,,\nExported 2024"])
def test_title_lines_are_skipped(save, title):
    assert read_named_sequences(save(f"{title}\na,{FIRST}\n")) == [("a", FIRST)]


def test_structure_column_is_recognized(save):
    assert read_fields(save(f"knot\t{SEQUENCE}\t{BRACKETS}\n")) == [KNOT_FIELDS]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{FIRST},{SECOND}\n", "line 1: several fields"),
        (f"si1\t{FIRST}\t{SECOND}\n", "line 1: several fields"),
        (f"a\t{FIRST}\nb\t{SECOND}\tx\n", "line 2: the row has 3 fields"),
        (f"a\t{FIRST}\n{SECOND}\n", "line 2 .*the sequence is empty"),
    ],
)
def test_ambiguous_rows_are_rejected(save, text, message):
    assert_rejected(save(text), message)

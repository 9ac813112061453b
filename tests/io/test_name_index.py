import pytest

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.structure import Structure
from knotfold_tool.io.name_index import Entry, NamedRecordIndex, detect_single_record, match_records


def parse_records(text):
    """Parse ``"name:SEQUENCE, ..."``."""
    return [Structure(*item.split(":")) for item in text.split(", ")]


def build_index(text, **options):
    """Return an index whose entries parse to their one-based position in ``text``."""
    entries = (
        Entry("side", line, record.name or None, lambda _, line=line: line, record.sequence or None)
        for line, record in enumerate(parse_records(text), 1)
    )
    return NamedRecordIndex("side", entries, **options)


def match_stream(records_text, index):
    records, single = detect_single_record(parse_records(records_text))
    matches = [index.get(record, single=single) for record in records]
    index.finish()
    return matches


@pytest.mark.parametrize(
    ("records", "references", "expected"),
    [
        ("a:GG, b:CC", "b:CC, a:GG", [1, 0]),
        ("a x:GG, a y:GG", "a y:GG, a x:GG", [1, 0]),
        ("a:GG, a:CC", "a:CC, a:GG", [1, 0]),
        ("a:GG, a:GG, a:GG", "a:GG, a:GG", [0, 1, None]),
        ("a one:GG, b:CC", "b two:CA, a:GA", [1, 0]),
        ("x:GG, y:CC", "b:CC, a:GG", [1, 0]),
        ("x:GG, a:GG", "a:GG, b:CC", [None, 0]),
        ("seq1:GG", "seq1:CC, b:GG", [1]),
        ("x:GG", "a:GA", [0]),
        ("x:GG", "a:GA, b:CC", [None]),
    ],
)
def test_match_records(records, references, expected):
    assert match_records(parse_records(records), parse_records(references)) == expected


@pytest.mark.parametrize(
    ("records", "entries", "expected"),
    [
        ("a:GG, b:CC", "b:, a:", [2, 1]),
        ("a:GG, a:CC", "a:, a:", [1, 2]),
        ("a one:GG, b:CC", "b two:, a:", [2, 1]),
        ("seq1:GG", "trna:", [1]),
        ("x:GG", ":", [1]),
        ("x:GG", "a:CC, b:GG", [2]),
        ("seq1:GG, seq2:CC", "a:CC, b:GG", [2, 1]),
        ("x:GG, a:CC", "a:", [None, 1]),
        ("apo:GG, holo:GG", "holo:GG", [None, 1]),
    ],
)
def test_index_matches_a_stream(records, entries, expected):
    assert match_stream(records, build_index(entries)) == expected


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ("a:, bb:", "line 2: no sequence is named 'bb', and nothing here is named 'b'"),
        (":", "which of several"),
    ],
)
def test_unmatched_entry_beside_an_unmatched_sequence_is_an_error(entries, message):
    with pytest.raises(InputError, match=message):
        match_stream("a:GG, b:CC", build_index(entries))


def test_unused_entries_are_reported_on_request(caplog):
    assert match_stream("a:GG", build_index("a:, typo:, c:", report_unused=True)) == [1]
    assert caplog.messages == ["side, line 2: no sequence is named 'typo'; 2 of 3 records were not used"]

"""Behavior that is common to the readers of all formats."""

import tracemalloc

import pytest
from format_samples import (
    BPSEQ,
    BPSEQ_ROWS,
    BRACKETS,
    CT,
    DBN,
    KNOT,
    KNOT_FIELDS,
    SEQUENCE,
    STOCKHOLM,
    assert_rejected,
    format_file,
    read_fields,
    read_named_sequences,
)

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.structure import Structure
from knotfold_tool.io.reading import read_sequences, read_structures
from knotfold_tool.io.registry import get_input_formats, get_output_formats

ENCODINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "blank lines": lambda text: ("\n \n" + text.replace("\n", "\n\n")).encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "no final line ending": lambda text: text.removesuffix("\n").encode(),
}


@pytest.mark.parametrize("format", get_output_formats())
def test_line_endings_and_padding_do_not_change_the_records(save, format):
    text = format_file(format, KNOT, Structure.from_dot_bracket("GAAAC", "(...)", "é, two"))
    expected = read_fields(save(text), need_pairs=False)
    assert [fields[:2] for fields in expected] == [("knot", SEQUENCE), ("é, two", "GAAAC")]
    for name, encode in ENCODINGS.items():
        assert read_fields(save(encode(text)), need_pairs=False) == expected, name


@pytest.mark.parametrize("format", ["dbn", "ct", "bpseq", "stockholm", "json"])
def test_concatenated_files(save, format):
    assert read_fields(save(format_file(format, KNOT).encode("utf-8-sig") * 2)) == [KNOT_FIELDS] * 2


def test_directory_is_read_in_name_order(save, tmp_path):
    save(BPSEQ_ROWS, "b.bpseq"), save(f"{SEQUENCE}\n{BRACKETS}\n", "a.dbn"), save("junk", ".hidden")
    assert read_fields(tmp_path) == [("a", SEQUENCE, BRACKETS), ("b", SEQUENCE, BRACKETS)]


def test_sequences_are_not_read_as_unpaired_structures(save):
    with pytest.raises(InputError, match=r"\(record 'x'\).* has a sequence but no structure"):
        read_fields(save(">x\nACGU\n"))


def test_input_format_overrides_detection(save):
    path = save(f"@ my notes\n{CT}")
    assert_rejected(path, "fastq file is truncated or malformed")
    assert read_fields(path, input_format="ct") == [KNOT_FIELDS]
    with pytest.raises(InputError, match=r"unknown input format 'nested-dbn'; choose from .*fasta"):
        read_fields(path, input_format="nested-dbn")


@pytest.mark.parametrize("format", get_input_formats())
@pytest.mark.parametrize("text", ["", "\n \n", "Dear colleague!\n"])
def test_every_reader_rejects_a_file_without_records(save, format, text):
    assert_rejected(save(text), "", input_format=format)


@pytest.mark.parametrize(
    ("valid", "invalid"),
    [
        (f">knot\n{SEQUENCE}\n", ">bad\n"),
        (DBN, ">bad\nGAAAC\n(....\n"),
        (CT, CT.replace("knot", "bad").replace("4 A 3 5 0 4", "4 A")),
        (BPSEQ, BPSEQ.replace("knot", "bad") + "16 A\n"),
        (STOCKHOLM, STOCKHOLM.replace("knot GGG", "bad GG*")),
    ],
)
def test_invalid_record_is_skipped_without_its_neighbors(save, valid, invalid):
    errors = []
    records = read_named_sequences(save(valid + invalid + valid), on_invalid=errors.append)
    assert (records, [error.name for error in errors]) == ([("knot", SEQUENCE)] * 2, ["bad"])


def list_readable_prefixes(save, text):
    """Return the records of each prefix of ``text`` that reads without an error, by prefix length."""
    records_by_size = {}
    for size in range(len(text) + 1):
        try:
            records_by_size[size] = read_fields(save(text[:size]))
        except InputError:
            continue
    return records_by_size


@pytest.mark.parametrize(
    ("format", "optional_ending"),
    [("dbn", "\n"), ("ct", "    15\n"), ("stockholm", "\n"), ("json", "\n")],
)
def test_truncated_file_is_readable_only_at_a_record_boundary(save, format, optional_ending):
    first, both = format_file(format, KNOT), format_file(format, KNOT, KNOT)
    ends = {2: len(both)} if format == "json" else {1: len(first), 2: len(both)}
    expected = {
        size: [KNOT_FIELDS] * record_count
        for record_count, end in ends.items()
        for size in range(end - len(optional_ending), end + 1)
    }
    if format != "json":
        # The next record starts with a few characters that are only padding or a comment on their own.
        padding = {"dbn": "", "ct": "   ", "stockholm": "# STOCKHOL"}[format]
        expected |= {len(first) + count: [KNOT_FIELDS] for count in range(len(padding) + 1)}
    assert list_readable_prefixes(save, both) == expected


@pytest.mark.parametrize("format", sorted(get_input_formats().keys() & get_output_formats().keys()))
def test_max_length_is_inclusive(save, format):
    path = save(format_file(format, KNOT))
    assert read_named_sequences(path, max_length=15) == [("knot", SEQUENCE)]
    assert_rejected(path, r"sequence length 15 exceeds `max_length` \(14\)", max_length=14)


@pytest.mark.parametrize(
    ("header", "unit", "max_bytes"),
    [
        (">big\n", "ACGU" * 15 + "\n", 10e6),
        (">big\n", "ACGU" * 15, 70e6),
        ("@big\n", "ACGU" * 15, 70e6),
        ("# STOCKHOLM 1.0\n", "big " + "ACGU" * 14 + "\n", 10e6),
        ("CLUSTAL W\n\n\n", "big " + "ACGU" * 14 + "\n\n", 10e6),
        ("2000000 big\n", "1 A 0 2 0 1\n", 1e6),
    ],
    ids=["wrapped fasta", "one-line fasta", "fastq", "stockholm", "clustal", "ct"],
)
def test_oversized_record_is_rejected_without_buffering_it(save, header, unit, max_bytes):
    path = save(header + unit * 1_500_000)
    tracemalloc.start()
    try:
        assert_rejected(path, "exceeds `max_length`", max_length=500_000)
        assert tracemalloc.get_traced_memory()[1] < max_bytes
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("line_ending", ["", "\n"])
def test_oversized_record_can_be_skipped_or_allowed(save, line_ending):
    path = save(">big\n" + ("ACGU" * 250 + line_ending) * 21_000 + "\n>small\nACGU\n")
    errors = []
    assert read_named_sequences(path, max_length=1000, on_invalid=errors.append) == [("small", "ACGU")]
    assert [(error.name, error.line) for error in errors] == [("big", 1)]
    assert [len(record.sequence) for record in read_sequences(path, max_length=21_000_000)] == [21_000_000, 4]


def test_files_written_by_other_programs(shared):
    directory = shared / "formats"
    rows = [line.split() for line in (directory / "expected.tsv").read_text().splitlines()[1:]]
    expected = {name: tuple(map(int, counts)) for name, *counts in rows if not name.endswith(".shape")}
    for name, counts in expected.items():
        records = list(read_structures(directory / name))
        assert (len(records), len(records[0].sequence), len(records[0].pairs)) == counts, name

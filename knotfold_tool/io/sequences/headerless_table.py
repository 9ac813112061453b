"""A table without a header row, with a name and a sequence in each row and optionally a structure."""

import re
from collections.abc import Iterator
from itertools import islice

from knotfold_tool.io import delimited
from knotfold_tool.io.registry import Format, Records, register_format
from knotfold_tool.io.streams import Line, TextFile
from knotfold_tool.io.structures import record_table

_NUCLEOTIDES = re.compile(r"[ACGUTN&-]+", re.IGNORECASE)
_IUPAC_CODES = re.compile(r"[ACGUTRYSWKMBDHVN&-]+", re.IGNORECASE)
_STRUCTURE = re.compile(r"[.(][][(){}<>.&A-Za-z]+")
_RECORD_CONTENT = re.compile(r"[>\t,;]|[ACGUTN]{6}|^[ACGUTN\s\d]+$", re.IGNORECASE)
_MIN_NUCLEOTIDE_FRACTION = 0.8
_MIN_SEQUENCE_LENGTH = 4
_MIN_SPACE_SEPARATED_LENGTH = 10
_CODON_LENGTH = 3
_MAX_TITLE_LINES = 5
_MAX_TITLE_LENGTH = 200


def sniff(text: TextFile) -> bool:
    """Return whether the first row has a sequence and at least one other field."""
    return _infer_header(text) is not None


def read_records(text: TextFile) -> Records:
    """Yield one record per row. The first row decides what each column holds."""
    if (header := _infer_header(text)) is None:
        raise text.error(0, "the first row is not a name and a sequence")
    return record_table.parse_rows(text, header)


def _infer_header(text: TextFile) -> delimited.Header | None:
    lines = _preview_rows(text)
    number, line = next(lines, (0, ""))
    for _ in range(_MAX_TITLE_LINES):
        if _is_title(line):
            number, line = next(lines, (0, ""))
    if not line or line.lstrip('"').startswith(">"):
        return None
    line = line[: 3 * text.buffer_length]
    separator = next((separator for separator in "\t;," if separator in line), " ")
    fields = delimited.split_fields(line, separator.strip(" "))
    candidates = sorted(filter(_is_sequence, fields), key=len, reverse=True)
    if len(fields) < 2 or not candidates or len(sequence := candidates[0]) < _MIN_SEQUENCE_LENGTH:
        return None
    columns = [f"column_{index}" for index in range(len(fields))]
    columns[fields.index(sequence)] = "sequence"
    other_indices = [index for index, column in enumerate(columns) if column != "sequence"]
    for index in other_indices:
        if len(fields[index]) == len(sequence) and _STRUCTURE.fullmatch(fields[index]):
            columns[index] = "structure"
            other_indices.remove(index)
            break
    name = fields[other_indices[0]] if other_indices else ""
    if separator == " " and (
        len(other_indices) > 1
        or len(sequence) < _MIN_SPACE_SEPARATED_LENGTH
        or _NUCLEOTIDES.fullmatch(name)
        or delimited.is_number(name.rstrip("'′’-"))
    ):
        return None
    if name.isdecimal() and _continues_numbering(name, len(sequence), lines):
        return None
    if any(len(other) >= _CODON_LENGTH and other.isupper() == sequence.isupper() for other in candidates[1:]):
        raise text.error(
            number, "several fields of this row could be the sequence; add a header with a 'sequence' column"
        )
    if other_indices:
        columns[other_indices[0]] = "name"
    return delimited.Header(number - 1, separator, columns)


def _preview_rows(text: TextFile) -> Iterator[Line]:
    for number, line in text.preview():
        if line.strip(" \t,;") and not line.lstrip(' "').startswith(("#", ";")):
            yield number, line.strip()


def _is_title(line: str) -> bool:
    """Return whether ``line`` is a single field of text, with nothing that could be a record."""
    return len(line) < _MAX_TITLE_LENGTH and not _RECORD_CONTENT.search(line.rstrip(",;\t "))


def _is_sequence(field: str) -> bool:
    nucleotide_count = sum(map(field.upper().count, "ACGUTN"))
    return bool(_IUPAC_CODES.fullmatch(field)) and nucleotide_count >= _MIN_NUCLEOTIDE_FRACTION * (
        len(field) - field.count("-") or 1
    )


def _continues_numbering(first_number: str, length: int, lines: Iterator[Line]) -> bool:
    """Return whether the next line has the position that follows ``length`` nucleotides."""
    return len(first_number) < 12 and any(
        str(int(first_number) + length) in line.split() for _, line in islice(lines, 1)
    )


register_format(Format(name="headerless-table", sniff=sniff, priority=42, read=read_records))

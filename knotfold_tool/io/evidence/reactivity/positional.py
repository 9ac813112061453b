"""Rows of ``position [base] value``, or of ``position value error base`` as in ShapeMapper's ``.map``."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from knotfold_tool.core.evidence import MISSING_REACTIVITY_THRESHOLD
from knotfold_tool.io.delimited import Row, is_number, parse_number, split_fields
from knotfold_tool.io.evidence.reactivity.embedded import register_probing_format
from knotfold_tool.io.evidence.reactivity.profile import ProbedRna, Profile, Reactivities
from knotfold_tool.io.evidence.reactivity.rows import PositionRow, extract_sequence, is_base, load_rows
from knotfold_tool.io.streams import TextFile, strip_spreadsheet_markup

_MAX_SNIFFED_LINES = 200
_MAX_ROW_LENGTH = 200
_MAX_TITLE_LINES = 5


def sniff_rows_with_bases(text: TextFile) -> bool:
    """Return whether the rows give bases and reactivities. Rows of bpseq have only integer partners."""
    title_count = 0
    for _, line in islice(text.preview(), _MAX_SNIFFED_LINES):
        if len(line) > _MAX_ROW_LENGTH:
            return False
        fields = split_fields(line)
        if not fields or not is_number(fields[0]):
            if (title_count := title_count + bool(fields)) > _MAX_TITLE_LINES:
                return False
        elif len(fields) == 4:
            return is_base(fields[3]) and is_number(fields[1])
        elif len(fields) != 3 or not is_base(fields[1]):
            return False
        elif is_number(fields[2]):
            value = parse_number(fields[2])
            if value <= MISSING_REACTIVITY_THRESHOLD or not value.is_integer():
                return True
    return False


def read_rows(text: TextFile) -> Iterator[ProbedRna]:
    """Yield one RNA per ``>name`` line. Titles and column names may precede the first row of each."""
    start, name = 0, None
    rows: list[Row] = []
    for number, line in text:
        if (stripped := strip_spreadsheet_markup(line)).startswith(">"):
            if start:
                yield _create_rna(text, start, name, rows)
            start, name, rows = number, stripped[1:].strip(), []
        elif (
            not stripped.startswith("#") and (fields := split_fields(line)) and (rows or is_number(fields[0]))
        ):
            start = start or number
            rows.append((number, fields))
    if start:
        yield _create_rna(text, start, name, rows)


def _create_rna(text: TextFile, line: int, name: str | None, rows: list[Row]) -> ProbedRna:
    arranged = list(filter(None, map(_arrange_fields, rows)))
    sequence = extract_sequence(arranged) if arranged and arranged[0][2] else None
    return ProbedRna(line, name, [Profile(partial(_load_profile, text, rows))], sequence)


def _load_profile(text: TextFile, rows: list[Row], sequence: str) -> Reactivities:
    if rows and all(len(fields) == 1 for _, fields in rows):
        raise text.error(rows[0][0], "there is only one column; give a position before each reactivity")
    arranged = []
    for row in rows:
        if (position_row := _arrange_fields(row)) is None:
            raise text.error(
                row[0], "expected 'position reactivity' or 'position base reactivity', or a header row"
            )
        arranged.append(position_row)
    return load_rows(text, arranged, sequence)


def _arrange_fields(row: Row) -> PositionRow | None:
    """Identify the fields of a row, which may end before its value. Return None for an unknown layout."""
    number, (position, *fields) = row
    match fields:
        case [base, *value] if is_base(base) and len(value) <= 1:
            return number, position, base, "".join(value)
        case [reactivity, _, base] if is_base(base):
            return number, position, base, reactivity
        case [] | [_]:
            return number, position, "", "".join(fields)
    return None


register_probing_format("map", 25, sniff_rows_with_bases, read_rows)

"""Delimited text: a matrix, or a list of pairs that may hold many records, as ``predict`` writes it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.io import delimited
from knotfold_tool.io.delimited import Row, is_number
from knotfold_tool.io.evidence.probabilities import settings_line
from knotfold_tool.io.evidence.probabilities.record import ProbabilityRecord
from knotfold_tool.io.evidence.probabilities.rows import (
    convert_pair_list,
    crop_matrix,
    parse_numbers,
    validate_rows,
)
from knotfold_tool.io.name_index import Entry
from knotfold_tool.io.reports.table import Table, format_header
from knotfold_tool.io.streams import TextFile, strip_spreadsheet_markup
from knotfold_tool.prediction.result import Prediction

_COLUMN_ALIASES = {"id": "name", "p": "probability", "prob": "probability", "bpp": "probability"}


@dataclass(frozen=True)
class _Layout:
    """The column count of a header, its name column, and its columns i, j, probability and any reference."""

    width: int
    name_column: int | None
    number_columns: list[int]


@dataclass
class _Block:
    """The rows of one record, without their name column."""

    line: int
    name: str | None
    settings: settings_line.Settings | None = None
    rows: list[Row] = field(default_factory=list)


def read_table(text: TextFile) -> Iterator[Entry[ProbabilityRecord]]:
    """Yield the records of a file."""
    for block in _split_blocks(text):
        yield Entry(text.name, block.line, block.name, partial(_load_record, text, block))


def _format_record(prediction: Prediction) -> str:
    """Return the settings line and one row per candidate pair, at full precision."""
    candidates = prediction.pair_probabilities
    label = delimited.format_cell("'" * prediction.id.startswith(("#", ">")) + prediction.id or "unnamed")
    columns = (candidates.pairs + 1).tolist(), candidates.values.tolist(), candidates.reference.tolist()
    rows = [
        f"{label}\t{i}\t{j}\t{probability!r}\t{reference!r}\n"
        for (i, j), probability, reference in zip(*columns, strict=True)
    ]
    return settings_line.format_settings_line(prediction) + "".join(rows)


def _split_blocks(text: TextFile) -> Iterator[_Block]:
    """Split at ``>name`` lines, at settings lines, and where the name column changes."""
    block: _Block | None = None
    layout: _Layout | None = None
    for number, line in text:
        next_block = None
        if line.lstrip(' \t"').startswith(("#", ">")):
            line = strip_spreadsheet_markup(line)
            if line.startswith(">"):
                next_block = _Block(number, line[1:].strip())
            elif settings := settings_line.parse_settings_line(line):
                next_block = _Block(number, settings["name"], settings)
        elif fields := delimited.split_fields(line):
            if ("i" in fields or "I" in fields) and ("j" in fields or "J" in fields):
                layout = _parse_header(text, number, fields)
                continue
            if layout:
                fields += [""] * (layout.width - len(fields))
                name = None if layout.name_column is None else fields[layout.name_column]
                fields = [fields[column] for column in layout.number_columns]
            elif _starts_with_name(fields):
                name = fields.pop(0)
            elif is_number(fields[0]):
                name = None
            elif block is None and sum(map(is_number, fields)) < max(2, len(fields) - 2):
                continue  # A title.
            else:
                raise text.error(
                    number, f"expected 'i j probability' or a matrix row, not {quote_text(line)}"
                )
            if block is None or (name is not None and _starts_new_record(block, name)):
                next_block = _Block(number, name and delimited.unescape_cell(name), rows=[(number, fields)])
            else:
                block.rows.append((number, fields))
        if next_block:
            if block:
                yield block
            block = next_block
    if block:
        yield block


def _starts_new_record(block: _Block, name: str) -> bool:
    """Return whether a row of ``name`` ends ``block``. Below a settings line, a name is one word."""
    if block.settings is None:
        return delimited.unescape_cell(name) != block.name
    is_complete = block.settings["listed"] == str(len(block.rows))
    return is_complete and delimited.unescape_cell(name) != (block.name or "").partition(" ")[0]


def _parse_header(text: TextFile, number: int, header: list[str]) -> _Layout:
    names = [_COLUMN_ALIASES.get(name.lower(), name.lower()) for name in header]
    if "probability" not in names:
        raise text.error(number, "the header has the columns i and j, but none called probability")
    number_columns = [names.index(name) for name in ("i", "j", "probability", "reference") if name in names]
    return _Layout(len(names), names.index("name") if "name" in names else None, number_columns)


def _starts_with_name(fields: list[str]) -> bool:
    """Return whether a row is ``name i j probability``. A name may be a number, but ``j`` is above 1."""
    return (
        len(fields) in (4, 5)
        and is_number(fields[1])
        and is_number(fields[2])
        and (not is_number(fields[0]) or (fields[2].isdigit() and float(fields[2]) > 1))
    )


def _load_record(text: TextFile, block: _Block, sequence: str) -> ProbabilityRecord:
    length = len(sequence)
    if block.settings:
        settings_line.check_counts(block.settings, length, len(block.rows))
    table = parse_numbers(text, block.rows)
    matrix = crop_matrix(table, length)
    if table.shape[1] in (3, 4) and (matrix is None or table.max() >= 2):
        record = ProbabilityRecord(convert_pair_list(text, block.rows, table, length))
        return settings_line.apply_settings(record, block.settings) if block.settings else record
    if matrix is None:
        raise InputError(
            f"expected rows of 'i j probability' or a {length} × {length} matrix,"
            f" not {len(table)} rows of {table.shape[1]} numbers"
        )
    validate_rows(text, block.rows, table)
    return ProbabilityRecord(PairProbabilities.from_matrix(matrix), is_matrix=True)


PROBABILITY_TABLE = Table(format_header("name i j probability reference"), _format_record)

"""Delimited text. It is written with tabs, and read with tabs, semicolons, commas or spaces."""

import csv
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.structure import replace_control_characters
from knotfold_tool.io.streams import InvalidRecord, Line, TextFile

Row = tuple[int, list[str]]
"""A line number and the fields of that line."""

SEPARATORS = "\t,;"

_FORMULA = re.compile(r"'*[=+\-@]")
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_SEPARATING_COMMA = re.compile(r"^[^\s,]*,|,\s|,$")
_MISSING_VALUES = frozenset(("", "na", "n/a", "#n/a", "nan", "null", "none"))
_RECORD_HEADER = re.compile(r'[\s"]*(>|#Name:|\d+\s+ENERGY)')
_MAX_TITLE_LINES = 20
_MAX_HEADER_LENGTH = 10_000


@dataclass(frozen=True)
class Header:
    """The header row of a table.

    Attributes:
        line_number: The line of the header. Rows start on the next line.
        separator: The field separator.
        columns: The column names in lower case, with ``_`` for spaces and hyphens, and aliases resolved.
    """

    line_number: int
    separator: str
    columns: list[str]


def format_row(*values: object) -> str:
    """Return one tab-separated line, with each value formatted by ``format_cell``."""
    return "\t".join(map(format_cell, values)) + "\n"


def format_cell(value: object) -> str:
    """Format one cell. Text cannot add cells or run as a formula; None and NaN are empty."""
    if isinstance(value, str):
        if not value.isprintable():
            value = replace_control_characters(value)
        if _FORMULA.match(value) and len(value) > 1:
            value = "'" + value
        return '"' + value.replace('"', '""') + '"' if '"' in value else value
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.4f}"
    return "" if value is None else str(value)


def unescape_cell(value: str) -> str:
    """Remove the apostrophe that ``format_cell`` puts before a formula character."""
    return value[1:] if value.startswith("'") and _FORMULA.match(value) and len(value) > 2 else value


def is_number(field: str) -> bool:
    """Return whether ``field`` is a decimal number, with a decimal point or comma."""
    return _NUMBER.fullmatch(field) is not None


def parse_number(field: str) -> float:
    """Parse a number with a decimal point or comma. An empty field, ``NA`` and the like give NaN."""
    try:
        return math.nan if field.strip().lower() in _MISSING_VALUES else float(field.replace(",", "."))
    except ValueError:
        raise InputError(f"{quote_text(field)} is not a number") from None


def parse_position(field: str, length: int) -> int:
    """Convert a one-based position in a sequence of ``length`` nucleotides to a zero-based index."""
    if not is_number(field) or not (value := float(field.replace(",", "."))).is_integer():
        raise InputError(f"the position {quote_text(field)} is not a whole number")
    if not 1 <= value <= length:
        raise InputError(f"position {value:.12g} is outside the sequence, which runs from 1 to {length}")
    return int(value) - 1


def detect_separator(line: str) -> str:
    """Return the field separator of a stripped line: a tab, a semicolon, a comma, or "" for whitespace."""
    if "\t" in line:
        # Typed rows mix tabs and spaces. Only a row that starts with a name can have a space inside a field.
        return "" if " " in line and is_number(line.split(maxsplit=1)[0]) else "\t"
    if ";" in line:
        return ";"
    return "," if "," in line and _SEPARATING_COMMA.search(line) else ""


def split_fields(line: str, separator: str | None = None) -> list[str]:
    """Split a line into stripped, unquoted fields, without trailing empty ones.

    Args:
        line: One line of text.
        separator: The field separator, "" for whitespace, or None to detect it. Commas are decimal marks
            on a line with another separator.

    >>> split_fields("1;0,5;;"), split_fields('"a, b",2'), split_fields(" 1  G 0,5")
    (['1', '0,5'], ['a, b', '2'], ['1', 'G', '0,5'])
    """
    line = line.replace("−", "-")
    if separator is None:
        line = line.strip()
        separator = detect_separator(line)
    if not separator:
        return line.replace('"', "").split()
    fields = next(_create_csv_reader([line], separator)) if '"' in line else line.split(separator)
    return _strip_fields(fields)


def find_header(
    lines: Iterable[Line], required: Collection[str], aliases: Mapping[str, str] | None = None
) -> Header | None:
    """Find the header row of a table, below any title lines.

    Args:
        lines: The start of a file, usually ``text.preview()``.
        required: The column names that the header must have.
        aliases: Standard column names by their alternative names.

    Returns:
        The first row with two or more columns that include ``required``, or None.
    """
    aliases = aliases or {}
    for number, line in islice(lines, _MAX_TITLE_LINES):
        if _RECORD_HEADER.match(line):
            break
        for separator in SEPARATORS if len(line) < _MAX_HEADER_LENGTH else "":
            if separator not in line:
                continue
            names = [re.sub("[ -]", "_", name.lower()) for name in split_fields(line.lstrip("#"), separator)]
            names = [name if aliases.get(name) in names else aliases.get(name, name) for name in names]
            if len(names) > 1 and all(name in names for name in required):
                return Header(number, separator, names)
    return None


def read_rows(text: TextFile, header: Header) -> Iterator[tuple[int, dict[str, str] | InvalidRecord]]:
    """Yield the line number of each row below ``header``, with its fields by column name or its error."""
    start, columns = header.line_number, header.columns
    lines = (line + "\n" for number, line in text if number > start)
    reader = _create_csv_reader(lines, header.separator, strict=True)
    try:
        for fields in map(_strip_fields, reader):
            number = start + reader.line_num
            if not fields or (len(fields) == 1 and fields[0].startswith("#")):
                continue
            if len(fields) > len(columns):
                reason = f"the row has {len(fields)} fields, but the table has {len(columns)} columns"
                yield number, text.error(number, reason)
            else:
                yield number, dict(zip(columns, fields + [""] * (len(columns) - len(fields)), strict=True))
    except csv.Error as error:
        raise text.error(start + reader.line_num, f"the quotes in this row do not match ({error})") from None


def _create_csv_reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    csv.field_size_limit(2**31 - 1)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _strip_fields(fields: list[str]) -> list[str]:
    fields = list(map(str.strip, fields))
    while fields and not fields[-1]:
        fields.pop()
    return fields

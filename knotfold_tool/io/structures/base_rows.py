"""The layout that CT and bpseq share: one numbered row per base, with the position of its partner."""

import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.errors import quote_text
from knotfold_tool.core.sequence import clean_columns
from knotfold_tool.core.structure import Structure
from knotfold_tool.io import delimited
from knotfold_tool.io.streams import Line, TextFile, strip_spreadsheet_markup

_PARTIAL_ROW = re.compile(r"\d+($|[\s,;]+\S($|[\s,;]))")
_INTEGER = re.compile(r"\d{1,9}(\.0*)?", re.ASCII)
_MAX_PREAMBLE_LINES = 200
_MAX_ROW_LENGTH = 200


@dataclass
class RowBlock:
    """The rows of one record, and the text above them.

    Attributes:
        titles: The lines above the first row.
        declared_length: The number of rows that a header gives, if any.
        line_numbers: The line of each row.
        bases: The base column.
        integers: For each row, its position and the integers after its base, separated by whitespace.
        invalid_line: The first line among the rows that is not a row.
        is_oversized: Whether the record is over the length limit. Its rows are then incomplete.
    """

    titles: list[Line] = field(default_factory=list)
    declared_length: int | None = None
    line_numbers: "array[int]" = field(default_factory=lambda: array("q"))
    bases: list[str] = field(default_factory=list)
    integers: list[str] = field(default_factory=list)
    invalid_line: Line | None = None
    is_oversized: bool = False

    @property
    def line_number(self) -> int:
        """The line of the first row, or of the last title if there are no rows."""
        return self.line_numbers[0] if self.bases else self.titles[-1][0]

    @cached_property
    def columns(self) -> NDArray[np.int64]:
        """``integers`` with shape (column_count, row_count)."""
        return np.fromstring(" ".join(self.integers), dtype=np.int64, sep=" ").reshape(len(self.bases), -1).T


def parse_row(line: str, integer_count: int) -> tuple[str, str, str] | None:
    """Return the position, the base and the next ``integer_count`` integers, each after a space; or None."""
    if len(line) > _MAX_ROW_LENGTH:
        return None
    fields = [value for value in delimited.split_fields(line.rstrip(",;\t ")) if value]
    numbers = fields[:1] + fields[2 : 2 + integer_count]
    if len(numbers) <= integer_count or fields[1].isdigit() or not all(map(_INTEGER.fullmatch, numbers)):
        return None
    position, *integers = (number.partition(".")[0] for number in numbers)
    return position, fields[1], " " + " ".join(integers)


def preview_to_first_row(text: TextFile) -> list[str]:
    """Return the lines up to and including the first row, or an empty list if the file has no rows."""
    lines: list[str] = []
    header_count = 0
    for _, line in islice(text.preview(), _MAX_PREAMBLE_LINES):
        if (header_count := header_count + line.startswith(">")) > 1:
            break
        lines.append(line)
        if (row := parse_row(line, 1)) and len(row[1]) == 1:
            return lines
    return []


def split_row_blocks(
    text: TextFile, integer_count: int, parse_length: Callable[[list[Line]], int | None] | None = None
) -> Iterator[RowBlock]:
    """Yield one block per record. A record starts at row 1, or at a title below a complete record.

    Args:
        text: The file.
        integer_count: The number of integers that a row must have after its base.
        parse_length: Returns the number of rows that the titles declare, for a format with a header line.
    """
    block = RowBlock()
    titles: list[Line] = []
    capacity = 0  # The number of further rows at which the block is oversized.
    match_plain_row = re.compile(
        rf"\s*+(\d{{1,9}})\s++(\S)((?:\s++\d{{1,9}}){{{integer_count}}})(?!\S)", re.ASCII
    ).match
    for number, line in text:
        if match := match_plain_row(line):
            position, base, integers = match.groups()
        elif row := parse_row(line, integer_count):
            position, base, integers = row
        else:
            if title := strip_spreadsheet_markup(line):
                titles.append((number, title))
            continue
        if position == "1" or titles or not capacity:
            if position == "1" or not block.bases or (titles and len(block.bases) == block.declared_length):
                if block.bases and not block.is_oversized:
                    yield _close_block(block, titles, ends_with_header=parse_length is not None)
                block = RowBlock(titles, parse_length(titles) if parse_length else None)
                capacity = 1 if (block.declared_length or 0) > text.buffer_length else text.buffer_length + 1
            else:
                invalid_lines = (title for title in titles if not title[1].startswith("#"))
                block.invalid_line = block.invalid_line or next(invalid_lines, None)
            titles = []
            if block.is_oversized:
                continue
        block.line_numbers.append(number)
        block.bases.append(base)
        block.integers.append(position + integers)
        if not (capacity := capacity - 1):
            block.is_oversized = True
            yield block
    if block.bases and not block.is_oversized:
        yield _close_block(block, titles, ends_with_header=False)
    if titles:
        yield RowBlock(titles)


def _close_block(block: RowBlock, following_lines: list[Line], ends_with_header: bool) -> RowBlock:
    """Move a partial row directly below ``block`` from ``following_lines`` into the block, as its error."""
    if len(following_lines) > ends_with_header and _PARTIAL_ROW.match(following_lines[0][1]):
        partial_row = following_lines.pop(0)
        block.invalid_line = block.invalid_line or partial_row
    return block


def build_structure(text: TextFile, block: RowBlock, name: str) -> Structure:
    """Validate the rows of ``block``, whose last integer column is the partner, and return their structure.

    The numbering may start above 1 if a header confirms the number of rows.
    """
    if block.is_oversized:
        raise text.reject_length(block.line_number)
    if block.invalid_line:
        number, line = block.invalid_line
        raise text.error(number, f"{quote_text(line)} is not a whole row with a base and its partner")
    positions, partners = block.columns[[0, -1]]
    length, first = len(positions), int(positions[0])
    if first != 1 and (first == 0 or block.declared_length != length):
        raise text.error(block.line_number, f"the rows are numbered from {first}; number them from 1")
    indices = np.arange(length)
    for index in np.flatnonzero(positions != indices + first)[:1]:
        reason = f"expected the row of base {index + first}, not of base {positions[index]}"
        raise text.error(block.line_numbers[index], reason)
    is_paired, partner_indices = partners > 0, partners - first
    for index in np.flatnonzero(is_paired & ((partner_indices < 0) | (partner_indices >= length)))[:1]:
        raise text.error(
            block.line_numbers[index],
            f"base {positions[index]} pairs with {partners[index]}, but the rows are numbered from {first}"
            f" to {positions[-1]}; is the file truncated?",
        )
    reverse_partners = partners[np.where(is_paired, partner_indices, 0)]
    for index in np.flatnonzero(is_paired & ((reverse_partners != positions) | (partners == positions)))[:1]:
        partner = partners[index]
        conflict = f"{partner}, but base {partner} pairs with {reverse_partners[index] or 'nothing'}"
        reason = f"base {positions[index]} pairs with {'itself' if partner == positions[index] else conflict}"
        raise text.error(block.line_numbers[index], reason)
    letters = "".join(block.bases)
    if len(letters) != length or any(map(str.isdigit, set(letters))):
        letters = "".join([base if len(base) == 1 and not base.isdigit() else "N" for base in block.bases])
    opening = np.flatnonzero(partner_indices > indices)
    return Structure(name, clean_columns(letters), np.column_stack((opening, partner_indices[opening])))


def format_partners(structure: Structure, notation: str, pattern: str) -> list[str]:
    """Format the one-based partner of each base, or 0, with ``pattern``. ``notation`` is used in errors."""
    structure.require_no_triples(notation)
    labels = format_positions(pattern, 0, len(structure.sequence) + 1)
    partners = [labels[0]] * len(structure.sequence)
    for i, j in structure.pairs.tolist():
        partners[i], partners[j] = labels[j + 1], labels[i + 1]
    return partners


def format_positions(pattern: str, start: int, count: int) -> tuple[str, ...]:
    """Return ``pattern.format(n, n - 1, n + 1)`` for ``count`` integers from ``start``, from a cache."""
    return _format_range(pattern, 1 << (start + count).bit_length())[start : start + count]


@lru_cache(maxsize=64)
def _format_range(pattern: str, count: int) -> tuple[str, ...]:
    return tuple(pattern.format(n, n - 1, n + 1) for n in range(count))


def interleave_columns(*columns: Sequence[str]) -> str:
    """Concatenate the items of equally long columns in row order."""
    items = [""] * (len(columns) * len(columns[0]))
    for index, column in enumerate(columns):
        items[index :: len(columns)] = column
    return "".join(items)

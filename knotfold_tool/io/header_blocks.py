"""Split text at ``>name`` lines, as FASTA, dot-bracket and constraint files are laid out."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from knotfold_tool.core.sequence import SequenceError, parse_strands
from knotfold_tool.io.streams import Line, TextFile, strip_spreadsheet_markup

_BPRNA_HEADER = "#Name:"
_STRUCTURE_SYMBOLS = re.compile(r"[][<>(){}.,:_~&|A-Za-z-]+(\s|$)")
_STRUCTURE_LINE = re.compile(r"[(\[{<]|^\.+$")
_MAX_CHARACTERS_PER_NUCLEOTIDE = 3
"""Allows for numbering, spaces, gaps and a constraint line."""


@dataclass
class Block:
    """One record: a header and the lines below it, without blank lines and comments.

    Attributes:
        line_number: The line on which the record starts.
        name: The header text, or None if the record has no header.
        lines: The lines below the header.
        is_oversized: Whether the sequence is over the length limit. ``lines`` is then incomplete.
    """

    line_number: int
    name: str | None
    lines: list[Line] = field(default_factory=list)
    is_oversized: bool = False
    _counted_lines: int = 0
    _open_angle_brackets: int = 0
    _sequence_length: int = 0
    _symbol_count: int = 0

    def is_continued_by(self, line: str) -> bool:
        """Return whether a line that starts with ``>`` closes angle brackets of a wrapped structure."""
        if len(self.lines) < 2 or not _STRUCTURE_SYMBOLS.match(line):
            return False
        for _, text in self.lines[self._counted_lines :]:
            self._open_angle_brackets += text.count("<") - text.count(">")
            if self._symbol_count or _STRUCTURE_LINE.search(text):
                self._symbol_count += len(text)
            else:
                self._sequence_length += len(text)
        self._counted_lines = len(self.lines)
        # A complete constraint line may leave "<" unmatched.
        return self._open_angle_brackets > 0 and self._symbol_count != self._sequence_length


def split_blocks(
    lines: Iterable[Line],
    starts_record: Callable[[str, list[Line]], bool] | None = None,
    max_length: int | None = None,
) -> Iterator[Block]:
    """Yield one block per ``>name`` or ``#Name:`` header.

    Args:
        lines: The numbered lines of a file.
        starts_record: Takes a line and the current block's lines; returns whether a record without a header
            starts at that line.
        max_length: A block with a much longer sequence is yielded at once with ``is_oversized`` set, and its
            remaining lines are discarded.
    """
    max_size = float("inf") if max_length is None else max_length * _MAX_CHARACTERS_PER_NUCLEOTIDE
    block, remaining_size = Block(0, None), max_size
    for number, line in lines:
        line = strip_spreadsheet_markup(line)
        if line.startswith((">", _BPRNA_HEADER)) and not block.is_continued_by(line):
            if block.line_number and not block.is_oversized:
                yield block
            name = line[1 if line[0] == ">" else len(_BPRNA_HEADER) :].strip()
            block, remaining_size = Block(number, name), max_size
        elif line and line[0] not in "#;" and not block.is_oversized:
            if starts_record and block.lines and starts_record(line, block.lines):
                yield block
                block, remaining_size = Block(number, None), max_size
            block.line_number = block.line_number or number
            block.lines.append((number, line))
            if (remaining_size := remaining_size - len(line)) < 0:
                # One sequence may have any number of structures.
                remaining_size = float("inf")
                if not any(_STRUCTURE_LINE.search(text) for _, text in block.lines[1:]):
                    block.is_oversized = True
                    yield block
    if block.line_number and not block.is_oversized:
        yield block


def parse_sequence_lines(
    text: TextFile, lines: list[Line], *, keep_columns: bool = False
) -> tuple[str, tuple[int, ...]]:
    """Apply ``parse_strands`` to ``lines`` of the file ``text``, and locate any error on its line."""
    try:
        return parse_strands("\n".join([line for _, line in lines]), keep_columns=keep_columns)
    except SequenceError as error:
        if not lines:
            raise
        raise text.error(lines[error.line_index][0], str(error)) from None

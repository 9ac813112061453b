"""RNAstructure's ``.seq`` files: ``;`` comment lines, a title line, and a sequence that ends in ``1``."""

import re
from collections.abc import Iterable, Iterator

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.sequence_record import SequenceRecord
from knotfold_tool.io.header_blocks import Block, parse_sequence_lines
from knotfold_tool.io.registry import Format, Records, register_format
from knotfold_tool.io.streams import Line, TextFile, strip_spreadsheet_markup

_TERMINATOR = "1"
_UNTITLED_SEQUENCE = re.compile(r"[ACGUT ]{10,}1?", re.IGNORECASE)
_SEQUENCE_LINE = re.compile(r"[A-Za-z\s]*+1?")


def sniff(text: TextFile) -> bool:
    """Return whether a comment comes first, and a title and sequence lines up to a terminator follow."""
    if not text.peek_first_line().startswith(";"):
        return False
    block = next(_split_records(text.preview(), text.buffer_length), None)
    if block is None or not block.lines or (block.name or "").startswith((">", "#")):
        return False
    return all(_SEQUENCE_LINE.fullmatch(line) for _, line in block.lines) and (
        block.is_oversized or block.lines[-1][1].endswith(_TERMINATOR)
    )


def read_records(text: TextFile) -> Records:
    """Yield each sequence. Lower case has no special meaning, unlike in RNAstructure."""
    for block in _split_records(text, text.buffer_length):
        if block.is_oversized:
            raise text.reject_length(block.line_number, block.name or "")
        yield text.attempt(block.line_number, block.name or "", _parse_record, text, block)


def _split_records(lines: Iterable[Line], max_length: int) -> Iterator[Block]:
    block, size = None, 0
    for number, line in lines:
        line = strip_spreadsheet_markup(line)
        if not line or line.startswith(";"):
            continue
        if block is None:
            block, size = Block(number, None), 0
            if not _UNTITLED_SEQUENCE.fullmatch(line):
                block.name = line
                continue
        block.lines.append((number, line))
        size += len(line) - line.count(" ")
        block.is_oversized = size > max_length + len(_TERMINATOR)
        if block.is_oversized or line.endswith(_TERMINATOR):
            yield block
            block = None
    if block:
        yield block


def _parse_record(text: TextFile, block: Block) -> SequenceRecord:
    if not block.lines or not block.lines[-1][1].endswith(_TERMINATOR):
        raise InputError("the sequence does not end with '1'; is the file truncated?")
    *lines, (last_number, last_line) = block.lines
    sequence, strand_starts = parse_sequence_lines(text, [*lines, (last_number, last_line[:-1])])
    return SequenceRecord(block.name or "", sequence, strand_starts=strand_starts)


register_format(Format(name="seq", sniff=sniff, priority=40, read=read_records, named_after_file=True))

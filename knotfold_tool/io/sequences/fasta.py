"""FASTA. A record may have a constraint line or a structure below its sequence."""

import re
from collections.abc import Sequence

from knotfold_tool.core.errors import quote_text
from knotfold_tool.core.molecule import join_strands
from knotfold_tool.core.sequence_record import SequenceRecord
from knotfold_tool.core.structure import Structure
from knotfold_tool.io.header_blocks import Block, parse_sequence_lines, split_blocks
from knotfold_tool.io.registry import Format, Records, register_format
from knotfold_tool.io.sequences.inline_constraints import find_constraint_start
from knotfold_tool.io.streams import InvalidRecord, TextFile
from knotfold_tool.io.structures import dbn

_STRUCTURE_OR_CONSTRAINT_SYMBOL = re.compile(r"[][(){}<>.:|x…]")
_GAP = re.compile("[-–._~]")


def read_records(text: TextFile) -> Records:
    """Yield a ``SequenceRecord`` per header, or the structures of a record that has any."""
    for block in split_blocks(text, max_length=text.buffer_length):
        if block.is_oversized:
            yield text.reject_length(block.line_number, block.name or "")
        else:
            yield from _parse_block(text, block)


def format_record(structure: Structure) -> str:
    """Return the header and the sequence, with ``&`` between strands."""
    return f">{structure.name}\n{join_strands(structure.sequence, structure.strand_starts)}\n"


def _parse_block(text: TextFile, block: Block) -> Sequence[Structure | InvalidRecord]:
    if (
        len(block.lines) > 1
        and _STRUCTURE_OR_CONSTRAINT_SYMBOL.search("".join([line for _, line in block.lines[1:]]))
        and (find_constraint_start(block.lines) or dbn.has_structure(block.lines))
    ):
        return dbn.parse_block(text, block)
    return [text.attempt(block.line_number, block.name or "", _parse_sequence, text, block)]


def _parse_sequence(text: TextFile, block: Block) -> SequenceRecord:
    try:
        sequence, strand_starts = parse_sequence_lines(text, block.lines)
    except InvalidRecord as error:
        if block.name is not None:
            raise
        line = quote_text(dict(block.lines)[error.line])
        reason = f"{line} is neither RNA nor the start of a known format: {error.reason}"
        raise text.error(error.line, reason) from None
    # Position numbers have been checked against the sequence, so numbered lines are one molecule.
    if block.name is None and len(block.lines) > 1 and not all(_is_numbered(line) for _, line in block.lines):
        reason = "these lines could be one sequence or several; put a '>name' line above each sequence"
        raise text.error(block.line_number, reason)
    columns = sequence
    if _GAP.search("".join([line for _, line in block.lines])):
        columns = parse_sequence_lines(text, block.lines, keep_columns=True)[0]
    alignment_row = "" if columns == sequence else columns
    return SequenceRecord(
        block.name or "", sequence, strand_starts=strand_starts, alignment_row=alignment_row
    )


def _is_numbered(line: str) -> bool:
    words = line.split()
    return words[0].isdigit() or words[-1].isdigit()


register_format(
    Format(
        name="fasta",
        read=read_records,
        write=format_record,
        extensions=(".fasta", ".fa", ".fna"),
        stores_strands=True,
    )
)

"""A constraint line below a sequence, as ``RNAfold -C`` reads it."""

import re

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.molecule import STRAND_SEPARATOR, join_strands
from knotfold_tool.core.sequence import remove_strand_separators
from knotfold_tool.core.sequence_record import SequenceRecord
from knotfold_tool.io.header_blocks import parse_sequence_lines
from knotfold_tool.io.streams import Line, TextFile

_SYMBOL_LINE = re.compile(r"[x\s&]+$|[xX\s&]*[.…][xX.…\s&]*$|.*?[][(){}<>|]")
_CONSTRAINT_SYMBOL = re.compile("[xX|<>]")
_NOT_A_COLUMN = re.compile(r"\s+[-\d.]*\d|\s")


def find_constraint_start(lines: list[Line]) -> int | None:
    """Return the index of the first constraint line among a record's ``lines``, or None.

    Balanced brackets and dots alone are a structure. A constraint has ``x``, ``|`` or unmatched ``<>``.
    """
    if not _CONSTRAINT_SYMBOL.search("".join([line for _, line in lines[1:]])):
        return None
    start = next((index for index in range(1, len(lines)) if _SYMBOL_LINE.match(lines[index][1])), None)
    if start is None:
        return None
    # Remarks and RNAfold's ensemble lines have these characters too, but lie beyond the sequence length.
    length = sum(len(_NOT_A_COLUMN.sub("", line)) for _, line in lines[:start])
    symbols = _join_lines(lines[start:])[:length]
    is_constraint = (
        "|" in symbols or symbols.count("x") != symbols.count("X") or symbols.count("<") != symbols.count(">")
    )
    return start if is_constraint else None


def parse_constrained_record(text: TextFile, name: str, lines: list[Line], start: int) -> SequenceRecord:
    """Return the record whose sequence is ``lines[:start]`` and whose constraints are ``lines[start:]``."""
    from knotfold_tool.io.evidence.constraints import parse_aligned_constraints

    sequence, strand_starts = parse_sequence_lines(text, lines[:start])
    symbols = _join_lines(lines[start:]).replace("…", "...")
    columns, column_starts = sequence, strand_starts
    if len(symbols) - symbols.count(STRAND_SEPARATOR) != len(sequence):  # The symbols may count the gaps.
        columns, column_starts = parse_sequence_lines(text, lines[:start], keep_columns=True)
    try:
        symbols = remove_strand_separators(symbols, column_starts)
        evidence = parse_aligned_constraints(symbols, join_strands(columns, column_starts))
    except InputError as error:
        raise text.error(lines[start][0], str(error)) from None
    return SequenceRecord(name, sequence, strand_starts=strand_starts, evidence=evidence)


def _join_lines(lines: list[Line]) -> str:
    return "".join([word for _, line in lines for word in line.split()])

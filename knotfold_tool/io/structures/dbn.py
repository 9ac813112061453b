"""Dot-bracket files: a header, a sequence and structures, optionally wrapped or followed by a score."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from knotfold_tool.analysis.simplify import extract_nested_canonical_part
from knotfold_tool.core.dot_bracket import UNPAIRED, parse_dot_bracket
from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.molecule import STRAND_SEPARATOR, join_strands
from knotfold_tool.core.sequence import remove_strand_separators
from knotfold_tool.core.structure import GAP, Structure
from knotfold_tool.io.header_blocks import Block, parse_sequence_lines, split_blocks
from knotfold_tool.io.registry import Format, Records, register_format
from knotfold_tool.io.sequences.inline_constraints import find_constraint_start, parse_constrained_record
from knotfold_tool.io.streams import InvalidRecord, Line, TextFile

_BRACKET = re.compile(r"[][(){}<>]")
_UNPAIRED_LINE = re.compile(r"[.:][.,:&]*+($|\s+\W?\d|\s+-\d)")
_SEQUENCE_LINE = re.compile(r"[-&]*+[A-Za-z][A-Za-z&-]*+")
_SEQUENCE_TEXT = re.compile(r"[\w\s&.?~'′’–-]+")
_DIGIT = re.compile(r"\d")
_SCORE = re.compile(r"""[\s,;"]*([(\[{]\s*)?(\w+\s*=\s*)?[-+−]?\d""")
_MAX_SCORE_PREFIX_LENGTH = 40
_ENERGIES_AFTER_SEQUENCE = re.compile(r"\s-?\d+\.\d+|\s-\d+\s+\d+$")
"""RNAsubopt prints the minimum free energy and the energy range after the sequence."""
_ENERGY_IN_HEADER = re.compile(r"^ENERGY\s*=\s*\S+\s*")
_ENSEMBLE_LINE = re.compile(r"frequency of mfe|.*\s[\[{]\s*-?\d")
"""The ensemble, centroid, MEA and frequency lines that ``RNAfold -p`` prints below the structure."""


def sniff(text: TextFile) -> bool:
    """Return whether the first record has a structure below its sequence."""
    block = next(_split_records(text.preview(), text.buffer_length), None)
    if block is None or block.is_oversized:
        return False
    return has_structure(block.lines) and not find_constraint_start(block.lines)


def read_records(text: TextFile) -> Records:
    """Yield one record per structure."""
    sequence_lines: list[Line] = []
    for block in _split_records(text, text.buffer_length):
        if block.is_oversized:
            yield text.reject_length(block.line_number, block.name or "")
            continue
        start = _find_structure_start(block.lines)
        # RNAstructure gives the sequence once, then only a header and brackets for each further structure.
        if start or not block.lines or not _ENERGY_IN_HEADER.match(block.name or ""):
            sequence_lines = block.lines[:start]
        else:
            block.lines = sequence_lines + block.lines
        yield from parse_block(text, block)


def format_record(structure: Structure) -> str:
    """Return the header, the sequence and the structure, with ``&`` between strands."""
    sequence = join_strands(structure.sequence, structure.strand_starts)
    return f">{structure.name}\n{sequence}\n{structure.dot_bracket}\n"


def format_record_with_energy(structure: Structure) -> str:
    """Return the record with its free energy, if known, after the structure, as RNAfold writes it."""
    text = format_record(structure)
    free_energy = structure.scores.get("free_energy", math.nan)
    return f"{text[:-1]} ({free_energy:z6.2f})\n" if math.isfinite(free_energy) else text


def has_structure(lines: list[Line]) -> bool:
    """Return whether a record's ``lines`` end in a structure and not in more sequence."""
    if not lines or not _SEQUENCE_TEXT.fullmatch(lines[0][1]):
        return False
    start = _find_structure_start(lines)
    sequence = "".join([line for _, line in lines[:start]])
    remainder = "".join([line for _, line in lines[start:]])
    if not remainder or _BRACKET.search(remainder):
        return bool(remainder)
    # Dots are also alignment gaps, and letters are also brackets.
    symbols = _remove_score(remainder)
    letters = "".join([symbol for symbol in symbols if symbol not in UNPAIRED + STRAND_SEPARATOR])
    if len(symbols) == len(sequence):
        return sorted(letters) == sorted(letters.swapcase())
    return not letters and "." not in sequence


def parse_block(text: TextFile, block: Block) -> Sequence[Structure | InvalidRecord]:
    """Return a record for each structure in ``block``, or its constrained sequence, or its error."""
    name = _ENERGY_IN_HEADER.sub("", block.name or "")
    if start := find_constraint_start(block.lines):
        return [
            text.attempt(block.line_number, name, parse_constrained_record, text, name, block.lines, start)
        ]
    result = text.attempt(block.line_number, name, _parse_structures, text, name, block.lines)
    return result if isinstance(result, list) else [result]


def _split_records(lines: Iterable[Line], max_length: int) -> Iterator[Block]:
    """Yield one block per sequence, also without headers or with CONTRAfold's ``>structure`` header."""
    pending = None
    for block in split_blocks(lines, _starts_next_record, max_length):
        if pending and block.name == "structure" and _find_structure_start(block.lines) == 0:
            pending.lines += block.lines
            continue
        if pending:
            yield pending
        pending = block
        if block.is_oversized:
            yield block
            pending = None
    if pending:
        yield pending


def _starts_next_record(line: str, previous_lines: list[Line]) -> bool:
    """Return whether ``line`` is a sequence below a complete structure."""
    last_line = previous_lines[-1][1]
    if last_line.isalpha() or not _SEQUENCE_LINE.fullmatch(line):
        return False
    if not (_is_structure_line(last_line) or _ENSEMBLE_LINE.match(last_line)):
        return False
    start = _find_structure_start(previous_lines)
    lengths = [len(text) for _, text in previous_lines]
    return sum(lengths[start:]) >= sum(lengths[:start])


def _is_structure_line(line: str) -> bool:
    return not line.isalpha() and bool(_BRACKET.search(line) or _UNPAIRED_LINE.match(line))


def _find_structure_start(lines: list[Line]) -> int:
    """Return the index of the first line that is not sequence, or ``len(lines)``."""
    dots_are_gaps = bool(lines) and "." in _remove_score(lines[0][1])
    for index, (_, line) in enumerate(lines):
        if _is_structure_line(line) and (index or not line[0].isalpha()):
            return index
        if index and not dots_are_gaps and "." in line:
            return index
    return len(lines)


def _remove_score(line: str) -> str:
    """Remove the energy or other number that follows the symbols of a line."""
    digit = _DIGIT.search(line)
    score = digit and _SCORE.search(line, max(digit.start() - _MAX_SCORE_PREFIX_LENGTH, 0))
    return line[: score.start()] if score else line


def _parse_structures(text: TextFile, name: str, lines: list[Line]) -> list[Structure]:
    start = _find_structure_start(lines)
    sequence_lines = [(number, _ENERGIES_AFTER_SEQUENCE.sub("", line)) for number, line in lines[:start]]
    sequence, strand_starts = parse_sequence_lines(text, sequence_lines, keep_columns=True)
    if start == len(lines):
        raise InputError("there is no structure under the sequence; is the file truncated?")
    unpaired = Structure(name, sequence, strand_starts=strand_starts)
    structures = []
    for number, symbols in _unwrap_structures(text, lines[start:], len(sequence)):
        try:
            structures.append(_attach_structure(unpaired, symbols))
        except InputError as error:
            raise text.error(number, str(error)) from None
    return structures


def _unwrap_structures(text: TextFile, lines: list[Line], length: int) -> Iterator[Line]:
    """Yield the first line number and the symbols of each structure. The last one may be incomplete."""
    parts: list[str] = []
    symbol_count = 0
    start = lines[0][0]
    for index, (number, line) in enumerate(lines):
        if index and not parts:
            if _ENSEMBLE_LINE.match(line):
                continue
            if not _is_structure_line(line):
                raise text.error(number, f"expected a '>name' line, not {quote_text(line)}")
            start = number
        part = line.split(maxsplit=1)[0]
        if symbol_count + len(part) - part.count(STRAND_SEPARATOR) != length:
            part = "".join(_remove_score(line).split())
        parts.append(part)
        symbol_count += len(part) - part.count(STRAND_SEPARATOR)
        if symbol_count >= length:
            yield start, "".join(parts)
            parts, symbol_count = [], 0
    if parts:
        yield start, "".join(parts)


def _attach_structure(record: Structure, symbols: str) -> Structure:
    symbol_count = len(symbols) - symbols.count(STRAND_SEPARATOR)
    if symbol_count != len(record.sequence) and record.sequence.strip(GAP):
        record = record.remove_gaps()
    if symbol_count != len(record.sequence):
        raise InputError(f"the structure has {symbol_count} symbols for {len(record.sequence)} bases")
    return replace(record, pairs=parse_dot_bracket(remove_strand_separators(symbols, record.strand_starts)))


register_format(
    Format(
        name="dbn",
        sniff=sniff,
        priority=50,
        read=read_records,
        write=format_record,
        write_with_energy=format_record_with_energy,
        extensions=(".dbn", ".db", ".dot", ".dotbracket"),
        stores_strands=True,
    )
)
register_format(
    Format(
        name="nested-dbn",
        write=lambda structure: format_record(extract_nested_canonical_part(structure)),
        extensions=(".nested.dbn",),
        stores_strands=True,
    )
)

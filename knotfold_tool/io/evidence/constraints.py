"""Constraints in RNAfold's notation: ``x``, ``|``, ``<`` and ``>`` for single bases, brackets for pairs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from knotfold_tool.core.dot_bracket import parse_dot_bracket
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.evidence import BASE_CONSTRAINTS, Evidence
from knotfold_tool.core.molecule import Molecule, split_strands
from knotfold_tool.core.paths import StrPath
from knotfold_tool.core.sequence import clean_columns
from knotfold_tool.core.structure import GAP
from knotfold_tool.io.header_blocks import split_blocks
from knotfold_tool.io.name_index import Entry, NamedRecordIndex
from knotfold_tool.io.streams import Line, TextFile

_SEQUENCE_LINE = re.compile(r"[A-WYZa-wyz\s&]+")
_ALIGNED_SEQUENCE_LINE = re.compile(r"[-_~\s]+|[-._~\s]*[A-WYZa-wyz][-._~A-WYZa-wyz\s&]*")
_ENERGY_SUFFIX = re.compile(r"\s\(?\s*-?\d+\.\d+\s*\)?$")
_REMOVE_BASE_CONSTRAINTS = str.maketrans(dict.fromkeys(BASE_CONSTRAINTS, "."))


def read_constraints(path: StrPath) -> NamedRecordIndex[Evidence]:
    """Open a file of constraint lines, each optionally below a ``>name`` line and a copy of its sequence.

    Returns:
        An index whose ``get(record)`` returns the ``Evidence`` for ``record``, or None if the file has none.
    """
    return NamedRecordIndex.from_text(path, _read_entries)


def parse_constraints(symbols: str, length: int) -> Evidence:
    """Parse one symbol per nucleotide of a sequence of ``length`` nt. An ``&`` is not counted.

    >>> evidence = parse_constraints("(x.[|)..]", 9)
    >>> evidence.forced_pairs.tolist(), evidence.forced_unpaired.tolist(), evidence.forced_paired.tolist()
    ([[0, 5], [3, 8]], [1], [4])
    """
    return parse_aligned_constraints(symbols, "N" * length)


def parse_aligned_constraints(symbols: str, aligned_sequence: str) -> Evidence:
    """Parse one symbol per column of ``aligned_sequence``, and drop the gap columns.

    A pair that has one end in a gap column is dropped as well.
    """
    symbols, symbol_starts = split_strands("".join(symbols.replace("…", "...").replace("X", "x").split()))
    columns, strand_starts = split_strands("".join(aligned_sequence.split()))
    if len(symbols) != len(columns):
        raise InputError(f"the constraints have {len(symbols)} symbols for {len(columns)} bases")
    if symbol_starts and strand_starts and symbol_starts != strand_starts:
        raise InputError("the constraints and the sequence have '&' at different positions")
    is_base = np.frombuffer(clean_columns(columns).encode(), dtype=np.uint8) != ord(GAP)
    base_indices = np.cumsum(is_base) - is_base
    pairs = parse_dot_bracket(symbols.translate(_REMOVE_BASE_CONSTRAINTS))
    symbol_array = np.array(list(symbols))
    fields: dict[str, Any] = {
        parameter: base_indices[(symbol_array == symbol) & is_base]
        for symbol, parameter in BASE_CONSTRAINTS.items()
    }
    evidence = Evidence(forced_pairs=base_indices[pairs[is_base[pairs].all(axis=1)]], **fields)
    starts = tuple(base_indices[list(strand_starts or symbol_starts)].tolist())
    evidence.validate(Molecule("N" * int(is_base.sum()), starts))
    return evidence


def _read_entries(text: TextFile) -> Iterator[Entry[Evidence]]:
    for block in split_blocks(text):
        copy_lines = _find_sequence_copy(block.lines)
        sequence = None
        with suppress(InputError):
            sequence = _clean_copy(copy_lines)
        parse = partial(_parse_record, text, copy_lines, block.lines[len(copy_lines) :])
        yield Entry(text.name, block.line_number, block.name, parse, sequence)


def _find_sequence_copy(lines: list[Line]) -> list[Line]:
    """Return the leading lines that repeat the sequence. A last line with dots is a constraint line."""
    return list(
        takewhile(
            lambda line: (_SEQUENCE_LINE if line is lines[-1] else _ALIGNED_SEQUENCE_LINE).fullmatch(line[1]),
            lines,
        )
    )


def _clean_copy(lines: list[Line]) -> str:
    return clean_columns("".join(line for _, line in lines).replace("&", "")).replace(GAP, "")


def _parse_record(
    text: TextFile, copy_lines: list[Line], symbol_lines: list[Line], sequence: str
) -> Evidence:
    if not symbol_lines:
        raise InputError("there is no line of constraints")
    if copy_lines and _clean_copy(copy_lines) != sequence:
        raise text.error(copy_lines[0][0], "the sequence here is not the one to be folded")
    symbols = "".join(_ENERGY_SUFFIX.sub("", line) for _, line in symbol_lines)
    try:
        return parse_aligned_constraints(symbols, "".join(line for _, line in copy_lines) or sequence)
    except InputError as error:
        raise text.error(symbol_lines[0][0], str(error)) from None

"""A table with one row per record, the format of the training and evaluation data sets."""

import re

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.dot_bracket import parse_dot_bracket
from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.molecule import join_strands
from knotfold_tool.core.sequence import parse_strands, remove_strand_separators
from knotfold_tool.core.sequence_record import SequenceRecord
from knotfold_tool.core.structure import Structure
from knotfold_tool.io import delimited
from knotfold_tool.io.registry import Format, Records, register_format
from knotfold_tool.io.streams import InvalidRecord, TextFile
from knotfold_tool.io.structures.pair_lists import attach_pairs

_HEADER = delimited.format_row("id", "family", "source", "sequence", "pairs", "reactivity", "probabilities")
_ALIASES = {"id": "name", "seq": "sequence", "dot_bracket": "structure", "dbn": "structure"}
_DATA_COLUMNS = (
    "sequence",
    "pairs",
    "structure",
    "family",
    "source",
    "reactivity",
    "probabilities",
    "i",
    "j",
)
_PAIR_LIST = re.compile(r"(?:[0-9]{1,9}-[0-9]{1,9}(?:[,; ]++|$))*+")
_TO_SPACES = str.maketrans("-,;", "   ")


def find_header(text: TextFile) -> delimited.Header | None:
    """Return the header with a ``sequence`` column. The first column is the default ``name`` column."""
    header = delimited.find_header(text.preview(), ["sequence"], _ALIASES)
    # The sequences in the table of annotated elements are fragments, and a CT title follows a number.
    if header is None or "closing_pairs" in header.columns or header.columns[0].isdigit():
        return None
    if "name" not in header.columns and header.columns[0] not in _DATA_COLUMNS:
        header.columns[0] = "name"
    return header


def read_records(text: TextFile) -> Records:
    """Yield one record per row below the header."""
    if (header := find_header(text)) is None:
        raise text.error(0, "the table has no header with a 'sequence' column")
    return parse_rows(text, header)


def parse_rows(text: TextFile, header: delimited.Header) -> Records:
    """Yield one record per row, a ``SequenceRecord`` if there is no ``pairs`` or ``structure`` column."""
    for number, row in delimited.read_rows(text, header):
        if isinstance(row, InvalidRecord):
            yield row
            continue
        name = delimited.unescape_cell(row.get("name", ""))
        if len(row["sequence"]) > 2 * text.buffer_length:
            yield text.reject_length(number, name)
        else:
            yield text.attempt(number, name, _parse_record, name, row)


def format_record(structure: Structure) -> str:
    """Return one row. Positions do not count the ``&`` between strands."""
    sequence = join_strands(structure.sequence, structure.strand_starts)
    text_cells = delimited.format_row(structure.name, structure.family, structure.source, sequence)[:-1]
    pairs = ",".join([f"{i}-{j}" for i, j in (structure.pairs + 1).tolist()])
    reactivity, probabilities = (
        _format_numbers(structure.reactivity),
        _format_numbers(structure.probabilities),
    )
    return f"{text_cells}\t{pairs}\t{reactivity}\t{probabilities}\n"


def _format_numbers(values: NDArray[np.float64] | None) -> str:
    return "" if values is None else ",".join([f"{value:.6g}" for value in values.tolist()])


def _parse_numbers(cell: str) -> NDArray[np.float64] | None:
    return np.array([delimited.parse_number(value) for value in cell.split(",")]) if cell else None


def _parse_record(name: str, row: dict[str, str]) -> Structure:
    has_structure = "pairs" in row or "structure" in row
    sequence, strand_starts = parse_strands(
        delimited.unescape_cell(row["sequence"]), keep_columns=has_structure
    )
    record = (Structure if has_structure else SequenceRecord)(
        name,
        sequence,
        family=delimited.unescape_cell(row.get("family", "")),
        source=delimited.unescape_cell(row.get("source", "")),
        reactivity=_parse_numbers(row.get("reactivity", "")),
        strand_starts=strand_starts,
    )
    if "structure" in row and "pairs" not in row:
        symbols = remove_strand_separators(row["structure"], strand_starts)
        if len(symbols) != len(sequence):
            raise InputError(f"the structure has {len(symbols)} symbols for {len(sequence)} bases")
        positions = parse_dot_bracket(symbols) + 1
    elif _PAIR_LIST.fullmatch(pairs := row.get("pairs", "")):
        positions = np.fromstring(pairs.translate(_TO_SPACES), dtype=np.int64, sep=" ")
    else:
        raise InputError(f"expected pairs such as '1-20,2-19', not {quote_text(pairs)}")
    return attach_pairs(record, positions, _parse_numbers(row.get("probabilities", "")))


register_format(
    Format(
        name="table",
        sniff=lambda text: find_header(text) is not None,
        priority=22,
        read=read_records,
        write=format_record,
        extensions=(".table.tsv",),
        header=_HEADER,
        stores_strands=True,
    )
)

"""A table with one row per pair. The first row of each record also has its sequence and scores."""

import math

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.molecule import join_strands
from knotfold_tool.core.sequence import parse_strands
from knotfold_tool.core.structure import Structure
from knotfold_tool.io import delimited
from knotfold_tool.io.registry import Format, Records, register_format
from knotfold_tool.io.streams import InvalidRecord, TextFile
from knotfold_tool.io.structures.pair_lists import attach_pairs
from knotfold_tool.io.structures.record_table import find_header

_SCORES = ("potential", "confidence")
_HEADER = delimited.format_row(
    "name", "i", "j", "base_i", "base_j", "pseudoknotted", "probability", *_SCORES, "sequence"
)

_Rows = list[tuple[int, dict[str, str]]]


def sniff(text: TextFile) -> bool:
    """Return whether the header has the columns ``i``, ``j`` and ``sequence``."""
    header = find_header(text)
    return header is not None and {"i", "j"} <= set(header.columns)


def read_records(text: TextFile) -> Records:
    """Yield one structure per run of rows with the same name."""
    if not sniff(text) or (header := find_header(text)) is None:
        raise text.error(0, "the table has no header with the columns 'i', 'j' and 'sequence'")
    rows: _Rows = []
    for number, row in delimited.read_rows(text, header):
        if isinstance(row, InvalidRecord):
            raise row
        if rows and (row["sequence"] or row.get("name") != rows[0][1].get("name")):
            yield _try_parse_record(text, rows)
            rows = []
        rows.append((number, row))
    if rows:
        yield _try_parse_record(text, rows)


def format_record(structure: Structure) -> str:
    """Return one row per pair, or one row with empty ``i`` and ``j`` for a structure without pairs."""
    name, sequence = delimited.format_cell(structure.name), structure.sequence
    probabilities = (
        [None] * len(structure.pairs) if structure.probabilities is None else structure.probabilities.tolist()
    )
    rows = [
        f"{name}\t{i + 1}\t{j + 1}\t{sequence[i]}\t{sequence[j]}\t"
        f"{'yes' if is_pseudoknotted else 'no'}\t{delimited.format_cell(probability)}\t"
        for (i, j), is_pseudoknotted, probability in zip(
            structure.pairs.tolist(), structure.pseudoknotted.tolist(), probabilities, strict=True
        )
    ] or [name + "\t" * 7]
    record_cells = delimited.format_row(
        *map(structure.scores.get, _SCORES), join_strands(sequence, structure.strand_starts)
    )
    empty_cells = "\t" * len(_SCORES) + "\n"
    return rows[0] + record_cells + empty_cells.join([*rows[1:], ""])


def _try_parse_record(text: TextFile, rows: _Rows) -> Structure | InvalidRecord:
    number, first_row = rows[0]
    name = delimited.unescape_cell(first_row.get("name", ""))
    return text.attempt(number, name, _parse_record, text, name, rows)


def _parse_record(text: TextFile, name: str, rows: _Rows) -> Structure:
    first_row = rows[0][1]
    if not first_row["sequence"]:
        raise InputError(
            "the first row with this name has no sequence; has the table been sorted or filtered?"
        )
    scores = {key: delimited.parse_number(first_row.get(key, "")) for key in _SCORES}
    sequence, strand_starts = parse_strands(delimited.unescape_cell(first_row["sequence"]), keep_columns=True)
    positions, probabilities = [], []
    for number, row in rows:
        if not (row["i"] or row["j"]):
            continue
        try:
            positions += [delimited.parse_position(row[column], len(sequence)) + 1 for column in "ij"]
            if row.get("probability"):
                probabilities.append(delimited.parse_number(row["probability"]))
        except InputError as error:
            raise text.error(number, str(error)) from None
    record = Structure(
        name,
        sequence,
        scores={key: score for key, score in scores.items() if not math.isnan(score)},
        strand_starts=strand_starts,
    )
    return attach_pairs(record, positions, probabilities or None)


register_format(
    Format(
        name="pairs",
        sniff=sniff,
        priority=20,
        read=read_records,
        write=format_record,
        extensions=(".tsv",),
        header=_HEADER,
        stores_strands=True,
    )
)

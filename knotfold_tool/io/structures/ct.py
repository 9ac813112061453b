"""Connectivity tables: a header with the length, then position, base, previous, next, partner and label."""

import math
import re
from dataclasses import replace

import numpy as np

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.structure import Structure
from knotfold_tool.io.registry import Format, Records, register_format
from knotfold_tool.io.streams import Line, TextFile, strip_spreadsheet_markup
from knotfold_tool.io.structures import base_rows

_INTEGER_COUNT = 3
"""A row needs the previous, next and partner columns. The label column is optional."""
_MAX_LENGTH_DIGITS = 18
_NO_ENERGY = "0  [not computed]"
"""Galaxy recognizes CT only by ``ENERGY =``, so the field is written even without a free energy."""
_ZERO_ENERGY = "0.00"
"""Other programs write 0 or 0.0 as a placeholder, so only this spelling is read as a computed zero."""

_HEADER = re.compile(
    r"""(?P<length>\d++)(?:[\s,;"]+|$)
    (?:(?:energy|dG)[\s,;"]*=[\s,;"]*(?P<energy>[-+]?\d*[.,]?\d+)?(?:[\s,;"]*\[(?:initially|not.computed)[^]]*\])?)?
    [\s,;"]*(?P<title>.*)""",
    re.VERBOSE | re.IGNORECASE,
)


def sniff(text: TextFile) -> bool:
    """Return whether the first row has CT's columns, or lies below a header with an energy."""
    lines = base_rows.preview_to_first_row(text)
    if not lines:
        return False
    has_energy = any((header := _HEADER.match(line.strip())) and header["energy"] for line in lines)
    return has_energy or base_rows.parse_row(lines[-1], _INTEGER_COUNT) is not None


def read_records(text: TextFile) -> Records:
    """Yield one structure per run of rows, with its strands, circularity and ``free_energy`` score."""
    for block in base_rows.split_row_blocks(text, _INTEGER_COUNT, _parse_declared_length):
        headers = _find_headers(block.titles)
        number, header = headers.pop() if block.bases and headers else (block.line_number, None)
        for orphan_number, orphan in headers:
            reason = f"{quote_text(orphan.string)} is neither a whole row nor a header with rows under it"
            yield text.error(orphan_number, reason)
        if block.bases:
            name = _parse_name(header["title"]) if header else ""
            yield text.attempt(number, name, _parse_record, text, block, name, header)


def format_record(structure: Structure) -> str:
    """Return the header and the rows. Strand ends link to 0; the ends of a circle link to each other."""
    length = len(structure.sequence)
    previous = list(base_rows.format_positions(" {:>7}", 0, length))
    following = list(base_rows.format_positions(" {:>5}", 2, length))
    for start in structure.strand_starts:
        previous[start], following[start - 1] = f" {0:>7}", f" {0:>5}"
    previous[0] = f" {length if structure.circular else 0:>7}"
    following[-1] = f" {1 if structure.circular else 0:>5}"
    rows = base_rows.interleave_columns(
        base_rows.format_positions("{:>5} ", 1, length),
        structure.sequence,
        previous,
        following,
        base_rows.format_partners(structure, "CT", " {:>5}"),
        base_rows.format_positions(" {:>5}\n", 1, length),
    )
    free_energy = structure.scores.get("free_energy", math.nan)
    energy = f"{free_energy:z.2f}" if math.isfinite(free_energy) else _NO_ENERGY
    return f"{length:>5}  ENERGY = {energy}  {structure.name}\n{rows}"


def _find_headers(titles: list[Line]) -> list[tuple[int, re.Match[str]]]:
    return [(number, match) for number, title in titles if (match := _HEADER.match(title))]


def _parse_declared_length(titles: list[Line]) -> int | None:
    headers = _find_headers(titles)
    return int(headers[-1][1]["length"].lstrip("0")[:_MAX_LENGTH_DIGITS] or 0) if headers else None


def _parse_name(title: str) -> str:
    """Return the title without its quotes. SPOT-RNA and others put remarks in further columns."""
    name = strip_spreadsheet_markup(title.partition("\t\t")[0])
    return name[1:-1].strip() if len(name) > 1 and name[0] == name[-1] == "'" else name


def _parse_record(
    text: TextFile, block: base_rows.RowBlock, name: str, header: re.Match[str] | None
) -> Structure:
    row_count, length = len(block.bases), block.declared_length
    if header and block.is_oversized:
        raise InputError(
            f"the length in the header, {quote_text(header['length'], 20)},"
            f" exceeds `max_length` ({text.max_length:,})"
        )
    if length is not None and length != row_count and not block.invalid_line:
        hint = "; is the file truncated?" if length > row_count else ""
        raise InputError(f"the header gives {length} bases, but {row_count} rows follow{hint}")
    structure = base_rows.build_structure(text, block, name)
    positions, previous, following, _ = block.columns
    strand_starts = tuple((np.flatnonzero(previous[1:] == 0) + 1).tolist())
    circular = bool(previous[0] == positions[-1] and following[-1] == positions[0])
    energy = (header["energy"] or "").replace(",", ".") if header else ""
    scores = {"free_energy": float(energy)} if energy == _ZERO_ENERGY or float(energy or 0) else {}
    if strand_starts or circular or scores:
        return replace(structure, strand_starts=strand_starts, circular=circular, scores=scores)
    return structure


register_format(
    Format(
        name="ct",
        sniff=sniff,
        priority=30,
        read=read_records,
        named_after_file=True,
        write=format_record,
        extensions=(".ct",),
        stores_strands=True,
        stores_circular=True,
    )
)

"""Conversion of one row per position into a profile, for the formats that list positions."""

import warnings
from collections.abc import Iterable, Sequence

import numpy as np

from knotfold_tool.core.errors import InputError, InputWarning
from knotfold_tool.core.sequence import clean_columns
from knotfold_tool.io.delimited import parse_position
from knotfold_tool.io.evidence.reactivity.profile import Reactivities, parse_reactivity
from knotfold_tool.io.streams import InvalidRecord, TextFile

PositionRow = tuple[int, str, str, str]
"""A line number and the fields for the position, the base ("" if absent) and the reactivity."""

MAX_UNLISTED_FRACTION = 0.4
"""A profile that leaves more than this fraction of the sequence unlisted at the 3′ end is rejected."""
_MIN_REJECTED_UNLISTED_LENGTH = 11
_PRIMER_LENGTH, _MAX_SILENT_FRACTION = 30, 0.1
"""An unlisted 3′ end within either limit is usual for a primer binding site, and gives no warning."""
_BASES = frozenset("ACGU")


def load_rows(text: TextFile, rows: Iterable[PositionRow], sequence: str) -> Reactivities:
    """Return the reactivities that ``rows`` give for ``sequence``, after checking positions and bases."""
    values = np.full(len(sequence), np.nan)
    line_by_index: dict[int, int] = {}
    for number, position, base, value in rows:
        try:
            index = parse_position(position, len(sequence))
            if index in line_by_index:
                raise InputError(f"position {index + 1} was already given on line {line_by_index[index]}")
            line_by_index[index], values[index] = number, parse_reactivity(value)
            base = base.upper().replace("T", "U")
            if base != sequence[index] and {base, sequence[index]} <= _BASES:
                raise InputError(
                    f"position {index + 1} is {base} here, but {sequence[index]} in the sequence"
                )
        except InputError as error:
            raise text.error(number, str(error)) from None
    if not line_by_index:
        raise InputError("there are no rows of 'position reactivity' or 'position base reactivity'")
    last_index = max(line_by_index)
    _check_coverage(text, line_by_index[last_index], last_index + 1, len(sequence))
    return values


def extract_sequence(rows: Sequence[PositionRow]) -> str | None:
    """Return the sequence that ``rows`` spell, or None unless they give a base for every position from 1."""
    bases = [""] * len(rows)
    try:
        for _, position, base, _ in rows:
            bases[parse_position(position, len(rows))] = base if is_base(base) else ""
        return clean_columns("".join(bases)) if all(bases) else None
    except InputError:
        return None


def is_base(field: str) -> bool:
    """Return whether ``field`` is a single letter."""
    return len(field) == 1 and field.isascii() and field.isalpha()


def _check_coverage(text: TextFile, line: int, last_position: int, length: int) -> None:
    unlisted_length = length - last_position
    reason = f"the profile ends at position {last_position:,}, but the sequence has {length:,} nt"
    if unlisted_length >= _MIN_REJECTED_UNLISTED_LENGTH and unlisted_length > MAX_UNLISTED_FRACTION * length:
        raise text.error(
            line, f"{reason}; if it is for this RNA, add a row with the value NA for position {length}"
        )
    if unlisted_length > max(_PRIMER_LENGTH, _MAX_SILENT_FRACTION * length):
        warnings.warn(str(InvalidRecord(text.name, line, reason)), InputWarning, stacklevel=2)

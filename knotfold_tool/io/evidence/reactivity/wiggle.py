"""UCSC's wiggle (one-based) and bedGraph (zero-based, half-open) tracks."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.io.delimited import split_fields
from knotfold_tool.io.evidence.reactivity.profile import (
    ProbedRna,
    Profile,
    Reactivities,
    classify_reagent,
    is_reactivity,
)
from knotfold_tool.io.evidence.reactivity.rows import load_rows
from knotfold_tool.io.registry import Format, register_format
from knotfold_tool.io.streams import TextFile

_Interval = tuple[int, int, int, str]
"""A line number, the zero-based start and stop, and the field with the value."""

_STEP_KEYWORDS = ("variableStep", "fixedStep")
_ATTRIBUTE = re.compile(r"""(\w+)=(?:"([^"]*)"|'([^']*)'|(\S*))""")
_INTEGER = re.compile(r"\d{1,12}", re.ASCII)
_MAX_SNIFFED_LINES = 100


@dataclass
class _Declaration:
    """The current ``variableStep`` or ``fixedStep`` line. Only the latter has a ``step``."""

    chrom: str
    span: int
    step: int | None
    next_position: int


def sniff_track(text: TextFile) -> bool:
    """Return whether the first line that is not a comment or a track line belongs to one of the formats."""
    for _, line in islice(text.preview(), _MAX_SNIFFED_LINES):
        fields = line.split(maxsplit=4)
        if fields and not fields[0].startswith("#") and fields[0] not in ("track", "browser"):
            return fields[0] in _STEP_KEYWORDS or _is_bedgraph_row(split_fields(line))
    return False


def read_track(text: TextFile) -> Iterator[ProbedRna]:
    """Yield one RNA per chromosome, with one profile per ``track`` line."""
    intervals: defaultdict[str, defaultdict[int, list[_Interval]]] = defaultdict(lambda: defaultdict(list))
    labels, declaration = [""], None
    for number, line in text:
        keyword = next(iter(line.split(maxsplit=1)), "#")
        try:
            if keyword == "track":
                labels.append(_parse_attributes(line).get("name", ""))
                declaration = None
            elif keyword in _STEP_KEYWORDS:
                declaration = _parse_declaration(line, is_fixed=keyword == "fixedStep")
            elif keyword != "browser" and not keyword.startswith("#") and (fields := split_fields(line)):
                chrom, start, stop = _locate_row(fields, declaration)
                intervals[chrom][len(labels) - 1].append((number, start, stop, fields[-1]))
        except InputError as error:
            raise text.error(number, str(error)) from None
    for chrom, tracks in intervals.items():
        profiles = [
            Profile(partial(_load_intervals, text, rows), labels[index], classify_reagent(labels[index]))
            for index, rows in tracks.items()
        ]
        yield ProbedRna(next(iter(tracks.values()))[0][0], chrom, profiles)


def _is_bedgraph_row(fields: list[str]) -> bool:
    return len(fields) == 4 and all(map(_INTEGER.fullmatch, fields[1:3])) and is_reactivity(fields[3])


def _parse_attributes(line: str) -> dict[str, str]:
    return {key: "".join(values) for key, *values in _ATTRIBUTE.findall(line)}


def _parse_declaration(line: str, is_fixed: bool) -> _Declaration:
    attributes = _parse_attributes(line)
    if "chrom" not in attributes or (is_fixed and "start" not in attributes):
        raise InputError(f"the declaration needs {'chrom= and start=' if is_fixed else 'chrom='}")
    span, step, start = (
        _parse_positive_integer(attributes.get(key, "1"), key) for key in ("span", "step", "start")
    )
    return _Declaration(attributes["chrom"], span, step if is_fixed else None, start)


def _parse_positive_integer(field: str, description: str) -> int:
    if not _INTEGER.fullmatch(field) or not int(field):
        raise InputError(f"{description} must be a positive integer, not {quote_text(field)}")
    return int(field)


def _locate_row(fields: list[str], declaration: _Declaration | None) -> tuple[str, int, int]:
    """Return the chromosome and the zero-based interval of a data row, and advance a fixed step."""
    if declaration is None:
        if not _is_bedgraph_row(fields) or int(fields[1]) >= int(fields[2]):
            raise InputError("expected a bedGraph row 'chrom start end value' with start below end")
        return fields[0], int(fields[1]), int(fields[2])
    if len(fields) != (1 if declaration.step else 2):
        raise InputError(f"expected a wiggle row {'value' if declaration.step else 'position value'!r}")
    position = (
        declaration.next_position if declaration.step else _parse_positive_integer(fields[0], "a position")
    )
    declaration.next_position += declaration.step or 0
    return declaration.chrom, position - 1, position - 1 + declaration.span


def _load_intervals(text: TextFile, intervals: list[_Interval], sequence: str) -> Reactivities:
    rows = (
        (number, str(index + 1), "", value)
        for number, start, stop, value in intervals
        for index in range(start, stop)
    )
    return load_rows(text, rows, sequence)


def _reject_as_sequence_input(text: TextFile) -> bool:
    if sniff_track(text):
        raise InputError(
            f"{text.name} is a wiggle or bedGraph track, which holds no sequence; give the sequence as the"
            " input, and reactivities as `shape` or `dms`"
        )
    return False


register_format(Format(name="wiggle", sniff=_reject_as_sequence_input, priority=38))

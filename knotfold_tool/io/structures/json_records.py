"""JSON that stores every field of a record. It is one document, written with one record per line."""

import json
import math
import re
import reprlib
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from knotfold_tool.core.dot_bracket import BRACKETS
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.sequence import parse_strands
from knotfold_tool.core.structure import Structure
from knotfold_tool.io.registry import Format, Records, register_format
from knotfold_tool.io.streams import InvalidRecord, Line, TextFile
from knotfold_tool.io.structures.pair_lists import attach_pairs

VERSION = 1
_FORMAT_NAME = "knotfold-structures"
_HEADER = f'{{"format": "{_FORMAT_NAME}", "version": {VERSION}, "records": ['
_FOOTER = "]}"
_FIRST_LINE = re.compile(r'\{\s*("|$)|\[\s*([{\[]|$)(?!.*[.)])|\[\s*\{\s*"')
_RENAMED_SCORES = {"energy": "free_energy"}
"""Current score names by the names that earlier releases stored."""


def sniff(text: TextFile) -> bool:
    """Return whether the first line opens a JSON object or array and is not a dot-bracket string."""
    return _FIRST_LINE.match(text.peek_first_line()[:1000]) is not None


def read_records(text: TextFile) -> Records:
    """Yield the records. A file with one record per line is streamed; any other layout is loaded whole."""
    for number, entry in _read_entries(text):
        if isinstance(entry, InvalidRecord):
            yield entry
            continue
        name = _get_text(entry, "name").strip() if isinstance(entry, dict) else ""
        yield text.attempt(number, name, _parse_record, name, entry)


def format_record(structure: Structure) -> str:
    """Return one JSON object. Positions are one-based, and empty optional fields are omitted."""
    has_notation = not structure.has_triples and structure.topology.levels.max(initial=0) < len(BRACKETS)
    probabilities, reactivity = structure.probabilities, structure.reactivity
    entry = {
        "name": structure.name,
        "sequence": structure.sequence,
        "dot_bracket": structure.format_brackets() if has_notation else None,
        "pairs": (structure.pairs + 1).tolist(),
    }
    optional = {
        "probabilities": None if probabilities is None else probabilities.round(6).tolist(),
        "scores": {key: _encode_number(value) for key, value in structure.scores.items()},
        "family": structure.family,
        "source": structure.source,
        "reactivity": None if reactivity is None else list(map(_encode_number, reactivity.tolist())),
        "strand_starts": [start + 1 for start in structure.strand_starts],
        "circular": structure.circular,
    }
    return json.dumps(entry | {key: value for key, value in optional.items() if value}, ensure_ascii=False)


def _encode_number(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _read_entries(text: TextFile) -> Iterator[tuple[int, Any]]:
    head = [line.strip() for _, line in islice(text.preview(), 2)]
    if not head:
        return
    if head[0] != _HEADER or not head[-1].endswith(("}", "},")):
        lines = list(text)
        yield from ((lines[0][0], entry) for entry in _get_entries(text, _decode_lines(text, lines)))
        return
    number, is_closed = 1, False
    for number, line in text:
        if len(line) > text.max_line_length:
            yield number, text.reject_length(number)
        elif line := line.strip():
            is_closed = line == _FOOTER
            if not is_closed and line != _HEADER:
                yield number, _decode_lines(text, [(number, line.removesuffix(","))])
    if not is_closed:
        raise text.error(number, "the list of records is never closed; is the file truncated?")


def _decode_lines(text: TextFile, lines: list[Line]) -> Any:
    number = lines[0][0]
    try:
        return json.loads("\n".join([line for _, line in lines]))
    except json.JSONDecodeError as error:
        reason = f"the JSON is truncated or malformed: {error.msg}"
        raise text.error(number + error.lineno - 1, reason) from None
    except RecursionError:
        raise text.error(number, "the JSON is nested too deeply") from None
    except ValueError:
        raise text.error(number, "the JSON has an integer with too many digits") from None


def _get_entries(text: TextFile, document: Any) -> list[Any]:
    if not isinstance(document, dict) or document.get("format") != _FORMAT_NAME:
        raise text.error(1, f'this JSON does not say "format": "{_FORMAT_NAME}"')
    if document.get("version") != VERSION:
        version = reprlib.repr(document.get("version"))
        raise text.error(
            1, f"the JSON has format version {version}, and this release reads version {VERSION}"
        )
    if not isinstance(document.get("records"), list):
        raise text.error(1, 'the JSON has no list of "records"')
    return list(document["records"])


def _get_text(entry: dict[str, Any], key: str) -> str:
    value = entry.get(key)
    return str(value) if isinstance(value, str | int | float) else ""


def _parse_record(name: str, entry: Any) -> Structure:
    try:
        sequence, strand_starts = parse_strands(entry["sequence"], keep_columns=True)
        if listed_starts := tuple(int(start) - 1 for start in entry.get("strand_starts", ())):
            if strand_starts not in ((), listed_starts):
                raise InputError("'strand_starts' disagrees with the '&' separators in the sequence")
            strand_starts = listed_starts
        if not all(0 < start < len(sequence) for start in strand_starts):
            raise InputError("a strand starts outside the sequence")
        if not all(len(pair) == 2 and all(end == int(end) for end in pair) for pair in entry["pairs"]):
            raise InputError("each pair must be two whole numbers")
        if not isinstance(circular := entry.get("circular", False), bool):
            raise InputError("'circular' must be true or false")
        scores = entry.get("scores", {}).items()
        record = Structure(
            name,
            sequence,
            family=_get_text(entry, "family"),
            source=_get_text(entry, "source"),
            reactivity=np.array(entry["reactivity"], dtype=np.float64) if entry.get("reactivity") else None,
            scores={
                _RENAMED_SCORES.get(key, key): float(value) for key, value in scores if value is not None
            },
            strand_starts=strand_starts,
            circular=circular,
        )
        return attach_pairs(record, entry["pairs"], entry.get("probabilities"))
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"the record has no {error}") from None
    except (AttributeError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"a field of the record has the wrong type ({str(error)[:120]})") from None


register_format(
    Format(
        name="json",
        sniff=sniff,
        read=read_records,
        write=format_record,
        extensions=(".json",),
        header=f"{_HEADER}\n",
        separator=",\n",
        footer=f"\n{_FOOTER}\n",
        stores_strands=True,
        stores_circular=True,
    )
)

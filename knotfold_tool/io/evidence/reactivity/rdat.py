"""RDAT, the format of the RNA Mapping Database, in versions 0.22 to 0.4."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.sequence import clean_columns
from knotfold_tool.io.evidence.matching import check_same_sequence
from knotfold_tool.io.evidence.reactivity.embedded import register_probing_format
from knotfold_tool.io.evidence.reactivity.profile import (
    ProbedRna,
    Profile,
    Reactivities,
    classify_reagent,
    parse_reactivity,
)
from knotfold_tool.io.streams import InvalidRecord, Line, TextFile

_SIGNATURE = re.compile(r"(RDAT_)?VERSION\s+\d")
_TAGGED_LINE = re.compile(r"(?P<tag>[A-Z_]+)(?::(?P<row>\d{1,9}))?(?:\s+(?P<content>.*))?")
_ROW_NUMBER = re.compile(r"(?P<row>\d{1,9})(?:\s+(?P<content>.*))?")
_ROW_TAGS = {
    "REACTIVITY": "REACTIVITY",
    "DATA": "REACTIVITY",
    "AREA_PEAK": "REACTIVITY",
    "ANNOTATION_DATA": "ANNOTATION_DATA",
    "DATA_ANNOTATION": "ANNOTATION_DATA",
}
"""The tags that always have a row number, with their names in other versions of the format."""
_NUMBERED_BASE = r"(?P<base>[A-Za-z]?)(?P<number>-?\d{1,9})"
_POSITION = re.compile(_NUMBERED_BASE)
_SUBSTITUTION = re.compile(_NUMBERED_BASE + "(?P<new_base>[ACGUTacgut])")
_NAME_KEYS = ("name", "MAPseq:design_name", "EteRNA:design_name", "MAPseq:ID", "EteRNA:ID")
_UNLABELED_KEYS = (
    "sequence:",
    "structure:",
    "modifier:",
    "EteRNA:",
    "MAPseq:project_name:",
    "MAPseq:design_name:",
)


@dataclass
class _Document:
    """The lines of a file by tag and row number. A line without a row number has row 0."""

    text: TextFile
    lines: defaultdict[str, dict[int, Line]] = field(default_factory=lambda: defaultdict(dict))

    def get_content(self, tag: str, row: int = 0) -> str:
        return self.lines[tag].get(row, (0, ""))[1]

    def get_annotations(self, tag: str, row: int = 0) -> list[str]:
        content = self.get_content(tag, row)
        return [each.strip() for each in content.split("\t" if "\t" in content else None) if each.strip()]

    def parse_line(self, tag: str, row: int, parse: Any, *arguments: Any) -> Any:
        """Return ``parse(content, *arguments)``, with any error located on that line."""
        number, content = self.lines[tag].get(row, (1, ""))
        if isinstance(result := self.text.attempt(number, "", parse, content, *arguments), InvalidRecord):
            raise result
        return result


def sniff_rdat(text: TextFile) -> bool:
    """Return whether the file starts with RDAT's version line."""
    return _SIGNATURE.match(text.peek_first_line()) is not None


def read_rdat(text: TextFile) -> Iterator[ProbedRna]:
    """Yield one RNA per distinct sequence, with the rows that were measured on it.

    A row has its own sequence if it is annotated with one or with substitutions. A row with another kind of
    mutation is a profile of the main sequence that is used only on request.
    """
    document = _read_document(text)
    if not document.lines["REACTIVITY"]:
        raise text.error(1, "this RDAT file has no REACTIVITY line")
    main_sequence = (
        document.parse_line("SEQUENCE", 0, clean_columns) if document.get_content("SEQUENCE") else ""
    )
    offset = document.parse_line("OFFSET", 0, _parse_offset)
    indices = document.parse_line("SEQPOS", 0, _parse_positions, offset, main_sequence)
    main_name = " ".join(document.get_content("NAME").split())
    main_modifier = _find_values(document.get_annotations("ANNOTATION"), "modifier")
    rnas: dict[str, tuple[int, str, list[Profile]]] = {}
    for row, (number, _) in document.lines["REACTIVITY"].items():
        annotations = document.get_annotations("ANNOTATION_DATA", row)
        mutations = [each for each in _find_values(annotations, "mutation") if each.upper() != "WT"]
        own_sequence = _find_row_sequence(document, row, annotations)
        sequence = own_sequence or _apply_substitutions(main_sequence, mutations, offset)
        if not (sequence or main_sequence):
            raise text.error(number, "this RDAT file has no SEQUENCE for this row")
        modifier = _find_values(annotations, "modifier") or main_modifier
        details = [each for each in annotations if not each.startswith(_UNLABELED_KEYS)]
        profile = Profile(
            partial(_load_row, document, row, indices, sequence or main_sequence),
            " ".join([*modifier, *details]),
            classify_reagent(" ".join(modifier)),
            is_default=bool(sequence),
        )
        name = main_name
        if sequence and sequence != main_sequence:
            own_names = [value for key in _NAME_KEYS for value in _find_values(annotations, key)]
            name = own_names[0] if own_names else f"{main_name} {','.join(mutations) or row}".strip()
        rnas.setdefault(sequence or main_sequence, (number, name, []))[2].append(profile)
    for sequence, (number, name, profiles) in rnas.items():
        yield ProbedRna(number, name, profiles, sequence)


def _read_document(text: TextFile) -> _Document:
    document = _Document(text)
    for number, line in text:
        if (match := _TAGGED_LINE.fullmatch(line.strip())) is None:
            continue
        tag = _ROW_TAGS.get(match["tag"], match["tag"])
        if match["tag"] in _ROW_TAGS and match["row"] is None:
            if (match := _ROW_NUMBER.fullmatch(match["content"] or "")) is None:
                raise text.error(number, f"{tag} must be followed by a row number")
        elif tag.startswith(("TRACE", "XSEL", "READS", "COMMENT")) or tag.endswith("_ERROR"):
            continue
        row, content = int(match["row"] or 0), match["content"] or ""
        if row in document.lines[tag] and tag.startswith("ANNOTATION"):
            content = "\t".join([*document.get_annotations(tag, row), content])
        elif row in document.lines[tag] and tag in ("REACTIVITY", "SEQUENCE", "SEQPOS", "OFFSET"):
            raise text.error(number, f"this {tag} was already given on line {document.lines[tag][row][0]}")
        document.lines[tag][row] = number, content
    return document


def _find_values(annotations: list[str], key: str) -> list[str]:
    return [each[len(key) + 1 :] for each in annotations if each.startswith(f"{key}:")]


def _find_row_sequence(document: _Document, row: int, annotations: list[str]) -> str:
    """Return the sequence in a row's annotations or in the ``SEQUENCE:n`` line that belongs to it, or ""."""
    value = next(iter(_find_values(annotations, "sequence")), str(row))
    if not _ROW_NUMBER.fullmatch(value):
        return document.parse_line("ANNOTATION_DATA", row, lambda _: clean_columns(value))
    sequence_row = int(value.split()[0])
    has_line = sequence_row in document.lines["SEQUENCE"]
    return document.parse_line("SEQUENCE", sequence_row, clean_columns) if has_line else ""


def _parse_offset(content: str) -> int:
    if not re.fullmatch(r"([-+]?\d{1,9})?", content):
        raise InputError(f"OFFSET must be an integer, not {quote_text(content)}")
    return int(content or 0)


def _parse_positions(content: str, offset: int, sequence: str) -> list[int] | None:
    """Return the zero-based index of each column (SEQPOS − OFFSET − 1), or None without a SEQPOS line."""
    indices = []
    is_known = bool(sequence.strip("N"))
    for label in content.split():
        if (match := _POSITION.fullmatch(label)) is None:
            raise InputError(f"SEQPOS {quote_text(label)} is not a position")
        index, base = int(match["number"]) - offset - 1, match["base"].upper().replace("T", "U")
        if index < 0 or (is_known and index >= len(sequence)):
            raise InputError(f"SEQPOS {label} is outside the sequence with OFFSET {offset}")
        if is_known and base != sequence[index] and {base, sequence[index]} <= set("ACGU"):
            raise InputError(f"SEQPOS {label} is {sequence[index]} in the sequence with OFFSET {offset}")
        indices.append(index)
    if len(set(indices)) < len(indices):
        raise InputError("SEQPOS lists a position twice")
    return indices or None


def _apply_substitutions(sequence: str, mutations: list[str], offset: int) -> str:
    """Return ``sequence`` with mutations such as ``G12C`` applied, or "" if one is not a substitution."""
    bases = list(sequence)
    for mutation in re.findall("[^,;: ]+", ",".join(mutations)):
        if (match := _SUBSTITUTION.fullmatch(mutation)) is None:
            return ""
        index = int(match["number"]) - offset - 1
        if not 0 <= index < len(bases) or sequence[index] != match["base"].upper().replace("T", "U"):
            return ""
        bases[index] = clean_columns(match["new_base"])
    return "".join(bases)


def _load_row(
    document: _Document, row: int, indices: list[int] | None, file_sequence: str, sequence: str
) -> Reactivities:
    check_same_sequence(file_sequence, sequence)
    return document.parse_line(
        "REACTIVITY", row, _parse_values, indices or range(len(sequence)), len(sequence)
    )


def _parse_values(content: str, indices: list[int], length: int) -> Reactivities:
    fields = content.split()
    if len(fields) != len(indices):
        raise InputError(f"there are {len(fields):,} reactivities for {len(indices):,} positions")
    values = np.full(length, np.nan)
    for index, value in zip(indices, fields, strict=True):
        if index < length:  # Rows are padded to the longest sequence of a library.
            values[index] = parse_reactivity(value)
    return values


register_probing_format("rdat", 10, sniff_rdat, read_rdat)

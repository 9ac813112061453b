"""Tables with a header row and one row per position, such as ShapeMapper's ``profile.txt``."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, takewhile

from knotfold_tool.io import delimited
from knotfold_tool.io.evidence.reactivity.embedded import register_probing_format
from knotfold_tool.io.evidence.reactivity.profile import (
    ProbedRna,
    Profile,
    Reactivities,
    classify_reagent,
    is_reactivity,
)
from knotfold_tool.io.evidence.reactivity.rows import PositionRow, extract_sequence, is_base, load_rows
from knotfold_tool.io.evidence.reactivity.unsupported import reject_unsupported_text
from knotfold_tool.io.streams import TextFile

_POSITION = re.compile(
    r"(\w+_)?pos(ition)?|(nucleotide|nt|residue|base)(_(number|num|no|index))?|index|coordinate"
)
_BASE = re.compile(r"(ref(erence)?_)?(base|nucleotide|nuc|nt|residue|letter)|seq(uence)?|ref(erence)?")
_NAME = re.compile(r"(\w+_)?(name|id)|transcript|chr(om|omosome)?|gene|rna|ref(erence)?|target|record")
_CONDITION = re.compile(r"reagent|modifier|probe|condition|sample(_name|_id)?|replicate|treatment")
_REACTIVITY = re.compile(r"reactiv|profile|^(value|score|signal)$")
_AUXILIARY = re.compile(r"err|std|(^|_)(sd|se|sem|var)($|_)|depth|cov|count|reads|p_?val")
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)")
"""A spreadsheet's error value, such as ``#DIV/0!``, is a cell and not a comment."""
_SHAPEMAPPER_COLUMNS = ("norm_profile", "hq_profile", "reactivity_profile")
"""In order of preference. ShapeMapper omits the first if it cannot normalize."""
_STRUCTURE_COLUMNS = frozenset(("partner", "pairs", "structure"))
_MAX_HEADER_LINES = 40
_MAX_LINE_LENGTH = 10_000


@dataclass(frozen=True)
class _Layout:
    """The header of a table, and the index of the column with each role."""

    line_number: int
    separator: str
    labels: list[str]
    position: int | None
    base: int | None
    name: int | None
    conditions: list[int]
    reactivities: list[int]
    other_numbers: list[int]
    is_shapemapper: bool


def sniff_table(text: TextFile) -> bool:
    """Return whether the file has a header that names a position or base column."""
    return _find_layout(text) is not None


def sniff_table_with_bases(text: TextFile) -> bool:
    """Return whether the file is a table of bases and reactivities, and not one of structures."""
    reject_unsupported_text(text, is_sequence_input=True)
    layout = _find_layout(text)
    if layout is None or not _STRUCTURE_COLUMNS.isdisjoint(layout.labels):
        return False
    return bool(layout.reactivities) and layout.base is not None


def read_table(text: TextFile) -> Iterator[ProbedRna]:
    """Yield one RNA per name, with one profile per value column and combination of condition columns."""
    if (layout := _find_layout(text)) is None:
        raise text.error(1, "expected a header row that names a position column and a reactivity column")
    groups: defaultdict[str | None, defaultdict[str, list[delimited.Row]]] = defaultdict(
        lambda: defaultdict(list)
    )
    width = len(layout.labels)
    for number, line in text:
        if number <= layout.line_number or _COMMENT.match(line):
            continue
        if not (fields := delimited.split_fields(line, layout.separator)):
            continue
        if not groups and layout.position is not None and not any(map(delimited.is_number, fields)):
            continue  # A row of units.
        if len(fields) > width:
            raise text.error(number, f"the row has {len(fields)} fields, but the table has {width} columns")
        fields += [""] * (width - len(fields))
        name = None if layout.name is None else delimited.unescape_cell(fields[layout.name])
        groups[name][" ".join([fields[column] for column in layout.conditions])].append((number, fields))
    for name, rows_by_condition in groups.items():
        profiles = [
            _create_profile(text, layout, rows, column, condition)
            for condition, rows in rows_by_condition.items()
            for column in (*layout.reactivities, *layout.other_numbers)
        ]
        rows = next(iter(rows_by_condition.values()))
        yield ProbedRna(rows[0][0], name, profiles, extract_sequence(_select_column(layout, rows, 0)))


def _create_profile(
    text: TextFile, layout: _Layout, rows: list[delimited.Row], column: int, condition: str
) -> Profile:
    label = f"{condition} {layout.labels[column]}".strip()
    is_default = column in layout.reactivities or not layout.reactivities
    return Profile(
        partial(_load_column, text, layout, rows, column), label, classify_reagent(label), is_default
    )


def _load_column(
    text: TextFile, layout: _Layout, rows: list[delimited.Row], column: int, sequence: str
) -> Reactivities:
    return load_rows(text, _select_column(layout, rows, column), sequence)


def _select_column(layout: _Layout, rows: list[delimited.Row], column: int) -> list[PositionRow]:
    selected = []
    for row_number, (line_number, fields) in enumerate(rows, 1):
        position = str(row_number) if layout.position is None else fields[layout.position]
        base = "" if layout.base is None else fields[layout.base]
        is_primer_site = layout.is_shapemapper and base.islower()
        selected.append((line_number, position, base, "" if is_primer_site else fields[column]))
    return selected


def _find_layout(text: TextFile) -> _Layout | None:
    """Find a line that is the header of the next row, or else of the row after that (units or an error)."""
    preview = takewhile(
        lambda line: len(line[1]) < _MAX_LINE_LENGTH and not line[1].lstrip(' "').startswith(">"),
        islice(text.preview(), _MAX_HEADER_LINES),
    )
    lines = [line for line in preview if line[1].strip(" \t,;")]
    for distance in (1, 2):
        for (number, header), (_, row) in zip(lines, lines[distance:], strict=False):
            separator = next((each for each in "\t;," if each in header), "")
            labels = delimited.split_fields(header.lstrip("# "), separator)
            if len(labels) > 1 and (layout := _assign_columns(number, separator, labels, row)):
                return layout
    return None


def _assign_columns(line_number: int, separator: str, labels: list[str], first_row: str) -> _Layout | None:
    """Give each column a role by its name and by its content in ``first_row``."""
    fields = delimited.split_fields(first_row, separator)
    if len(fields) == len(labels) + 1 and first_row.startswith('"'):  # R writes unlabeled row names.
        labels = ["", *labels]
    if len(fields) > len(labels) or (not separator and len(fields) != len(labels)):
        return None
    fields += [""] * (len(labels) - len(fields))
    names = [re.sub(r"[\W_]+", "_", label.lower()).strip("_") for label in labels]
    unassigned = [column for column, name in enumerate(names) if name]

    def take_columns(columns: list[int], limit: int | None = None) -> list[int]:
        taken = [column for column in columns if column in unassigned][:limit]
        for column in taken:
            unassigned.remove(column)
        return taken

    def match_names(pattern: re.Pattern[str]) -> list[int]:
        return [column for column in unassigned if pattern.fullmatch(names[column])]

    numbered = [column for column in match_names(_POSITION) if delimited.is_number(fields[column])]
    position = take_columns(sorted(numbered, key=lambda column: "pos" not in names[column]))[:1]
    base = take_columns([column for column in match_names(_BASE) if is_base(fields[column])], 1)
    if not position and not base:
        return None
    conditions = take_columns(match_names(_CONDITION))
    name = take_columns(match_names(_NAME))[:1]
    numbers = [column for column in unassigned if is_reactivity(fields[column])]
    values = [column for column in numbers if not _AUXILIARY.search(names[column])]
    shapemapper = [names.index(each) for each in _SHAPEMAPPER_COLUMNS if each in names]
    reactivities = shapemapper[:1] or [
        column for column in values if _REACTIVITY.search(names[column]) or classify_reagent(names[column])
    ]
    if not reactivities and not (position and values):
        return None
    return _Layout(
        line_number,
        separator,
        labels,
        position=next(iter(position), None),
        base=next(iter(base), None),
        name=next(iter(name), None),
        conditions=conditions,
        reactivities=reactivities,
        other_numbers=[column for column in values if column not in reactivities],
        is_shapemapper=bool(shapemapper) and "sequence" in names,
    )


register_probing_format("reactivity-table", 15, sniff_table_with_bases, read_table)

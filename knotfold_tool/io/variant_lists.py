"""Files that list variants, for all sequences or by sequence name."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.paths import StrPath
from knotfold_tool.core.structure import Structure
from knotfold_tool.core.variants import Variant, parse_variant
from knotfold_tool.io import delimited
from knotfold_tool.io.streams import InvalidRecord, TextFile, open_text

_COLUMN_ALIASES = {"id": "name", "variants": "variant", "mutation": "variant", "mutations": "variant"}
_CHANGE_SEPARATOR = re.compile(r" +\+ +")


class _Row(NamedTuple):
    line_number: int
    variant: Variant


class VariantList:
    """The variants of a file. A row without a name applies to every sequence.

    The file has one variant per line, optionally after a name, or is a table with a ``variant`` column and
    optionally a ``name`` column. A name is a sequence's whole name or its first word.
    """

    def __init__(self, path: StrPath) -> None:
        self._rows_by_name: dict[str, list[_Row]] = {}
        self._matched_names = {""}
        with open_text(path) as text:
            self._file = text.name
            for line_number, name, notation in _read_fields(text):
                variant = text.attempt(line_number, "", parse_variant, notation)
                if isinstance(variant, InvalidRecord):
                    raise variant
                self._rows_by_name.setdefault(" ".join(name.split()), []).append(_Row(line_number, variant))
        if not self._rows_by_name:
            raise InputError(f"{self._file} holds no variants")

    def select_variants(
        self, record: Structure, validate: Callable[[Variant, Structure], None]
    ) -> list[Variant]:
        """Return the variants of `record` in file order. An error of `validate` gets the line number."""
        names = {"", record.id, " ".join(record.name.split())}
        self._matched_names |= names & self._rows_by_name.keys()
        rows = sorted(row for name in names for row in self._rows_by_name.get(name, ()))
        for line_number, variant in rows:
            try:
                validate(variant, record)
            except InputError as error:
                raise InvalidRecord(self._file, line_number, str(error), record.name) from None
        return [row.variant for row in rows]

    def finish(self) -> None:
        """Raise ``InputError`` if a name matched none of the records given to `select_variants`."""
        for name, rows in self._rows_by_name.items():
            if name not in self._matched_names:
                raise InvalidRecord(
                    self._file, rows[0].line_number, f"no sequence is named {quote_text(name)}"
                )


def _read_fields(text: TextFile) -> Iterator[tuple[int, str, str]]:
    """Yield the line number, name and variant of each row."""
    if header := delimited.find_header(text.preview(), ("variant",), _COLUMN_ALIASES):
        for line_number, row in delimited.read_rows(text, header):
            if isinstance(row, InvalidRecord):
                raise row
            yield line_number, delimited.unescape_cell(row.get("name", "")), row["variant"]
        return
    for line_number, line in text:
        if line.lstrip().startswith("#"):
            continue
        fields = delimited.split_fields(
            _CHANGE_SEPARATOR.sub("+", line), "\t" if "\t" in line.strip() else None
        )
        if fields and _COLUMN_ALIASES.get(fields[-1].lower(), fields[-1].lower()) != "variant":
            yield line_number, " ".join(fields[:-1]), fields[-1]

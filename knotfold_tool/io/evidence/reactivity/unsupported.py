"""Probing formats that are recognized only to be refused by name."""

import os
import re

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.paths import StrPath
from knotfold_tool.io.streams import TextFile

_EXPORT_ADVICE = "export a table with position and reactivity columns"
_TEXT_SIGNATURES = {
    "a SEISMIC-RNA table": r'"?Relationship"?[,;\t]|(?!>).*[,;\t]"?Covered"?[,;\t].*Mutated',
    "a SEISMIC-RNA or DREEM JSON export": r'\{.*"(#sample|sub_rate)"',
    "a DANCE-MaP reactivities file": r"\d+ components; BIC=",
    "a table of ShapeMapper mutation counts": r"A-\tT-\tG-\tC-\t",
    "an icSHAPE reactivity file": r"\S+\t\d+\t(\*|[\d.]+)(\t(NULL|[\d.]+)){10}",
    "a Ribonanza table": r".*[,\t]reactivity_0001[,\t]",
}
_BINARY_SIGNATURES = {
    b"\x26\xfc\x8f\x88": "a bigWig file; convert it with bigWigToBedGraph",
    b"\x89HDF": f"an HDF5 file; {_EXPORT_ADVICE}",
    b"PK\x03\x04": "a workbook or a zip archive; save the table as tab-separated text",
}
_MAX_SIGNATURE_LENGTH = 2000


def reject_unsupported_text(text: TextFile, *, is_sequence_input: bool = False) -> None:
    """Raise ``InputError`` if ``text`` has the first line of an unsupported probing format.

    A Ribonanza table is accepted if it ``is_sequence_input``, since it has a ``sequence`` column.
    """
    first_line = text.peek_first_line()[:_MAX_SIGNATURE_LENGTH]
    for description, pattern in _TEXT_SIGNATURES.items():
        if re.match(pattern, first_line) and not (is_sequence_input and "Ribonanza" in description):
            raise InputError(f"{text.name} is {description}, which is not supported; {_EXPORT_ADVICE}")


def reject_unsupported_binary(path: StrPath) -> None:
    """Raise ``InputError`` if ``path`` is a regular file in a known binary format."""
    if path != "-" and os.path.isfile(path):
        with open(path, "rb") as file:
            if description := _BINARY_SIGNATURES.get(file.read(4)):
                raise InputError(f"{os.fspath(path)} is {description}")

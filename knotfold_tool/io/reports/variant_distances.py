"""Read the ``name``, ``variant`` and ``distance`` columns of the table that ``variants`` writes."""

import math
import os

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.paths import StrPath
from knotfold_tool.io import delimited
from knotfold_tool.io.streams import InvalidRecord, open_text

_REQUIRED_COLUMNS = ("variant", "distance")


def is_variant_table(path: StrPath) -> bool:
    """Return whether ``path`` is a regular file with a ``variant`` and a ``distance`` column."""
    if path == "-" or not os.path.isfile(path):
        return False
    with open_text(path) as text:
        return delimited.find_header(text.preview(), _REQUIRED_COLUMNS) is not None


def read_variant_distances(path: StrPath) -> dict[str, dict[str, float]]:
    """Return the distance of each variant, such as ``C3G``, of each named RNA. Empty distances are NaN."""
    distances: dict[str, dict[str, float]] = {}
    with open_text(path) as text:
        header = delimited.find_header(text.preview(), _REQUIRED_COLUMNS)
        if header is None:
            raise InputError(
                f"{text.name} is not a table of variants: it has no variant and distance columns"
            )
        for line_number, row in delimited.read_rows(text, header):
            if isinstance(row, InvalidRecord):
                raise row
            distance = text.attempt(line_number, "", delimited.parse_number, row["distance"])
            if isinstance(distance, InvalidRecord):
                raise distance
            if math.isinf(distance) or distance < 0:
                raise text.error(
                    line_number, f"distance {quote_text(row['distance'])} is negative or infinite"
                )
            name = delimited.unescape_cell(row.get("name", "")) or "seq1"
            distances.setdefault(name, {})[row["variant"]] = distance
        if not distances:
            raise InputError(f"{text.name} holds no variants")
    return distances

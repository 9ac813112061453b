"""RNAstructure's ``ProbabilityPlot --text`` output: the length, a header, and rows of ``i j -log10(p)``."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from knotfold_tool.core.errors import InputError
from knotfold_tool.io.delimited import Row, is_number, parse_number, split_fields
from knotfold_tool.io.evidence.probabilities.record import ProbabilityRecord
from knotfold_tool.io.evidence.probabilities.rows import Numbers, load_pair_rows
from knotfold_tool.io.name_index import Entry
from knotfold_tool.io.streams import TextFile

_HEADER = re.compile(r"\W*i\W+j\W+log10", re.IGNORECASE)
_MAX_SNIFFED_LINES = 5
_LOG_TOLERANCE = 1e-3
"""Rounding can leave the value of a certain pair this far below 0."""


def sniff_log_table(text: TextFile) -> bool:
    """Return whether the file has a header with a ``-log10`` column."""
    return any(_HEADER.match(line) for _, line in islice(text.preview(), _MAX_SNIFFED_LINES))


def read_log_table(text: TextFile) -> Iterator[Entry[ProbabilityRecord]]:
    """Yield the single record of the file."""
    rows: list[Row] = []
    file_length, has_header = None, False
    for number, line in text:
        fields = split_fields(line)
        if has_header and fields:
            rows.append((number, fields))
        elif len(fields) == 1 and is_number(fields[0]):
            file_length = parse_number(fields[0])
        has_header = has_header or _HEADER.match(line) is not None
    yield Entry(text.name, 1, None, partial(_load_record, text, rows, file_length))


def _load_record(
    text: TextFile, rows: list[Row], file_length: float | None, sequence: str
) -> ProbabilityRecord:
    if file_length not in (None, len(sequence)):
        raise InputError(f"these probabilities are for {file_length:.0f} bases, not {len(sequence)}")
    return load_pair_rows(text, rows, len(sequence), _convert_logarithms)


def _convert_logarithms(values: Numbers) -> Numbers:
    return 10.0 ** -np.where(values > -_LOG_TOLERANCE, np.maximum(values, 0), values)

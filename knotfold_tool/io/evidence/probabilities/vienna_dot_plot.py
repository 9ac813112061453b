"""ViennaRNA's PostScript dot plot, whose ``i j value ubox`` lines hold square roots of probabilities."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.sequence import clean_columns
from knotfold_tool.io.delimited import Row
from knotfold_tool.io.evidence.matching import check_same_sequence
from knotfold_tool.io.evidence.probabilities.record import ProbabilityRecord
from knotfold_tool.io.evidence.probabilities.rows import load_pair_rows
from knotfold_tool.io.name_index import Entry
from knotfold_tool.io.streams import TextFile

_SEQUENCE = re.compile(r"/sequence\s*\{\s*\(([^)]*)\)")


def sniff_dot_plot(text: TextFile) -> bool:
    """Return whether the file is PostScript."""
    return text.peek_first_line().startswith("%!PS")


def read_dot_plot(text: TextFile) -> Iterator[Entry[ProbabilityRecord]]:
    """Yield the single record of a dot plot. The ``lbox`` lines (the MFE structure) are ignored."""
    rows: list[Row] = []
    other_lines = []
    for number, line in text:
        fields = line.partition("%")[0].split()
        if len(fields) >= 4 and fields[-1] == "ubox":
            rows.append((number, fields[-4:-1]))
        else:
            other_lines.append(" ".join(fields))
    program = "\n".join(other_lines)
    if not rows and "/ubox" not in program:
        raise InputError(
            f"{text.name} is PostScript, but not a dot plot of RNAfold -p (dot.ps or NAME_dp.ps)"
        )
    if "showpage" not in program:
        raise InputError(f"{text.name} is a truncated dot plot: it has no showpage line")
    match = _SEQUENCE.search(program)
    sequence = clean_columns(re.sub(r"[\\&\s]", "", match[1])) if match else None
    yield Entry(text.name, 1, None, partial(_load_record, text, rows, sequence), sequence)


def _load_record(
    text: TextFile, rows: list[Row], file_sequence: str | None, sequence: str
) -> ProbabilityRecord:
    check_same_sequence(file_sequence or sequence, sequence)
    return load_pair_rows(text, rows, len(sequence), lambda roots: roots * np.abs(roots))

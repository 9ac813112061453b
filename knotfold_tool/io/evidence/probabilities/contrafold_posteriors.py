"""The ``--posteriors`` output of CONTRAfold and EternaFold: a row ``i base j:p j:p …`` per nucleotide."""

import re
from collections.abc import Iterator
from functools import partial

from knotfold_tool.core.errors import quote_text
from knotfold_tool.core.sequence import clean_columns
from knotfold_tool.io.delimited import Row
from knotfold_tool.io.evidence.matching import check_same_sequence
from knotfold_tool.io.evidence.probabilities.record import ProbabilityRecord
from knotfold_tool.io.evidence.probabilities.rows import load_pair_rows
from knotfold_tool.io.name_index import Entry
from knotfold_tool.io.streams import TextFile

_ROW = re.compile(r"(\d+)\s+([A-Za-z])((?:\s+\d+:\S+)*)")


def sniff_posteriors(text: TextFile) -> bool:
    """Return whether the first line is a position, a base and any number of ``j:p`` fields."""
    return _ROW.fullmatch(text.peek_first_line()) is not None


def read_posteriors(text: TextFile) -> Iterator[Entry[ProbabilityRecord]]:
    """Yield the single record of the file."""
    bases: list[str] = []
    rows: list[Row] = []
    for number, line in text:
        if not (line := line.strip()):
            continue
        if (match := _ROW.fullmatch(line)) is None or match[1] != str(len(bases) + 1):
            raise text.error(
                number, f"expected '{len(bases) + 1} base j:probability …', not {quote_text(line)}"
            )
        bases.append(match[2])
        rows += [(number, [match[1], *field.split(":", 1)]) for field in match[3].split()]
    sequence = clean_columns("".join(bases))
    yield Entry(text.name, 1, None, partial(_load_record, text, rows, sequence), sequence)


def _load_record(text: TextFile, rows: list[Row], file_sequence: str, sequence: str) -> ProbabilityRecord:
    check_same_sequence(file_sequence, sequence)
    return load_pair_rows(text, rows, len(sequence))

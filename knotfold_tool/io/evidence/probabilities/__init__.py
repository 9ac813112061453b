"""Base-pair probabilities, with one module per file format."""

import os
from collections.abc import Iterator
from functools import partial

from knotfold_tool.core.paths import StrPath
from knotfold_tool.io.evidence.matching import index_files
from knotfold_tool.io.evidence.probabilities import (
    contrafold_posteriors,
    npy,
    rnastructure_dot_plot,
    text_table,
    vienna_dot_plot,
)
from knotfold_tool.io.evidence.probabilities.record import ProbabilityRecord
from knotfold_tool.io.evidence.probabilities.text_table import PROBABILITY_TABLE
from knotfold_tool.io.name_index import Entry, NamedRecordIndex
from knotfold_tool.io.streams import open_text

__all__ = ["PROBABILITY_TABLE", "ProbabilityRecord", "read_probabilities"]

_READERS = (
    (vienna_dot_plot.sniff_dot_plot, vienna_dot_plot.read_dot_plot),
    (rnastructure_dot_plot.sniff_log_table, rnastructure_dot_plot.read_log_table),
    (contrafold_posteriors.sniff_posteriors, contrafold_posteriors.read_posteriors),
)


def read_probabilities(path: StrPath) -> NamedRecordIndex[ProbabilityRecord]:
    """Open a probabilities file, or a directory of them. The format is detected from the content.

    Args:
        path: A pair list, a text or ``.npy`` matrix, a ViennaRNA or RNAstructure dot plot, or CONTRAfold
            posteriors.

    Returns:
        An index whose ``get(record)`` returns a ``ProbabilityRecord``, or None if the file has no data for
        ``record``. Its ``finish()`` reports the records of the file that matched no sequence.
    """
    return index_files(path, _read_entries, report_unused=True)


def _read_entries(path: StrPath) -> Iterator[Entry[ProbabilityRecord]]:
    if npy.sniff_npy(path):
        yield Entry(os.fspath(path), 0, None, partial(npy.load_npy, path))
        return
    with open_text(path) as text:
        yield from next((read for sniff, read in _READERS if sniff(text)), text_table.read_table)(text)

"""Sequence formats that Biopython parses: FASTQ, GenBank, EMBL and Clustal."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import partial

from knotfold_tool.core.sequence import clean_columns, clean_sequence
from knotfold_tool.core.sequence_record import SequenceRecord
from knotfold_tool.core.structure import GAP
from knotfold_tool.io.registry import Format, Records, register_format
from knotfold_tool.io.streams import InvalidRecord, LineStream, TextFile

_FIRST_LINES = {
    "fastq": "@",
    "genbank": "LOCUS ",
    "embl": "ID   .*;",
    "clustal": "CLUSTAL|MUSCLE|PROBCONS|MSAPROBS|Kalign",
}
_MAX_CHARACTERS_PER_NUCLEOTIDE = 10
"""Allows for qualities, numbering and a feature table."""


class _BoundedStream(LineStream):
    """Refuses a record that is too large for the length limit, before Biopython has buffered it."""

    def __init__(self, text: TextFile, is_interleaved: bool) -> None:
        super().__init__(text)
        self._text, self._is_interleaved = text, is_interleaved
        self.sizes: Counter[str] = Counter()
        """The characters read for the current record, or the nucleotides of each row of an alignment."""

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        line = super().readline()
        name, limit = "", self._text.buffer_length
        if not self._is_interleaved:
            self.sizes[name] += len(line)
            limit *= _MAX_CHARACTERS_PER_NUCLEOTIDE
        elif line[:1].strip() and len(words := line.split()) > 1:
            name = words[0]
            self.sizes[name] += len(words[1]) - words[1].count(GAP)
        if self.sizes[name] > limit:
            raise self._text.reject_length(self.line_number, name)
        return line


def sniff(text: TextFile, format: str) -> bool:
    """Return whether the first line has the signature of ``format``."""
    return re.match(_FIRST_LINES[format], text.peek_first_line()) is not None


def read_records(text: TextFile, format: str) -> Records:
    """Yield the sequences of a file in the Biopython format ``format``."""
    is_aligned = format == "clustal"
    stream = _BoundedStream(text, is_interleaved=is_aligned)
    try:
        for name, sequence in _parse_entries(stream, format):
            stream.sizes.clear()
            yield text.attempt(stream.line_number, name, _build_record, name, sequence, is_aligned)
    except InvalidRecord:
        raise
    except (ValueError, AssertionError, IndexError, Warning) as error:
        reason = " ".join(str(error).split())[:120]
        raise text.error(
            stream.line_number, f"the {format} file is truncated or malformed: {reason}"
        ) from None


def _parse_entries(stream: LineStream, format: str) -> Iterator[tuple[str, str]]:
    from Bio import BiopythonParserWarning, SeqIO
    from Bio.SeqIO.QualityIO import FastqGeneralIterator

    if format == "fastq":
        yield from ((title, sequence) for title, sequence, _ in FastqGeneralIterator(stream))
        return
    records = SeqIO.parse(stream, format)
    while True:
        # Biopython only warns of missing bases. Its other warnings are about fields that are not used here.
        with warnings.catch_warnings(action="ignore", category=BiopythonParserWarning):
            warnings.filterwarnings("error", "Premature end of file|Expected sequence length")
            record = next(records, None)
        if record is None:
            return
        yield record.id, str(record.seq)


def _build_record(name: str, sequence: str, is_aligned: bool) -> SequenceRecord:
    return SequenceRecord(
        name, clean_sequence(sequence), alignment_row=clean_columns(sequence) if is_aligned else ""
    )


for _name in _FIRST_LINES:
    register_format(
        Format(
            name=_name,
            sniff=partial(sniff, format=_name),
            read=partial(read_records, format=_name),
        )
    )

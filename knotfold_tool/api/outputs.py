"""Writing predictions to structure files and report tables."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TextIO

from knotfold_tool.analysis.simplify import simplify
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.paths import StrPath
from knotfold_tool.core.structure import Structure
from knotfold_tool.io import delimited
from knotfold_tool.io.evidence.probabilities import PROBABILITY_TABLE
from knotfold_tool.io.reading import OnInvalid
from knotfold_tool.io.reports.annotation_tables import PREDICTED_PSEUDOKNOT_TABLE
from knotfold_tool.io.reports.ensemble_tables import create_accessibility_table
from knotfold_tool.io.reports.region_table import REGION_TABLE
from knotfold_tool.io.reports.summary import PAIRED_TABLE, SUMMARY_TABLE
from knotfold_tool.io.reports.table import Table, format_header
from knotfold_tool.io.reports.tracks import create_track_tables, parse_locus_parameter
from knotfold_tool.io.streams import InvalidRecord
from knotfold_tool.io.writing import Destination, Writer, open_writer
from knotfold_tool.prediction.distribution.accessibility import DEFAULT_SEGMENT_LENGTH
from knotfold_tool.prediction.result import Prediction

_log = logging.getLogger(__name__)

TRIPLE_FORMATS = ("pairs", "table", "json")
"""The formats that can store a base with two partners."""


@dataclass(frozen=True)
class PredictionOutputs:
    """The files that one run writes. Each path is None unless that report is requested.

    Attributes:
        destinations: The structure files and directories.
        summary: The table with one row per structure.
        save_probabilities: The table with one row per candidate pair.
        save_paired: The table with one row per nucleotide.
        save_accessibility: The table with one row per segment.
        segment_length: The length of those segments. Defaults to 8.
        save_pseudoknots: The table with one row per pseudoknot.
        save_regions: The table of well-determined regions.
        save_tracks: The prefix of the genome browser tracks.
        locus: The genomic coordinates of the only record, for the tracks.
        skipped: The table of invalid records. It implies `skip_invalid`.
        skip_invalid: Whether an invalid record is skipped with a warning instead of ending the run.
    """

    destinations: Sequence[Destination]
    summary: StrPath | None = None
    save_probabilities: StrPath | None = None
    save_paired: StrPath | None = None
    save_accessibility: StrPath | None = None
    segment_length: int | None = None
    save_pseudoknots: StrPath | None = None
    save_regions: StrPath | None = None
    save_tracks: StrPath | None = None
    locus: str | None = None
    skipped: StrPath | None = None
    skip_invalid: bool = False

    def validate(self, triples: bool | None = False) -> None:
        """Raise ``InputError`` if these outputs contradict each other or cannot store `triples`."""
        if triples and not any(destination.format in TRIPLE_FORMATS for destination in self.destinations):
            raise InputError(f"`triples` needs an output in one of the formats {', '.join(TRIPLE_FORMATS)}")
        if self.locus is not None and self.save_tracks is None:
            raise InputError("`locus` has no effect without `save_tracks`")
        if self.segment_length is not None and self.save_accessibility is None:
            raise InputError("`segment_length` has no effect without `save_accessibility`")
        if triples and self.save_accessibility is not None:
            raise InputError("`save_accessibility` needs one partner per base, so it excludes `triples`")

    def validate_records(self, records: Iterable[Structure]) -> int:
        """Return the number of `records`. Raise ``InputError`` if the first does not fit `locus`."""
        record_count = 0
        for record in records:
            if self.locus is not None and not record_count:
                parse_locus_parameter(self.locus, len(record.sequence))
            record_count += 1
        return record_count

    @contextmanager
    def open(
        self, inputs: Iterable[StrPath | None] = (), triples: bool | None = False
    ) -> Iterator["PredictionWriter"]:
        """Open every output. All of them appear when the block succeeds, and none otherwise.

        Args:
            inputs: Files that must not be overwritten.
            triples: Whether structures may have triples. Other formats then get one partner per base.
        """
        self.validate(triples)
        destinations = self.destinations
        if self.summary is None and not any(each.format in ("ct", "json") for each in destinations):
            # No other output would show a free energy.
            destinations = [replace(each, with_energy=True) for each in destinations]
        complete = [each for each in destinations if not triples or each.format in TRIPLE_FORMATS]
        with open_writer(complete, inputs) as writer:
            simplified = [each for each in destinations if each not in complete]
            simplified_writer = Writer(writer.outputs, simplified) if simplified else None
            yield PredictionWriter(self, writer, simplified_writer)
            if not writer.record_count:
                raise InputError("no record is valid")
            if simplified_writer:
                simplified_writer.finish()

    def list_tables(self) -> list[tuple[StrPath, Table[Prediction]]]:
        """Return the path and the layout of each requested report."""
        tables: list[tuple[StrPath | None, Table[Any]]] = [
            (self.summary, SUMMARY_TABLE),
            (self.save_probabilities, PROBABILITY_TABLE),
            (self.save_paired, PAIRED_TABLE),
            (
                self.save_accessibility,
                create_accessibility_table(self.segment_length or DEFAULT_SEGMENT_LENGTH),
            ),
            (self.save_pseudoknots, PREDICTED_PSEUDOKNOT_TABLE),
            (self.save_regions, REGION_TABLE),
        ]
        if self.save_tracks is not None:
            tables += create_track_tables(self.save_tracks, self.locus).items()
        return [(path, table) for path, table in tables if path is not None]


class PredictionWriter:
    """The open files of ``PredictionOutputs``.

    Attributes:
        outputs: The run's atomic outputs, to which a caller can add files.
        on_invalid: The callback to give to readers, or None if an invalid record is an error.
    """

    def __init__(self, settings: PredictionOutputs, writer: Writer, simplified_writer: Writer | None) -> None:
        self.outputs = writer.outputs
        self._writer, self._simplified_writer = writer, simplified_writer
        self._tables = [
            (self._open_table(path, table.header), table.format_rows)
            for path, table in settings.list_tables()
        ]
        self._skipped_stream = None
        if settings.skipped is not None:
            self._skipped_stream = self._open_table(settings.skipped, format_header("name file line reason"))
        is_skipping = settings.skip_invalid or settings.skipped is not None
        self.on_invalid: OnInvalid | None = self._report_skipped_record if is_skipping else None

    def write(self, prediction: Prediction) -> None:
        """Write `prediction` and its suboptimal structures to every output."""
        for structure in (prediction, *prediction.suboptimal):
            self._writer.write(structure)
            if self._simplified_writer:
                self._simplified_writer.write(simplify(structure, remove_triples=True))
        for stream, format_rows in self._tables:
            stream.write(format_rows(prediction))

    def _open_table(self, path: StrPath, header: str) -> TextIO:
        stream = self.outputs.open_text(path)
        stream.write(header)
        return stream

    def _report_skipped_record(self, error: InvalidRecord) -> None:
        _log.warning("skipped %s", error)
        if self._skipped_stream:
            row = delimited.format_row(error.name, error.file, error.line or None, error.reason)
            self._skipped_stream.write(row)

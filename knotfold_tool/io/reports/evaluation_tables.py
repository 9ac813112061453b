"""The tables of an evaluation."""

from collections.abc import Iterator

from knotfold_tool.analysis.evaluation import METRIC_NAMES, Evaluation
from knotfold_tool.io import delimited

_RECORD_COLUMNS = ("family", "length", "knot_type", "predicted_pairs", "reference_pairs", "correct_pairs")


def format_group_table(evaluation: Evaluation) -> Iterator[str]:
    """Yield the header, a row for all records, and one row per knot type, length range and family."""
    yield delimited.format_row("by", "group", "records", *METRIC_NAMES)
    for group in evaluation.iterate_groups():
        yield delimited.format_row(group.by, group.value, group.record_count, *group.metrics.values())


def format_record_table(evaluation: Evaluation) -> Iterator[str]:
    """Yield the header and one row per record. Unscored records come last, with the reason as status."""
    yield delimited.format_row("name", "status", *_RECORD_COLUMNS, *METRIC_NAMES)
    for record in evaluation.records:
        counts = record.accuracy.predicted, record.accuracy.reference, record.accuracy.correct
        cells = record.family, record.length, record.knot_type, *counts
        yield delimited.format_row(record.name, "scored", *cells, *record.metrics.values())
    empty_cells = [None] * (len(_RECORD_COLUMNS) + len(METRIC_NAMES))
    for unscored in evaluation.unscored:
        yield delimited.format_row(unscored.name, unscored.status, *empty_cells)

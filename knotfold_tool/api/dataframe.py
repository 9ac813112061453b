"""The summary table as a pandas DataFrame."""

from collections.abc import Iterable
from typing import Any

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.molecule import join_strands
from knotfold_tool.io.reports.summary import SUMMARY_COLUMNS, build_summary_rows
from knotfold_tool.prediction.records import is_pandas_series
from knotfold_tool.prediction.result import Prediction

_OPTIONAL_COLUMN_TYPES = {"confidence": "float64", "max_span": "Int64", "free_energy": "float64"}


def to_dataframe(predictions: Prediction | Iterable[Prediction]) -> Any:
    """Return the summary of `predictions` as a ``pandas.DataFrame``, with one row per structure.

    The columns are those of ``--summary``, followed by ``sequence`` and ``dot_bracket``, which is missing
    for a structure with triples. A Series keeps its index; a suboptimal structure repeats its RNA's label.
    """
    try:
        import pandas
    except ImportError:
        raise InputError(
            "to_dataframe requires pandas, which is not installed; run: pip install pandas"
        ) from None
    rows, row_counts = [], []
    for prediction in [predictions] if isinstance(predictions, Prediction) else predictions:
        if not isinstance(prediction, Prediction):
            raise InputError(f"expected the results of predict, not {type(prediction).__name__}")
        structures = (prediction, *prediction.suboptimal)
        sequence = join_strands(prediction.sequence, prediction.strand_starts)
        for row, structure in zip(build_summary_rows(prediction), structures, strict=True):
            rows.append((*row, sequence, None if structure.has_triples else structure.dot_bracket))
        row_counts.append(len(structures))
    index = predictions.index.repeat(row_counts) if is_pandas_series(predictions) else None  # type: ignore[union-attr]
    table = pandas.DataFrame(rows, index=index, columns=[*SUMMARY_COLUMNS, "sequence", "dot_bracket"])
    return table.astype(_OPTIONAL_COLUMN_TYPES)

"""Structure prediction in one call."""

from collections.abc import Iterator
from typing import Any, cast, overload

from numpy.typing import ArrayLike

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.evidence import Evidence
from knotfold_tool.core.molecule import join_strands
from knotfold_tool.core.structure import Structure
from knotfold_tool.io.evidence.constraints import parse_aligned_constraints
from knotfold_tool.prediction.predictor import Predictor
from knotfold_tool.prediction.records import (
    Rna,
    Rnas,
    convert_to_record,
    is_pandas_series,
    is_single_rna,
    merge_evidence,
)
from knotfold_tool.prediction.result import Prediction


@overload
def predict(
    rna: Rna,
    /,
    *,
    shape: ArrayLike | None = None,
    dms: ArrayLike | None = None,
    constraints: str | None = None,
    **settings: Any,
) -> Prediction: ...
@overload
def predict(rna: Rnas, /, **settings: Any) -> Iterator[Prediction]: ...
def predict(
    rna: Rna | Rnas,
    /,
    *,
    shape: ArrayLike | None = None,
    dms: ArrayLike | None = None,
    constraints: str | None = None,
    **settings: Any,
) -> Prediction | Iterator[Prediction]:
    """Predict the secondary structure of one RNA or of many.

    Args:
        rna: A string, in which ``&`` separates strands, a ``Structure`` or a Biopython record. Or an iterable
            of these or of ``(rna, evidence)`` tuples, a mapping from names to them, or a pandas Series.
        shape: For one RNA, a SHAPE reactivity per nucleotide, shape (length,). NaN and -999 are missing.
        dms: For one RNA, a DMS reactivity per nucleotide, likewise.
        constraints: For one RNA, a line in RNAfold's constraint notation.
        settings: The arguments of ``Predictor``.

    Returns:
        A ``Prediction`` for one RNA, a Series of them with the same index for a Series, and otherwise an
        iterator that folds as it is consumed and keeps the input order.
    """
    if is_single_rna(rna):
        record = convert_to_record(cast(Rna, rna))
        return Predictor(**settings).predict(record, build_evidence(record, shape, dms, constraints))
    if not (shape is dms is constraints is None):
        raise InputError("for several RNAs, pass each with its evidence, as (rna, Evidence(...)) tuples")
    predictions = Predictor(**settings).predict_many(cast(Rnas, rna))
    if is_pandas_series(rna):
        import pandas

        return pandas.Series(list(predictions), index=cast(Any, rna).index, dtype=object, name="prediction")
    return predictions


def build_evidence(
    record: Structure, shape: Any = None, dms: Any = None, constraints: str | None = None
) -> Evidence | None:
    """Return the evidence that the keyword arguments of ``predict`` give for `record`, or None."""
    profiles = None if shape is dms is None else Evidence(shape=shape, dms=dms)
    if constraints is None:
        return profiles
    sequence = join_strands(record.sequence, record.strand_starts)
    return merge_evidence(parse_aligned_constraints(constraints, sequence), profiles)

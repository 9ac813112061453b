"""Reading sequences together with their probing data and constraints."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from knotfold_tool.api.joining import join_records
from knotfold_tool.core.evidence import Evidence
from knotfold_tool.core.paths import StrPath
from knotfold_tool.core.sequence_record import SequenceRecord
from knotfold_tool.io.evidence.constraints import read_constraints
from knotfold_tool.io.evidence.reactivity import ProfileQuery, read_reactivities, select_embedded_profiles
from knotfold_tool.io.name_index import NamedRecordIndex
from knotfold_tool.io.reading import OnInvalid
from knotfold_tool.io.streams import DEFAULT_MAX_LENGTH
from knotfold_tool.prediction.records import merge_evidence


def read_with_evidence(
    source: StrPath | Iterable[SequenceRecord],
    *,
    shape: StrPath | None = None,
    dms: StrPath | None = None,
    constraints: StrPath | None = None,
    profile: ProfileQuery = None,
    reagent: str | None = None,
    input_format: str | None = None,
    max_length: int = DEFAULT_MAX_LENGTH,
    circular: bool = False,
    check: Callable[[SequenceRecord, Evidence | None], object] | None = None,
    on_invalid: OnInvalid | None = None,
) -> Iterator[tuple[SequenceRecord, Evidence | None]]:
    """Stream ``(record, evidence)`` tuples, as ``predict`` and ``Predictor.predict_many`` take them.

    Args:
        source: The sequences: a file in any format, a directory, ``-``, or records from ``read_sequences``.
            Reactivities and constraints that they hold are part of the evidence.
        shape: A file of SHAPE reactivities.
        dms: A file of DMS reactivities.
        constraints: A file of constraints in RNAfold's notation.
        profile: The number or part of the label of the profile to use where an RNA has several, or a list.
        reagent: ``"shape"`` or ``"dms"``: the reagent of the reactivities in `source` itself.
        input_format: The format of `source`. By default it is detected from the content.
        max_length: The maximum sequence length.
        circular: Whether to mark every record as circular.
        check: Called with each record and its evidence. An ``InputError`` makes the record invalid.
        on_invalid: Called for each invalid record, which is skipped. By default the error is raised.
    """
    paths = {"shape": shape, "dms": dms}
    indexes: dict[str, NamedRecordIndex[Any]] = {
        probe: read_reactivities(path, reagent=probe, profile=profile)
        for probe, path in paths.items()
        if path is not None
    }
    if constraints is not None:
        indexes["constraints"] = read_constraints(constraints)

    def attach_evidence(
        record: SequenceRecord, data: dict[str, Any]
    ) -> tuple[SequenceRecord, Evidence | None]:
        record = select_embedded_profiles(record, data, reagent=reagent, profile=profile)
        evidence = merge_evidence(record.evidence, data.pop("constraints", None))
        if data:
            evidence = merge_evidence(evidence, Evidence(**data))
        if check:
            check(record, evidence)
        return record, evidence

    return join_records(
        source,
        indexes,
        attach_evidence,
        on_invalid,
        circular=circular,
        input_format=input_format,
        max_length=max_length,
    )

"""Folding homologous RNAs together."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from knotfold_tool.api.inputs import read_with_evidence
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.paths import StrPath
from knotfold_tool.core.sequence_record import SequenceRecord
from knotfold_tool.io.alignments.reading import build_family_name
from knotfold_tool.io.reading import OnInvalid, read_sequences
from knotfold_tool.io.streams import InvalidRecord, get_display_name, list_input_files
from knotfold_tool.prediction.consensus.family import predict_family
from knotfold_tool.prediction.consensus.limits import Item, validate_family, validate_member
from knotfold_tool.prediction.consensus.result import Consensus
from knotfold_tool.prediction.predictor import Predictor
from knotfold_tool.prediction.records import Rnas


def predict_consensus(
    family: StrPath | Rnas,
    /,
    *,
    name: str | None = None,
    realign: bool = False,
    shape: StrPath | None = None,
    dms: StrPath | None = None,
    constraints: StrPath | None = None,
    **settings: Any,
) -> Consensus:
    """Fold homologous RNAs together, aligned or not.

    Args:
        family: A FASTA, Stockholm or Clustal file with one family. Or the members: an iterable of RNAs or
            ``(rna, evidence)`` tuples, a mapping from names to them, or a Biopython alignment. Sequences
            with gaps are the rows of an alignment.
        name: The name of the consensus. Defaults to the file's stem, or to ``family``.
        realign: Whether to ignore a given alignment.
        shape: With a file, a file of SHAPE reactivities for any of the members.
        dms: With a file, a file of DMS reactivities, likewise.
        constraints: With a file, a file of constraints, likewise.
        settings: The arguments of ``Predictor``.

    Returns:
        Each member's structure, the alignment, and the consensus structure with its support.

    Warns:
        InputWarning: A sequence is not homologous to the rest, or a given alignment is unusable.
    """
    if isinstance(family, str | os.PathLike):
        families = read_families([family], shape=shape, dms=dms, constraints=constraints)
        if len(families) != 1:
            raise InputError(f"{get_display_name(family)} holds {len(families)} families; expected one")
        [(file_name, family)] = families
        name = name or file_name
    elif not (shape is dms is constraints is None):
        raise InputError("for members that are not in a file, pass evidence as (rna, Evidence(...)) tuples")
    return predict_family(Predictor(**settings), family, name or "family", realign)


def read_families(
    paths: Sequence[StrPath],
    *,
    input_format: str | None = None,
    on_invalid: OnInvalid | None = None,
    **evidence_options: Any,
) -> list[tuple[str, list[Item]]]:
    """Read and validate every family, and return its distinct name and its ``(record, evidence)`` tuples.

    Args:
        paths: Files, or directories of files. Each file, or each alignment of a Stockholm file, is a family.
        input_format: The format of the files. By default it is detected from the content.
        on_invalid: Called for each invalid record, which is skipped. By default the error is raised.
        evidence_options: The options of ``read_with_evidence`` for probing data and constraints.
    """
    names: list[str] = []

    def read_records() -> Iterator[SequenceRecord]:
        """Yield the members of all families, with the family's index as ``alignment_index``."""
        for file in (file for path in paths for file in list_input_files(path)):
            records = _select_valid_members(
                read_sequences(file, on_invalid, input_format=input_format), file, on_invalid
            )
            for index, group in groupby(records, lambda record: record.alignment_index):
                name = build_family_name(file, index)
                while name in names:
                    name += f"_{len(names) + 1}"
                names.append(name)
                yield from (replace(record, alignment_index=len(names) - 1) for record in group)

    items = read_with_evidence(read_records(), on_invalid=on_invalid, **evidence_options)
    return [
        (names[index], validate_family(group, names[index]))
        for index, group in groupby(items, lambda item: item[0].alignment_index)
    ]


def _select_valid_members(
    records: Iterable[SequenceRecord], file: StrPath, on_invalid: OnInvalid | None
) -> Iterator[SequenceRecord]:
    for record in records:
        try:
            validate_member(record)
        except InputError as reason:
            error = InvalidRecord(get_display_name(file), 0, str(reason), record.name)
            if on_invalid is None:
                raise error from None
            on_invalid(error)
        else:
            yield record

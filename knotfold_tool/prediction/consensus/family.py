"""Consensus prediction for one family, from its records to its result."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.alignment import Alignment, build_consensus_structure
from knotfold_tool.core.errors import InputError, InputWarning, quote_text
from knotfold_tool.core.evidence import NO_EVIDENCE
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.core.sequence import clean_columns
from knotfold_tool.core.sequence_record import SequenceRecord
from knotfold_tool.core.structure import GAP
from knotfold_tool.models.hybrid.model import Hybrid
from knotfold_tool.prediction.consensus.blending import (
    blend_probabilities,
    compute_agreement_gain,
    compute_reference_probability,
    convert_to_sparse,
)
from knotfold_tool.prediction.consensus.columns import decode_consensus
from knotfold_tool.prediction.consensus.iteration import FoldedFamily, fold_family
from knotfold_tool.prediction.consensus.limits import Item, validate_family
from knotfold_tool.prediction.consensus.members import Mapper, Member
from knotfold_tool.prediction.consensus.progressive import align_family
from knotfold_tool.prediction.consensus.result import Consensus
from knotfold_tool.prediction.consensus.weights import load_weights
from knotfold_tool.prediction.predictor import Predictor
from knotfold_tool.prediction.records import Rnas, iterate_records
from knotfold_tool.prediction.result import UNCALIBRATED, Prediction
from knotfold_tool.runtime.thread_pool import map_ordered

_BYTES_PER_CELL = 130
"""The peak working memory of one member, per cell of its pair matrix."""
_MAX_LISTED_NAMES = 20


def get_energy_model(predictor: Predictor) -> Hybrid:
    """Return the first of the predictor's models that has energy weights."""
    for model in predictor.ensemble.models:
        if isinstance(model, Hybrid):
            return model
    raise InputError(
        f"`model` must include a hybrid model for a consensus, not only {predictor.ensemble.name}"
    )


def predict_family(
    predictor: Predictor, rnas: Rnas, name: str = "family", realign: bool = False
) -> Consensus:
    """Fold the homologous ``rnas`` together.

    Args:
        predictor: The models and the decoder settings.
        rnas: The members, as ``Predictor.predict_many`` takes them. Gaps make them the rows of an alignment.
        name: The name of the consensus.
        realign: Whether to ignore a given alignment.
    """
    model = get_energy_model(predictor)
    items = validate_family(iterate_records(rnas), name)
    requests = [predictor.build_request(record, evidence) for record, evidence in items]
    if requests[0].molecule.circular:
        raise InputError("`circular` is not supported: a consensus needs single linear strands")
    records = [replace(record, evidence=None, alignment_row="") for record, _ in items]
    rows = None if realign else _get_given_rows([record for record, _ in items], name)
    members = _merge_duplicates(requests, rows)
    cell_count = max(map(len, members)) ** 2

    def map_members(function: Callable[[Member], Any], tasks: Sequence[Member]) -> Iterable[Any]:
        size = _BYTES_PER_CELL * cell_count
        return map_ordered(function, tasks, predictor.threads, lambda _: size, predictor.memory_budget)

    family = fold_family(members, model, load_weights(), map_members)
    unrelated = sorted(set(range(len(records))) - set(family.record_indices))
    if unrelated:
        listed = ", ".join(quote_text(records[index].name) for index in unrelated[:_MAX_LISTED_NAMES])
        if len(unrelated) > _MAX_LISTED_NAMES:
            listed += f" and {len(unrelated) - _MAX_LISTED_NAMES:,} more"
        _warn(name, f"not homologous to the other sequences, so folded alone and not aligned: {listed}")
    if rows is not None and not family.keeps_alignment:
        _warn(name, "the given alignment does not fit the sequences, so they were realigned")

    predictions = (
        _decode_members(predictor, family, records, requests, map_members) if len(family.members) > 1 else {}
    )
    alone = [index for index in range(len(records)) if index not in predictions]
    inputs = [_attach_evidence(records[index], requests[index]) for index in alone]
    predictions.update(zip(alone, predictor.predict_many(inputs), strict=True))

    alignment = _build_alignment(family, records, rows if family.keeps_alignment else None)
    aligned_rows = dict(zip(family.record_indices, alignment.rows, strict=True))
    references = {member: member.record_indices[0] for member in family.references}
    pairs, probabilities = decode_consensus(
        {member: predictions[index] for member, index in references.items()},
        {member: _find_columns(aligned_rows[index]) for member, index in references.items()},
        _get_reference_probability(predictor, family.references[0]),
    )
    return Consensus(
        tuple(predictions[index] for index in range(len(records))),
        build_consensus_structure(name, alignment, pairs, probabilities),
        alignment,
        tuple(unrelated),
    )


def _get_reference_probability(predictor: Predictor, member: Member) -> float:
    return compute_reference_probability(predictor.ensemble.get_default_decoding(len(member)).penalty)


def _attach_evidence(record: SequenceRecord, request: FoldRequest) -> Item:
    return record, None if request.evidence is NO_EVIDENCE else request.evidence


def _build_alignment(
    family: FoldedFamily, records: Sequence[SequenceRecord], rows: Sequence[str] | None
) -> Alignment:
    """Return the family's share of the given ``rows`` or, if they are None, a new alignment."""
    indices = family.record_indices
    if rows is None:
        aligned = align_family(family.members, family.references)
        columns = {index: aligned[member] for member in family.members for index in member.record_indices}
    else:
        columns = {index: _find_columns(rows[index]) for index in indices}
    return Alignment.from_columns(
        [records[index].name for index in indices],
        [records[index].sequence for index in indices],
        [columns[index] for index in indices],
    )


def _warn(name: str, message: str) -> None:
    warnings.warn(f"family {quote_text(name)}: {message}", InputWarning, stacklevel=3)


def _find_columns(row: str) -> NDArray[np.int64]:
    return np.flatnonzero(np.frombuffer(row.encode("ascii"), np.uint8) != ord(GAP))


def _get_given_rows(records: Sequence[SequenceRecord], name: str) -> list[str] | None:
    """Return the rows of the given alignment, or None if there is none or its rows differ in length."""
    if not any(record.from_alignment for record in records):
        return None
    rows = tuple(clean_columns(record.alignment_row or record.sequence) for record in records)
    try:
        for record, row in zip(records, rows, strict=True):
            if len(row) - row.count(GAP) != len(record.sequence):
                raise InputError(f"alignment row {quote_text(record.name)} does not match its sequence")
        return list(Alignment(tuple(record.name for record in records), rows).rows)
    except InputError as error:
        _warn(name, f"{error}, so the sequences were realigned")
        return None


def _merge_duplicates(requests: Sequence[FoldRequest], rows: Sequence[str] | None) -> list[Member]:
    """Return one member per distinct sequence and evidence, independent of the input order."""
    members: dict[tuple[str, tuple[bytes, ...]], Member] = {}
    for index in sorted(range(len(requests)), key=lambda index: rows[index] if rows else ""):
        request = requests[index]
        evidence = tuple(b"" if each is None else each.tobytes() for each in vars(request.evidence).values())
        key = request.molecule.sequence, evidence
        if key not in members:
            members[key] = Member(request, _find_columns(rows[index]) if rows else None)
        members[key].record_indices.append(index)
    return [members[key] for key in sorted(members)]


def _decode_members(
    predictor: Predictor,
    family: FoldedFamily,
    records: Sequence[SequenceRecord],
    requests: Sequence[FoldRequest],
    mapper: Mapper,
) -> dict[int, Prediction]:
    """Return the prediction for each record of the family, by record index."""
    inputs = (
        _attach_evidence(records[member.record_indices[0]], member.request) for member in family.members
    )
    for member, prediction in zip(family.members, predictor.predict_many(inputs), strict=True):
        member.modeled = convert_to_sparse(prediction.pair_probabilities)
    agreement_gain = compute_agreement_gain(family.references)

    def decode_member(member: Member) -> list[tuple[int, Prediction]]:
        reference = _get_reference_probability(predictor, member)
        probabilities = blend_probabilities(member, agreement_gain, reference)
        return [
            (
                index,
                predictor.decode_probabilities(records[index], requests[index], probabilities, UNCALIBRATED),
            )
            for index in member.record_indices
        ]

    return dict(chain.from_iterable(mapper(decode_member, family.members)))

"""Probing files as the sequence input: records that carry their own reactivities."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from knotfold_tool.core.errors import InputError, InputWarning
from knotfold_tool.core.evidence import PROBES, Evidence
from knotfold_tool.core.sequence_record import SequenceRecord
from knotfold_tool.core.structure import Structure
from knotfold_tool.io.evidence.reactivity.profile import ProbedRna, Profile, ProfileQuery, select_profiles
from knotfold_tool.io.registry import Format, Records, register_format
from knotfold_tool.io.streams import TextFile

RecordT = TypeVar("RecordT", bound=Structure)


@dataclass(frozen=True, eq=False)
class ProbedRecord(SequenceRecord):
    """A sequence from a probing file. ``evidence`` is None unless one of ``profiles`` is the default."""

    profiles: tuple[Profile, ...] = ()
    file: str = ""


def register_probing_format(
    name: str,
    priority: int,
    sniff: Callable[[TextFile], bool],
    read: Callable[[TextFile], Iterator[ProbedRna]],
) -> None:
    """Register a probing format that holds sequences as an input format."""

    def read_records(text: TextFile) -> Records:
        for rna in read(text):
            yield text.attempt(rna.line, rna.name or "", _create_record, rna, text.name)

    register_format(
        Format(name=name, sniff=sniff, priority=priority, read=read_records, named_after_file=True)
    )


def select_embedded_profiles(
    record: RecordT,
    side_data: Mapping[str, Any],
    *,
    reagent: str | None = None,
    profile: ProfileQuery = None,
) -> RecordT:
    """Set the ``evidence`` of a record that was read from a probing file. Return other records unchanged.

    Args:
        record: A record from ``read_sequences``.
        side_data: The reactivities that separate files give for it, by ``shape`` and ``dms``. They replace
            the record's profiles of the same reagent, and all of them if they come from the same file.
        reagent: ``shape`` or ``dms``: the reagent of the record's own profile. The default is the one that
            the file names, else DMS if only A and C have values, else SHAPE.
        profile: The number or part of the label of the profile to use, if the record has several.
    """
    if reagent not in (None, *PROBES):
        raise InputError(f"`reagent` must be one of {', '.join(PROBES)}, not {reagent!r}")
    if not isinstance(record, ProbedRecord):
        return record
    side_profiles = {probe: side_data[probe] for probe in PROBES if side_data.get(probe) is not None}
    if side_profiles:
        is_same_file = any(
            np.array_equal(own.load(record.sequence), values, equal_nan=True)
            for own in record.profiles
            for values in side_profiles.values()
        )
        own_reagents = {own.reagent or reagent or "shape" for own in record.profiles if own.is_default}
        if is_same_file or not (remaining := own_reagents.intersection(PROBES) - side_profiles.keys()):
            return replace(record, evidence=None)
        reagent = reagent or min(remaining)
    selected = select_profiles(record.profiles, profile, reagent)
    evidence = _build_evidence(selected, record.sequence, reagent)
    if not reagent and not selected[0].reagent and evidence.shape is not None:
        message = (
            f"{record.file} does not name its reagent and is read as SHAPE; set `reagent` to change that"
        )
        warnings.warn(message, InputWarning, stacklevel=2)
    return replace(record, evidence=evidence)


def _create_record(rna: ProbedRna, file: str) -> ProbedRecord:
    if rna.sequence is None:
        raise InputError(
            "these reactivities do not give a base for every position from 1; give the sequence as the"
            " input, and this file as `shape` or `dms`"
        )
    selected = None
    with suppress(InputError):  # select_embedded_profiles reports an ambiguous choice.
        selected = select_profiles(rna.profiles)
    evidence = selected and _build_evidence(selected, rna.sequence)
    return ProbedRecord(
        rna.name or "", rna.sequence, evidence=evidence or None, profiles=tuple(rna.profiles), file=file
    )


def _build_evidence(profiles: list[Profile], sequence: str, reagent: str | None = None) -> Evidence:
    fields: dict[str, Any] = {}
    for profile in profiles:
        values = profile.load(sequence)
        measured_bases = {sequence[index] for index in np.flatnonzero(np.nan_to_num(values)).tolist()}
        is_dms = measured_bases == {"A", "C"}
        fields[profile.reagent or reagent or ("dms" if is_dms else "shape")] = values
    return Evidence(**fields)

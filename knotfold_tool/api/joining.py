"""Matching each sequence of an input file with its entries in evidence or probability files."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.paths import StrPath
from knotfold_tool.core.sequence_record import SequenceRecord
from knotfold_tool.io.name_index import NamedRecordIndex, detect_single_record
from knotfold_tool.io.reading import OnInvalid, read_sequences
from knotfold_tool.io.streams import InvalidRecord, get_display_name

T = TypeVar("T")


def join_records(
    source: StrPath | Iterable[SequenceRecord],
    indexes: Mapping[str, NamedRecordIndex[Any]],
    combine: Callable[[SequenceRecord, dict[str, Any]], T],
    on_invalid: OnInvalid | None,
    *,
    circular: bool = False,
    **read_options: Any,
) -> Iterator[T]:
    """Yield ``combine(record, data)`` for each sequence of `source`.

    Args:
        source: The sequence file, or records that have been read already.
        indexes: The other files, by kind. ``data`` has the parsed entry of each kind that has one.
        combine: It may raise ``InputError``, which makes the record invalid.
        on_invalid: Called for each invalid record, which is skipped. By default the error is raised. An
            error that concerns a whole file is always raised.
        circular: Whether to mark every record as circular.
        read_options: The keyword arguments of ``read_sequences``.
    """
    items: Iterator[SequenceRecord | InvalidRecord]
    if isinstance(source, str | os.PathLike):
        file_name = get_display_name(source)
        items = _read_records_and_errors(source, on_invalid is not None, read_options)
    else:
        file_name, items = "input", iter(source)
    items, is_single = detect_single_record(items) if indexes else (items, False)
    for item in items:
        if isinstance(item, InvalidRecord):
            for index in indexes.values():
                index.take(item.name, expected=False)
            error = item
        else:
            entries = {
                kind: index.take(item.name, sequence=item.sequence, single=is_single)
                for kind, index in indexes.items()
            }
            try:
                record = replace(item, circular=True) if circular else item
                result = combine(
                    record, {kind: entry.fit(record) for kind, entry in entries.items() if entry}
                )
            except InvalidRecord as entry_error:
                error = entry_error
            except InputError as reason:
                error = InvalidRecord(file_name, 0, str(reason), item.name)
            else:
                yield result
                continue
        if on_invalid is None:
            raise error
        on_invalid(error)
    for index in indexes.values():
        index.finish()


def _read_records_and_errors(
    source: StrPath, include_errors: bool, read_options: dict[str, Any]
) -> Iterator[SequenceRecord | InvalidRecord]:
    """Yield valid and invalid records in file order, in which repeated names must be matched."""
    errors: list[InvalidRecord] = []
    for record in read_sequences(source, errors.append if include_errors else None, **read_options):
        yield from errors
        errors.clear()
        yield record
    yield from errors

"""Read sequences and structures from files in any registered format."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.paths import StrPath
from knotfold_tool.core.sequence_record import AlignedRecord, SequenceRecord
from knotfold_tool.core.structure import GAP, Structure
from knotfold_tool.io.registry import detect_format, get_input_format
from knotfold_tool.io.streams import (
    DEFAULT_MAX_LENGTH,
    InvalidRecord,
    TextFile,
    list_input_files,
    open_text,
    split_compression_extension,
)

OnInvalid = Callable[[InvalidRecord], None]

_NO_STRUCTURE = "the record has a sequence but no structure; 'predict' folds sequences"


def read_structures(
    path: StrPath,
    on_invalid: OnInvalid | None = None,
    *,
    need_pairs: bool = True,
    input_format: str | None = None,
    max_length: int = DEFAULT_MAX_LENGTH,
) -> Iterator[Structure]:
    """Stream the structures of an input.

    Args:
        path: A file, plain or compressed, a directory of files, or ``-`` for standard input.
        on_invalid: Called with the error of each invalid record, which is then skipped. By default the
            error is raised.
        need_pairs: Whether a record that has no structure is an error. Otherwise it has no pairs.
        input_format: The name of the format. By default it is detected from the content of each file.
        max_length: The maximum sequence length. A longer record is invalid.

    Raises:
        InputError: The input is empty or cannot be parsed. ``InvalidRecord`` gives the file and the line.
    """
    for text, record in _read_records(path, on_invalid, input_format, max_length):
        if need_pairs and isinstance(record, SequenceRecord):
            _reject_record(text.error(0, _NO_STRUCTURE, record.name), on_invalid)
        else:
            yield record


def read_sequences(
    path: StrPath,
    on_invalid: OnInvalid | None = None,
    *,
    input_format: str | None = None,
    max_length: int = DEFAULT_MAX_LENGTH,
) -> Iterator[SequenceRecord]:
    """Stream the sequences of an input, without pairs or gaps. The arguments are as in ``read_structures``.

    Each record keeps its strands, its circularity, and any reactivities or constraints in ``evidence``.
    """
    for text, record in _read_records(path, on_invalid, input_format, max_length):
        if not isinstance(record, SequenceRecord):
            record = _remove_structure(record)
        if not record.sequence:
            _reject_record(text.error(0, "the sequence is empty", record.name), on_invalid)
        else:
            yield record


def _read_records(
    path: StrPath, on_invalid: OnInvalid | None, input_format: str | None, max_length: int
) -> Iterator[tuple[TextFile, Structure]]:
    """Yield each valid record, with a name, beside its file."""
    forced_format = get_input_format(input_format) if input_format else None
    if not (files := list_input_files(path)):
        raise InputError(f"the directory {os.fspath(path)} holds no files")
    for file in files:
        with open_text(file, max_length) as text:
            format = forced_format or detect_format(text)
            assert format.read is not None
            use_stem = file != "-" and (file != path or format.named_after_file)
            stem = Path(split_compression_extension(file)[0]).stem if use_stem else ""
            count = 0
            for count, record in enumerate(format.read(text), 1):
                if isinstance(record, InvalidRecord):
                    _reject_record(record, on_invalid)
                    continue
                if not record.name:
                    record = replace(record, name=_generate_name(stem, count))
                if (length := len(record.sequence) - record.sequence.count(GAP)) > max_length:
                    reason = f"sequence length {length:,} exceeds `max_length` ({max_length:,})"
                    _reject_record(text.error(0, reason, record.name), on_invalid)
                else:
                    yield text, record
            if not count:
                suffix = f" in the format {format.name}" if forced_format else ""
                raise InputError(f"{text.name} holds no records{suffix}")


def _generate_name(file_stem: str, record_number: int) -> str:
    if not file_stem:
        return f"seq{record_number}"
    return file_stem if record_number == 1 else f"{file_stem}_{record_number}"


def _remove_structure(structure: Structure) -> SequenceRecord:
    ungapped = structure.remove_gaps()
    alignment_row, alignment_index = structure.sequence if GAP in structure.sequence else "", 0
    if isinstance(structure, AlignedRecord):
        alignment_row, alignment_index = structure.alignment_row, structure.alignment_index
    return SequenceRecord(
        ungapped.name,
        ungapped.sequence,
        family=ungapped.family,
        source=ungapped.source,
        reactivity=ungapped.reactivity,
        strand_starts=ungapped.strand_starts,
        circular=ungapped.circular,
        alignment_row=alignment_row,
        alignment_index=alignment_index,
    )


def _reject_record(error: InvalidRecord, on_invalid: OnInvalid | None) -> None:
    if on_invalid is None:
        raise error
    on_invalid(error)

"""Matching the records of evidence files to the sequences to fold."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.paths import StrPath
from knotfold_tool.core.sequence import describe_sequence_difference
from knotfold_tool.io.name_index import Entry, NamedRecordIndex
from knotfold_tool.io.streams import list_input_files, split_compression_extension

T = TypeVar("T")


def index_files(
    path: StrPath, read_entries: Callable[[StrPath], Iterator[Entry[T]]], *, report_unused: bool = False
) -> NamedRecordIndex[T]:
    """Index the entries of the files of ``path``. In a directory, an unnamed entry gets its file name."""

    def read_all_entries() -> Iterator[Entry[T]]:
        for file in list_input_files(path):
            for entry in read_entries(file):
                if entry.name is None and file != path:
                    stem = Path(split_compression_extension(file)[0]).stem
                    entry = replace(entry, name=stem, match_sequence=True)
                yield entry

    return NamedRecordIndex(path, read_all_entries(), report_unused=report_unused)


def check_same_sequence(file_sequence: str, sequence: str) -> None:
    """Raise ``InputError`` unless the sequence in a file agrees with the ``sequence`` to fold."""
    if difference := describe_sequence_difference(sequence, file_sequence):
        raise InputError(f"these data are for another sequence: the input has {difference}")

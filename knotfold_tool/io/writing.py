"""Write records in one or more formats, to files or to directories with one file per record."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TextIO

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.paths import StrPath
from knotfold_tool.core.structure import Structure
from knotfold_tool.io.atomic_output import AtomicOutputs, OutputDirectory
from knotfold_tool.io.registry import Format, get_output_format, get_output_formats, infer_format

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Destination:
    """An output: a file, or with ``is_directory`` a directory of one file per record, in ``format``.

    ``with_energy`` selects the format's ``write_with_energy``, if it has one.
    """

    path: StrPath
    format: str
    is_directory: bool = False
    with_energy: bool = False


def create_destination(path: StrPath, format: str | None = None) -> Destination:
    """Return a file destination in ``format``, or by default in the format of its extension."""
    if (format := format or infer_format(path)) is None:
        choices = ", ".join(get_output_formats())
        raise InputError(f"{os.fspath(path)} has an unknown extension; choose a `format` from {choices}")
    return Destination(path, format)


class Writer:
    """Writes each record to every destination.

    Attributes:
        outputs: The transaction that holds the destinations. Open the other files of the same run in it.
        record_count: The number of records written so far.
    """

    def __init__(self, outputs: AtomicOutputs, destinations: Iterable[Destination]) -> None:
        self.outputs = outputs
        self.record_count = 0
        self._files: list[tuple[Format, TextIO]] = []
        self._directories: list[tuple[Format, OutputDirectory]] = []
        self._formats_without_strands: set[str] = set()
        for destination in destinations:
            format = get_output_format(destination.format)
            if destination.with_energy and format.write_with_energy:
                format = replace(format, write=format.write_with_energy)
            if not format.stores_strands:
                self._formats_without_strands.add(format.name)
            if destination.is_directory:
                self._directories.append((format, outputs.open_directory(destination.path)))
            else:
                self._files.append((format, outputs.open_text(destination.path)))

    def write(self, structure: Structure) -> None:
        """Write one record. Raises ``InputError`` if a format cannot hold its pairs."""
        while structure.strand_starts and self._formats_without_strands:
            _log.warning(
                "%s cannot mark strands, so those of %s and of any later record are joined into one",
                self._formats_without_strands.pop(),
                quote_text(structure.name),
            )
        for format, stream in self._files:
            assert format.write is not None
            stream.write((format.separator if self.record_count else format.header) + format.write(structure))
        for format, directory in self._directories:
            assert format.write is not None
            content = format.header + format.write(structure) + format.footer
            directory.create_path(structure.name, format.extensions[0]).write_bytes(content.encode())
        self.record_count += 1

    def finish(self) -> None:
        """Write the footer of each file, and its header if there were no records."""
        for format, stream in self._files:
            stream.write(("" if self.record_count else format.header) + format.footer)


@contextmanager
def open_writer(
    destinations: Iterable[Destination], inputs: Iterable[StrPath | None] = ()
) -> Iterator[Writer]:
    """Open ``destinations``, none of which may be among ``inputs``. They appear only on success."""
    with AtomicOutputs(inputs) as outputs:
        writer = Writer(outputs, destinations)
        yield writer
        writer.finish()


def write_structures(
    structures: Iterable[Structure],
    path: StrPath,
    format: str | None = None,
    *,
    inputs: Iterable[StrPath] = (),
) -> int:
    """Write records to one file.

    Args:
        structures: The records.
        path: The file, or ``-`` for standard output. It is compressed if it ends in .gz, .bz2, .xz or .zst.
        format: The name of the format. By default the extension of ``path`` selects it.
        inputs: Files that must not be replaced.

    Returns:
        The number of records written.
    """
    with open_writer([create_destination(path, format)], inputs) as writer:
        for structure in structures:
            writer.write(structure)
    return writer.record_count

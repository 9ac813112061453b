"""The registry of sequence and structure formats.

To add a format, call ``register_format`` in its module and list that module in ``_FORMAT_MODULES``.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.paths import StrPath
from knotfold_tool.core.structure import Structure
from knotfold_tool.io.streams import InvalidRecord, TextFile, split_compression_extension

Records = Iterator[Structure | InvalidRecord]
"""What a reader yields: a ``Structure``, a ``SequenceRecord`` where the file gives no structure, or the error
of a record that can be skipped. A reader raises an error from which it cannot recover."""

_FORMAT_MODULES = (
    "evidence.reactivity",
    "sequences.biopython_formats",
    "sequences.fasta",
    "sequences.headerless_table",
    "sequences.rnastructure_seq",
    "structures.bpseq",
    "structures.ct",
    "structures.dbn",
    "structures.json_records",
    "structures.pair_table",
    "structures.record_table",
    "structures.report_table",
    "structures.stockholm",
)


@dataclass(frozen=True, kw_only=True)
class Format:
    """A file format.

    Attributes:
        name: The value of ``input_format`` or of an output's ``format``.
        sniff: Returns whether a file has this format, using only ``TextFile.preview``. It may raise
            ``InvalidRecord`` for content that it recognizes as unreadable or ambiguous.
        priority: Sniffers run in ascending order: 10 for a signature on the first line, 20 for a table
            header, 30 for numbered rows, 40 and above for free text.
        read: Yields the records of a file.
        named_after_file: Whether a record without a name gets the stem of the file name.
        write: Returns the text of one record.
        write_with_energy: A variant of ``write`` that adds the free energy, which not all programs can read.
        extensions: The file extensions that select the writer. An output directory uses the first.
        header: The text before the first record.
        separator: The text between records.
        footer: The text after the last record.
        stores_strands: Whether the writer keeps ``strand_starts``.
        stores_circular: Whether the writer keeps ``circular``.
    """

    name: str
    sniff: Callable[[TextFile], bool] | None = None
    priority: int = 10
    read: Callable[[TextFile], Records] | None = None
    named_after_file: bool = False
    write: Callable[[Structure], str] | None = None
    write_with_energy: Callable[[Structure], str] | None = None
    extensions: tuple[str, ...] = ()
    header: str = ""
    separator: str = ""
    footer: str = ""
    stores_strands: bool = False
    stores_circular: bool = False


_formats: dict[str, Format] = {}


def register_format(format: Format) -> None:
    """Make ``format`` available to every command."""
    _formats[format.name] = format


def get_input_formats() -> dict[str, Format]:
    """Return the formats that have a reader, by name."""
    return {format.name: format for format in _load_formats() if format.read}


def get_output_formats() -> dict[str, Format]:
    """Return the formats that have a writer, by name."""
    return {format.name: format for format in _load_formats() if format.write}


def get_input_format(name: str) -> Format:
    """Return the readable format called ``name``, or raise ``InputError``."""
    return _look_up_format(name, get_input_formats(), "input")


def get_output_format(name: str) -> Format:
    """Return the writable format called ``name``, or raise ``InputError``."""
    return _look_up_format(name, get_output_formats(), "output")


def detect_format(text: TextFile) -> Format:
    """Return the format of an open file from its content, without consuming it. The fallback is FASTA."""
    for format in sorted(_load_formats(), key=lambda format: format.priority):
        if format.sniff and format.sniff(text):
            return format
    return _formats["fasta"]


def infer_format(path: StrPath) -> str | None:
    """Return the name of the output format for the extension of ``path``, or None if it is unknown.

    >>> infer_format("out.CT.gz"), infer_format("out.table.tsv"), infer_format("out.dat")
    ('ct', 'table', None)
    """
    file_name = split_compression_extension(path)[0].lower()
    matches = [
        (len(extension), format.name)
        for format in get_output_formats().values()
        for extension in format.extensions
        if file_name.endswith(extension)
    ]
    return max(matches)[1] if matches else None


def _look_up_format(name: str, formats: dict[str, Format], direction: str) -> Format:
    if name.lower() not in formats:
        raise InputError(f"unknown {direction} format {quote_text(name)}; choose from {', '.join(formats)}")
    return formats[name.lower()]


@cache
def _load_formats() -> list[Format]:
    for module in _FORMAT_MODULES:
        import_module(f"knotfold_tool.io.{module}")
    return [_formats[name] for name in sorted(_formats)]

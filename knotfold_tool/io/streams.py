"""Input streams: a file or standard input, plain or compressed, as bytes or as numbered lines."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, dropwhile
from pathlib import Path
from typing import Any, BinaryIO, TextIO, TypeVar

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.paths import StrPath

Line = tuple[int, str]
"""A one-based line number and the text of that line, without its line ending."""

T = TypeVar("T")

DEFAULT_MAX_LENGTH = 1_000_000
"""The default limit on the sequence length of a record, in nucleotides."""
COMPRESSION_EXTENSIONS = (".gz", ".bz2", ".xz", ".zst")

_MIN_BUFFER_LENGTH = 500_000
_MAX_LINE_CHARACTERS_PER_NUCLEOTIDE = 40
"""A JSON or table line holds the sequence, the pairs, their probabilities and the reactivities."""
_LINE_MARGINS = "\n\ufeff"
"""Concatenated files have byte-order marks at the start of later lines."""
_MAX_READS_PAST_END = 100


class InvalidRecord(InputError):
    """An error at one location in a file. Later records may still be readable."""

    def __init__(self, file: str, line: int, reason: str, name: str = "") -> None:
        super().__init__(file, line, reason, name)
        self.file, self.line, self.reason, self.name = file, line, reason, name

    def __str__(self) -> str:
        record = f" (record {quote_text(self.name)})" if self.name else ""
        line = f", line {self.line}" if self.line else ""
        return f"{self.file}{line}{record}: {self.reason}"


class TextFile:
    """A single-pass iterable over the ``(line_number, text)`` lines of an open file.

    A line that is too long for any record within ``max_length`` is yielded truncated, so that the reader can
    name the record. Advancing past it raises ``InvalidRecord``, unless the reader calls ``reject_length``.

    Attributes:
        name: The name of the input in error messages.
        max_length: The maximum sequence length of a record.
        buffer_length: The sequence length up to which a reader buffers a record before it checks the limit.
        max_line_length: The number of characters above which a line is truncated.
    """

    def __init__(self, name: str, stream: TextIO, max_length: int = DEFAULT_MAX_LENGTH) -> None:
        self.name = name
        self.max_length = max_length
        self.buffer_length = max(max_length, _MIN_BUFFER_LENGTH)
        self.max_line_length = min(self.buffer_length * _MAX_LINE_CHARACTERS_PER_NUCLEOTIDE, sys.maxsize - 1)
        self._lines = self._read_lines(stream)
        self._previewed: list[Line] = []
        self._is_truncated = False

    def __iter__(self) -> Iterator[Line]:
        previewed, self._previewed = self._previewed, []
        return chain(previewed, self._lines)

    def preview(self) -> Iterator[Line]:
        """Yield lines from the start of the file without consuming them. They are buffered, so stop early."""
        yield from self._previewed.copy()
        while not self._is_truncated and (line := next(self._lines, None)):
            self._previewed.append(line)
            yield line

    def peek_first_line(self) -> str:
        """Return the first non-blank line, stripped, or "" if there is none."""
        return next((line.strip() for _, line in self.preview() if line and not line.isspace()), "")

    def error(self, line: int, reason: str, name: str = "") -> InvalidRecord:
        """Return the error for line number ``line`` of the record ``name``."""
        return InvalidRecord(self.name, line, reason, name)

    def reject_length(self, line: int, name: str = "") -> InvalidRecord:
        """Return the error for a record over ``max_length``, whose remaining lines the caller discards."""
        self._is_truncated = False
        return self.error(line, f"the sequence length exceeds `max_length` ({self.max_length:,})", name)

    def attempt(self, line: int, name: str, parse: Callable[..., T], *arguments: Any) -> T | InvalidRecord:
        """Return ``parse(*arguments)``, or its ``InputError`` located at ``line`` if it has no location."""
        try:
            return parse(*arguments)
        except InvalidRecord as error:
            return self.error(error.line, error.reason, name)
        except InputError as error:
            return self.error(line, str(error), name)

    def _read_lines(self, stream: TextIO) -> Iterator[Line]:
        limit = self.max_line_length
        read_line = partial(stream.readline, limit + 1)
        number = 0
        try:
            for number, line in enumerate(iter(read_line, ""), 1):
                if len(line) <= limit or line.endswith("\n"):
                    yield number, line.strip(_LINE_MARGINS)
                    continue
                self._is_truncated = True
                yield number, line
                if self._is_truncated:
                    raise self.error(
                        number,
                        f"the line has over {limit:,} characters, too many for a record within"
                        f" `max_length` ({self.max_length:,})",
                    )
                while line and not line.endswith("\n"):
                    line = read_line()
        except UnicodeDecodeError as error:
            number += 1 + error.object.count(b"\n", 0, error.start)
            raise self.error(number, "this is not UTF-8 text; save the file as plain text in UTF-8") from None
        except (InvalidRecord, MemoryError):
            raise
        except Exception as error:  # Each of xopen's decompression backends has its own exception class.
            if isinstance(error, OSError) and error.errno:
                raise
            raise self.error(number + 1, "the compressed data are truncated or corrupt") from None


class LineStream(io.TextIOBase):
    """A file object over a ``TextFile``, for Biopython's parsers. Leading blank lines are skipped.

    Attributes:
        line_number: The number of the last line that was read.
    """

    def __init__(self, text: TextFile) -> None:
        self._lines = dropwhile(lambda line: not line[1].strip(), text)
        self.line_number = self._reads_past_end = 0

    def read(self, size: int | None = -1, /) -> str:
        return "" if size == 0 else "".join(iter(self.readline, ""))

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        if line := next(self._lines, None):
            self.line_number = line[0]
            return line[1] + "\n"
        # Biopython's Clustal parser loops forever on a file that ends before its first sequence.
        self._reads_past_end += 1
        if self._reads_past_end > _MAX_READS_PAST_END:
            raise ValueError("unexpected end of file")
        return ""


@contextmanager
def open_binary(path: StrPath) -> Iterator[BinaryIO]:
    """Open ``path``, or standard input for ``-``, and decompress gzip, bzip2, xz or Zstandard content."""
    from xopen import xopen

    with ExitStack() as stack:
        source = sys.stdin.buffer
        if path != "-":
            # Opened by descriptor, the file has no name, so xopen goes by its content and not its extension.
            descriptor = stack.enter_context(open(path, "rb", buffering=0)).fileno()
            source = stack.enter_context(open(descriptor, "rb", closefd=False))
        stream = xopen(source, "rb", threads=0)
        if stream is not source:
            stack.enter_context(stream)
        yield stream


@contextmanager
def open_text(path: StrPath, max_length: int = DEFAULT_MAX_LENGTH) -> Iterator[TextFile]:
    """Open UTF-8 text with any line ending through ``open_binary``.

    Args:
        path: A file, or ``-`` for standard input.
        max_length: The maximum sequence length of a record, which also bounds the length of a line.
    """
    with open_binary(path) as binary:
        stream = io.TextIOWrapper(binary, encoding="utf-8-sig")
        try:
            yield TextFile(get_display_name(path), stream, max_length)
        finally:
            if not stream.closed:
                stream.detach()


def list_input_files(path: StrPath) -> list[StrPath]:
    """Return ``[path]``, or for a directory its non-hidden files, sorted by name."""
    if path == "-" or not os.path.isdir(path):
        return [path]
    return [file for file in sorted(Path(path).iterdir()) if file.is_file() and not file.name.startswith(".")]


def get_display_name(path: StrPath) -> str:
    """Return the name of an input in error messages."""
    return "standard input" if path == "-" else os.fspath(path)


def split_compression_extension(path: StrPath) -> tuple[str, str]:
    """Return ``path`` without its compression extension, and that extension in lower case or "".

    >>> split_compression_extension("out.ct.XZ"), split_compression_extension("out.ct")
    (('out.ct', '.xz'), ('out.ct', ''))
    """
    root, extension = os.path.splitext(path)
    return (root, extension.lower()) if extension.lower() in COMPRESSION_EXTENSIONS else (os.fspath(path), "")


def strip_spreadsheet_markup(line: str) -> str:
    """Remove surrounding whitespace, and the trailing empty cells and the quotes that a spreadsheet adds."""
    stripped = line.strip()
    line = stripped.rstrip(",;\t ")
    if stripped == line + ";" and ";" in line:  # In ">otu1;size=12;" the last semicolon is part of the name.
        return stripped
    if line.endswith('"') and line.startswith('"'):
        line = line[1:-1].replace('""', '"').strip()
    return line

"""Outputs that appear complete or not at all, and never replace an input or each other."""

import errno
import io
import os
import re
import shutil
import stat
import sys
import unicodedata
from collections.abc import Hashable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import Any, BinaryIO, Self, TextIO, cast

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.paths import StrPath
from knotfold_tool.io.streams import list_input_files, split_compression_extension

_STANDARD_OUTPUT = ("-", "/dev/stdout")
_DESCRIPTOR = re.compile(r"/dev/std(out|err)|/(dev|proc/\w+)/fd/\d+")
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_COMPRESSION_LEVEL = 6
_MAX_STEM_LENGTH = 100


class AtomicOutputs:
    """A context manager that writes outputs to temporary files and renames them all on success.

    ``-`` is standard output. It, pipes and devices are written directly. Symbolic links are followed, and an
    existing file keeps its mode. Open every output before the work starts, so that conflicts are found early.

    Args:
        inputs: Files and directories that no output may replace. None entries are ignored.
    """

    def __init__(self, inputs: Iterable[StrPath | None] = ()) -> None:
        files = [file for path in inputs if path is not None for file in list_input_files(path)]
        self._inputs = {_identify_file(file, sys.stdin, regular_only=True) for file in files}
        self._outputs: set[Hashable] = set()
        self._streams = ExitStack()
        self._cleanup = ExitStack()
        self._renames: list[tuple[Path, Path]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, error_type: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        with self._cleanup:
            if error_type is not None:
                with suppress(OSError):
                    self._streams.close()
                return
            self._streams.close()
            for temporary, target in self._renames:
                if temporary.is_dir():
                    for name in os.listdir(temporary):
                        os.replace(temporary / name, target / name)
                else:
                    os.replace(temporary, target)

    def open_text(self, path: StrPath) -> TextIO:
        """Open an output for UTF-8 text, as ``open_binary`` does."""
        if path not in _STANDARD_OUTPUT:
            return self._streams.enter_context(
                io.TextIOWrapper(self.open_binary(path), "utf-8", newline="\n")
            )
        self.claim(path)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="\n")
        self._streams.callback(sys.stdout.flush)
        return sys.stdout

    def open_binary(self, path: StrPath) -> BinaryIO:
        """Open an output for bytes. It is compressed if ``path`` ends in .gz, .bz2, .xz or .zst."""
        if os.path.isdir(path) or os.fspath(path).endswith(os.sep) or not os.fspath(path):
            raise InputError(f"cannot write {os.fspath(path)!r}: it names a directory, not a file")
        self.claim(path)
        if path in _STANDARD_OUTPUT:
            self._streams.callback(sys.stdout.buffer.flush)
            return sys.stdout.buffer
        stream: Any = self._streams.enter_context(open(self.stage_file(path), "ab"))  # noqa: SIM115
        if extension := split_compression_extension(path)[1]:
            from xopen import xopen

            stream = xopen(stream, "wb", _COMPRESSION_LEVEL, threads=0, format=extension[1:])
            self._streams.enter_context(stream)
        return cast(BinaryIO, stream)

    def open_directory(self, path: StrPath) -> "OutputDirectory":
        """Open a directory for one file per record, creating it and its parents if necessary."""
        target = Path(path)
        if target.exists() and not target.is_dir():
            raise InputError(f"cannot write into {target}: it is a file, not a directory")
        for missing in reversed([each for each in (target, *target.parents) if not each.exists()]):
            self._cleanup.callback(_remove_empty_directory, missing)
            missing.mkdir(exist_ok=True)
        temporary = _build_temporary_path(target / "records")
        self._cleanup.callback(shutil.rmtree, temporary, ignore_errors=True)
        with _report_errors_for(path):
            temporary.mkdir()
        self._renames.append((temporary, target))
        return OutputDirectory(self, temporary, target)

    def claim(self, path: StrPath) -> None:
        """Reserve ``path``, or raise ``InputError`` if it is an input or another output."""
        if path == os.devnull:
            return
        identity = _identify_file("-" if path in _STANDARD_OUTPUT else path, sys.stdout)
        name = "standard output" if path == "-" else os.fspath(path)
        if identity in self._inputs:
            raise InputError(f"{name} is also an input; choose another output")
        if identity in self._outputs:
            raise InputError(f"two outputs would both go to {name}")
        self._outputs.add(identity)

    def stage_file(self, path: StrPath) -> Path:
        """Create and return the empty temporary file for a claimed ``path``. A pipe or device is its own."""
        if _DESCRIPTOR.fullmatch(os.path.abspath(path)) or (
            os.path.exists(path) and not os.path.isfile(path)
        ):
            return Path(path)
        target = Path(os.path.realpath(path))
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))
        temporary = _build_temporary_path(target)
        self._cleanup.callback(_remove_file, temporary)
        with _report_errors_for(path):
            temporary.touch(exist_ok=False)
        with suppress(OSError):
            shutil.copymode(target, temporary)
        self._renames.append((temporary, target))
        return temporary


class OutputDirectory:
    """A directory with one file per record, from ``AtomicOutputs.open_directory``."""

    def __init__(self, outputs: AtomicOutputs, temporary: Path, target: Path) -> None:
        self._outputs, self._temporary, self._target = outputs, temporary, target
        self._name_counts: dict[str, int] = {}

    def create_path(self, name: str, extension: str) -> Path:
        """Return the temporary path for the record ``name``. Its file name is unique, ignoring case."""
        stem = sanitize_file_name(name)
        file_name = stem + extension
        key = file_name.casefold()
        while file_name.casefold() in self._name_counts:
            self._name_counts[key] += 1
            file_name = f"{stem}_{self._name_counts[key]}{extension}"
        self._name_counts[file_name.casefold()] = 1
        target = self._target / file_name
        if target.is_dir():
            raise InputError(f"cannot write {target}: it is a directory")
        self._outputs.claim(target)
        return self._outputs.stage_file(target) if os.path.lexists(target) else self._temporary / file_name


def sanitize_file_name(name: str) -> str:
    """Convert a record name to a file name that is valid on every system and needs no shell quoting.

    >>> sanitize_file_name("../tRNA Phé/1-70")
    'tRNA_Phe_1-70'
    """
    unaccented = "".join(
        letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter)
    )
    stem = re.sub(r"[^A-Za-z0-9._-]+", "_", unaccented).lstrip("._-")[:_MAX_STEM_LENGTH].rstrip("._")
    return f"_{stem}" if _RESERVED_ON_WINDOWS.match(stem) else stem or "record"


@contextmanager
def _report_errors_for(path: StrPath) -> Iterator[None]:
    """Make an ``OSError`` name the output ``path`` instead of its temporary file."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def _build_temporary_path(target: Path) -> Path:
    return target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.partial")


def _remove_empty_directory(directory: Path) -> None:
    with suppress(OSError):
        directory.rmdir()


def _remove_file(file: Path) -> None:
    with suppress(OSError):
        file.unlink()


def _identify_file(path: StrPath, standard_stream: TextIO, regular_only: bool = False) -> Hashable:
    """Return a value that is equal for two paths to one file, whether or not that file exists yet."""
    try:
        status = os.fstat(standard_stream.fileno()) if path == "-" else os.stat(path)
    except (OSError, ValueError):
        return (path, regular_only) if path == "-" else os.path.realpath(path)
    # A terminal can be both the input and the output.
    return None if regular_only and not stat.S_ISREG(status.st_mode) else (status.st_dev, status.st_ino)

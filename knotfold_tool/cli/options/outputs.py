"""The output options of every command that writes structures."""

import functools
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import click

from knotfold_tool.cli.options import Callback, combine_decorators
from knotfold_tool.core.paths import StrPath
from knotfold_tool.io.registry import get_output_formats, infer_format
from knotfold_tool.io.writing import Destination, Writer, open_writer

_FORMAT_TYPE = click.Choice(list(get_output_formats()), case_sensitive=False)
_DEFAULT_FORMAT = "dbn"

_add_options = combine_decorators(
    click.option(
        "-o",
        "--output",
        metavar="PATH",
        multiple=True,
        help="File to write, in the format of its extension. Can be repeated.  [default: standard output]",
    ),
    click.option(
        "-f",
        "--format",
        type=_FORMAT_TYPE,
        metavar="FORMAT",
        help="Format for standard output, --output-dir and paths with an unknown extension:"
        f" {', '.join(get_output_formats())}. VARNA and RNAstructure misread a CT or bpseq file of several"
        " different sequences; for them, use --output-dir."
        f"  [default: {_DEFAULT_FORMAT}]",
    ),
    click.option(
        "--output-as",
        type=(_FORMAT_TYPE, str),
        metavar="FORMAT PATH",
        multiple=True,
        help="File to write in that format, whatever its extension. Can be repeated.",
    ),
    click.option("--output-dir", metavar="DIR", help="Directory for one file per record."),
    click.option(
        "--output-dir-as",
        type=(_FORMAT_TYPE, str),
        metavar="FORMAT DIR",
        multiple=True,
        help="Directory for one file per record in that format. Can be repeated.",
    ),
)


@dataclass(frozen=True)
class Outputs:
    """The files and directories that receive a command's structures."""

    destinations: tuple[Destination, ...]

    def open(self, inputs: Iterable[StrPath | None] = ()) -> AbstractContextManager[Writer]:
        """Open every destination. One that is also among `inputs` is an error."""
        return open_writer(self.destinations, inputs)


def output_options(callback: Callback) -> Callback:
    """Add the output options to a command, which receives them as ``outputs: Outputs``."""

    @functools.wraps(callback)
    def collect_options(
        *,
        output: tuple[str, ...],
        format: str | None,
        output_as: tuple[tuple[str, str], ...],
        output_dir: str | None,
        output_dir_as: tuple[tuple[str, str], ...],
        **options: Any,
    ) -> None:
        is_only_output = len(output) == 1 and output_dir is None
        destinations = [Destination(path, _choose_format(path, format, is_only_output)) for path in output]
        destinations += [Destination(path, name) for name, path in output_as]
        destinations += [Destination(path, name, is_directory=True) for name, path in output_dir_as]
        if output_dir is not None:
            destinations.append(Destination(output_dir, format or _DEFAULT_FORMAT, is_directory=True))
        destinations = destinations or [Destination("-", format or _DEFAULT_FORMAT)]
        callback(outputs=Outputs(tuple(destinations)), **options)

    return _add_options(collect_options)


def _choose_format(path: str, format_option: str | None, is_only_output: bool) -> str:
    """``--format`` overrides a known extension only if it cannot be meant for another output."""
    if format := (format_option if is_only_output else None) or infer_format(path) or format_option:
        return format
    if path == "-" or path.startswith("/dev/"):
        return _DEFAULT_FORMAT
    raise click.UsageError(f"{path} has an unknown extension; add --format, or use --output-as FORMAT PATH")

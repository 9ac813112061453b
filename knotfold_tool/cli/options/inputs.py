"""Options for reading sequences, probing data and constraints."""

from collections.abc import Sequence

import click

from knotfold_tool.cli.options import Decorator, combine_decorators
from knotfold_tool.core.evidence import PROBES
from knotfold_tool.io.registry import get_input_formats
from knotfold_tool.io.streams import DEFAULT_MAX_LENGTH


def input_options(max_length: int = DEFAULT_MAX_LENGTH) -> Decorator:
    """Return a decorator that adds ``input_format``, and ``max_length`` with the given default."""
    formats = list(get_input_formats())
    return combine_decorators(
        click.option(
            "--input-format",
            type=click.Choice(formats, case_sensitive=False),
            metavar="FORMAT",
            help=f"Format of the input: {', '.join(formats)}.  [default: detected from the content]",
        ),
        click.option(
            "--max-length",
            type=click.IntRange(min=1),
            default=max_length,
            metavar="N",
            help=f"Refuse longer records.  [default: {max_length}]",
        ),
    )


probing_options = combine_decorators(
    click.option("--shape", metavar="FILE", help="SHAPE reactivities."),
    click.option("--dms", metavar="FILE", help="DMS reactivities."),
    click.option(
        "--profile",
        metavar="NAME_OR_NUMBER",
        multiple=True,
        help="Choose among several reactivity profiles of one sequence. Can be repeated.",
    ),
    click.option(
        "--reagent",
        type=click.Choice(PROBES, case_sensitive=False),
        help="Reagent of the reactivities in INPUT itself, if the file does not name it.",
    ),
)

circular_option = click.option("--circular", is_flag=True, help="Treat every RNA as circular.")

constraints_option = click.option(
    "--constraints",
    metavar="FILE",
    help="Constraints in RNAfold's notation: () or [] for a pair, x for unpaired, and | < > for paired.",
)


def require_single_standard_input(paths: Sequence[object]) -> None:
    if paths.count("-") > 1:
        raise click.UsageError("only one input can be standard input")

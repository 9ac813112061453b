"""``knotfold-tool convert``"""

import logging

import click

from knotfold_tool.api.convert import convert
from knotfold_tool.cli.options.inputs import input_options
from knotfold_tool.cli.options.outputs import Outputs, output_options
from knotfold_tool.io.streams import InvalidRecord

_log = logging.getLogger(__name__)


@click.command("convert")
@click.argument("sources", metavar="INPUT...", nargs=-1, required=True)
@output_options
@click.option("--remove-pseudoknots", is_flag=True, help="Keep the largest nested set of pairs.")
@click.option("--remove-noncanonical", is_flag=True, help="Keep only A-U, G-C and G-U pairs.")
@click.option("--remove-triples", is_flag=True, help="Keep one partner for each base.")
@click.option(
    "--min-hairpin",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Remove pairs that enclose fewer than N bases. ViennaRNA needs 3.",
)
@input_options()
@click.option("--skip-invalid", is_flag=True, help="List invalid records on standard error and continue.")
def command(
    sources: tuple[str, ...],
    outputs: Outputs,
    remove_pseudoknots: bool,
    remove_noncanonical: bool,
    remove_triples: bool,
    min_hairpin: int,
    input_format: str | None,
    max_length: int,
    skip_invalid: bool,
) -> None:
    """Convert between structure formats.

    Each INPUT is a file in any supported format, plain or compressed, a directory of such files, or - for
    standard input. Pairs are removed only by an option or by the formats nested-dbn and fasta.
    """
    convert(
        sources,
        outputs.destinations,
        remove_pseudoknots=remove_pseudoknots,
        remove_noncanonical=remove_noncanonical,
        remove_triples=remove_triples,
        min_hairpin=min_hairpin,
        input_format=input_format,
        max_length=max_length,
        on_invalid=_log_skipped_record if skip_invalid else None,
    )


def _log_skipped_record(error: InvalidRecord) -> None:
    _log.warning("skipped %s", error)

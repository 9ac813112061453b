"""``knotfold-tool decode``"""

from typing import Any

import click

from knotfold_tool.api.decode import decode_file
from knotfold_tool.api.outputs import PredictionOutputs
from knotfold_tool.cli.options import convert_to_usage_errors
from knotfold_tool.cli.options.decoding import decoding_options, validate_decoding
from knotfold_tool.cli.options.inputs import (
    circular_option,
    constraints_option,
    input_options,
    require_single_standard_input,
)
from knotfold_tool.cli.options.reports import report_options
from knotfold_tool.cli.progress import show_progress
from knotfold_tool.core.probabilities import DEFAULT_REFERENCE
from knotfold_tool.decode import Decoding
from knotfold_tool.io.delimited import is_number, parse_number


def _parse_reference(
    context: click.Context, option: click.Parameter, value: str | None
) -> str | float | None:
    """Return the value as a probability if it is a number, and otherwise as a path."""
    if value is None or not is_number(value):
        return value
    if not 0 < parse_number(value) < 1:
        raise click.BadParameter(f"{value} is not a probability above 0 and below 1")
    return parse_number(value)


@click.command("decode")
@click.argument("source", metavar="SEQUENCES")
@click.option(
    "--probabilities",
    required=True,
    metavar="FILE",
    help="An L×L matrix as .npy or text, rows of '[name] i j probability' with positions from 1, or the"
    " output of ViennaRNA, RNAstructure or CONTRAfold.",
)
@click.option(
    "--reference",
    metavar="FILE_OR_NUMBER",
    callback=_parse_reference,
    help=f"Each pair's probability given only the length.  [default: {DEFAULT_REFERENCE}]",
)
@constraints_option
@circular_option
@decoding_options(Decoding())
@input_options()
@report_options
def command(source: str, outputs: PredictionOutputs, **settings: Any) -> None:
    """Find the best structure for any predictor's pair probabilities.

    SEQUENCES is FASTA or another supported format, or - for standard input. A table from 'predict
    --save-probabilities' stores its own defaults, so that it decodes to the same structures.
    """
    arguments = (source, settings["probabilities"], settings["reference"], settings["constraints"])
    paths = [path for path in arguments if isinstance(path, str)]
    require_single_standard_input(paths)
    with convert_to_usage_errors():
        validate_decoding(settings)
        outputs.validate(settings["triples"])
    with outputs.open(paths, settings["triples"]) as writer:
        predictions = decode_file(source, on_invalid=writer.on_invalid, **settings)
        for prediction in show_progress(predictions, outputs.destinations):
            writer.write(prediction)

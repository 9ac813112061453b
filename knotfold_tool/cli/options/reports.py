"""The structure and report outputs of the commands that write predictions."""

import functools
from dataclasses import fields
from typing import Any

import click

from knotfold_tool.api.outputs import PredictionOutputs
from knotfold_tool.cli.options import Callback, combine_decorators
from knotfold_tool.cli.options.outputs import Outputs, output_options
from knotfold_tool.prediction.distribution.accessibility import DEFAULT_SEGMENT_LENGTH, MAX_SEGMENT_LENGTH

_add_options = combine_decorators(
    output_options,
    click.option(
        "--summary", metavar="PATH", help="Table of each structure's length, pairs, knots and scores."
    ),
    click.option(
        "--save-probabilities",
        metavar="PATH",
        help="Table of base-pair probabilities, which 'decode' and 'draw' read.",
    ),
    click.option(
        "--save-paired", metavar="PATH", help="Table of each base's probability of being paired, and entropy."
    ),
    click.option(
        "--save-accessibility",
        metavar="PATH",
        help="Table of the probability that each segment is entirely unpaired.",
    ),
    click.option(
        "--segment-length",
        type=click.IntRange(1, MAX_SEGMENT_LENGTH),
        metavar="N",
        help=f"Length of those segments.  [default: {DEFAULT_SEGMENT_LENGTH}]",
    ),
    click.option(
        "--save-pseudoknots",
        metavar="PATH",
        help="Table of pseudoknots, with probabilities and stem lengths.",
    ),
    click.option(
        "--save-regions", metavar="PATH", help="Table of well-determined regions: low reactivity and entropy."
    ),
    click.option(
        "--save-tracks",
        metavar="PREFIX",
        help="Genome browser tracks of helices, arcs, paired probability, entropy and regions.",
    ),
    click.option(
        "--locus",
        metavar="CHROM:START-END(STRAND)",
        help="Genomic coordinates of the only record, for the tracks.  [default: from each header]",
    ),
    click.option("--skip-invalid", is_flag=True, help="List invalid records on standard error and continue."),
    click.option("--skipped", metavar="PATH", help="Table of invalid records. Implies --skip-invalid."),
)


def report_options(callback: Callback) -> Callback:
    """Add every output option to a command, which receives them as ``outputs: PredictionOutputs``."""

    @functools.wraps(callback)
    def collect_options(outputs: Outputs, **options: Any) -> None:
        reports = {field.name: options.pop(field.name) for field in fields(PredictionOutputs)[1:]}
        callback(outputs=PredictionOutputs(outputs.destinations, **reports), **options)

    return _add_options(collect_options)

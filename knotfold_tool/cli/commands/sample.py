"""``knotfold-tool sample``"""

from contextlib import closing
from typing import Any

import click

from knotfold_tool.api.sample import write_samples
from knotfold_tool.cli.options.folding import Folding, folding_options
from knotfold_tool.cli.options.inputs import require_single_standard_input
from knotfold_tool.cli.options.outputs import Outputs, output_options
from knotfold_tool.cli.progress import show_progress
from knotfold_tool.prediction.distribution.clusters import DEFAULT_MAX_CLUSTERS
from knotfold_tool.prediction.distribution.sampling import (
    DEFAULT_SAMPLE_COUNT,
    DEFAULT_SEED,
    validate_sample_count,
)


@click.command("sample")
@click.option(
    "-n",
    "--samples",
    "count",
    type=click.IntRange(min=1),
    default=DEFAULT_SAMPLE_COUNT,
    metavar="N",
    help=f"Number of structures per RNA.  [default: {DEFAULT_SAMPLE_COUNT}]",
)
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=DEFAULT_SEED,
    metavar="N",
    help=f"Seed of the random numbers.  [default: {DEFAULT_SEED}]",
)
@output_options
@click.option("--clusters", metavar="PATH", help="Table of clusters, with their shares and representatives.")
@click.option(
    "--save-representatives",
    metavar="PATH",
    help="Each cluster's representative structure, in the format of the extension or as dot-bracket.",
)
@click.option(
    "--max-clusters",
    type=click.IntRange(min=1),
    default=DEFAULT_MAX_CLUSTERS,
    metavar="N",
    help=f"Maximum number of clusters per RNA.  [default: {DEFAULT_MAX_CLUSTERS}]",
)
@folding_options
def command(outputs: Outputs, folding: Folding, **options: Any) -> None:
    """Sample alternative structures, pseudoknots included.

    Each pair occurs in the samples with the probability that 'predict' reports for it. INPUT is FASTA or
    another supported format, or - for standard input.
    """
    require_single_standard_input(folding.input_paths)
    predictor, records = folding.load_inputs(lambda record: True)
    for record, _ in records:
        validate_sample_count(record, options["count"])
    with closing(predictor.predict_many(records)) as predictions:
        counted = show_progress(predictions, outputs.destinations, len(records))
        write_samples(counted, outputs.destinations, inputs=folding.input_paths, **options)

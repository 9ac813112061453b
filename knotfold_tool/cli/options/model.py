"""Options that select the models and the computing resources."""

import click

from knotfold_tool.cli.options import combine_decorators

model_option = click.option(
    "--model",
    metavar="NAME_OR_PATH",
    multiple=True,
    default=["hybrid"],
    help="hybrid, knotfold, transufold or an ONNX file. Repeat it to average models.  [default: hybrid]",
)

resource_options = combine_decorators(
    click.option(
        "--threads",
        type=click.IntRange(min=1),
        metavar="N",
        help="Number of threads.  [default: the cores available to the process]",
    ),
    click.option(
        "--memory",
        type=click.FloatRange(min=0),
        metavar="GIB",
        help="Working memory of concurrent folds.  [default: 4, or half a container's limit]",
    ),
    click.option(
        "--device",
        type=click.Choice(["auto", "cpu", "cuda"], case_sensitive=False),
        default="auto",
        show_default=True,
        help="Where the networks run. auto is the CPU; cuda is experimental.",
    ),
)

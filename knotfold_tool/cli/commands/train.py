"""`knotfold-tool train`"""

from pathlib import Path
from typing import Any

import click

from knotfold_tool.cli.training_support import MODELS, TABLE, require_training_extra
from knotfold_tool.runtime.resources import count_available_cores


def _parse_settings(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for text in texts:
        name, _, value = text.partition("=")
        try:
            settings[name] = (
                int(value) if value.isdigit() else value if name.endswith("layout") else float(value)
            )
        except ValueError:
            raise click.BadParameter(f"{text!r} is not NAME=NUMBER") from None
    return settings


@click.command("train")
@click.argument("data", nargs=-1, required=True, type=TABLE)
@click.option(
    "-o",
    "--output",
    "directory",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The run's directory. The same command continues an interrupted run.",
)
@click.option("--model", type=click.Choice(MODELS), default="hybrid", show_default=True)
@click.option(
    "--validate",
    "validation",
    multiple=True,
    type=TABLE,
    help="Known structures on which to report progress. Repeatable.",
)
@click.option(
    "--mrna",
    multiple=True,
    type=TABLE,
    help="mRNA structures, which supply flanks and samples for the refiner. Repeatable.",
)
@click.option(
    "--reactivity",
    multiple=True,
    type=TABLE,
    help="A table of measured profiles, with sequence, reactivity and reagent columns. Repeatable.",
)
@click.option(
    "--exclude-families",
    multiple=True,
    type=TABLE,
    help="Leave out of DATA every family that occurs in this file. Repeatable.",
)
@click.option(
    "--minutes",
    type=click.FloatRange(0, min_open=True),
    default=60,
    show_default=True,
    help="Training time, shared among the networks.",
)
@click.option("--stage", "stages", multiple=True, help="Train only this stage. Repeatable.")
@click.option("--start-from", metavar="NAME_OR_PATH", help="Continue from this model's weights.")
@click.option(
    "--rate",
    type=click.FloatRange(0, min_open=True),
    default=1,
    show_default=True,
    help="Multiplies the learning rate. About 0.1 suits a short run with --start-from.",
)
@click.option(
    "--initial-share",
    type=click.FloatRange(0, 1),
    default=0,
    show_default=True,
    help="Average the trained weights with this share of those of --start-from, to forget less.",
)
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_parse_settings,
    help="A network's size or dropout, such as width=128. Repeatable.",
)
@click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", show_default=True)
@click.option(
    "--threads",
    type=click.IntRange(1),
    default=min(count_available_cores(), 16),
    help="[default: all, up to 16]",
)
@click.option("--compile", is_flag=True, help="Use torch.compile, which is faster on a GPU.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
def command(stages: tuple[str, ...], **options: Any) -> None:
    """Train a model on known structures.

    DATA are files in any format that convert reads. Then use export to make the ONNX file.
    """
    with require_training_extra():
        from knotfold_tool.training.run import Run

        Run(**options).train(stages)

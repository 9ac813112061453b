"""`knotfold-tool export`"""

from pathlib import Path

import click

from knotfold_tool.cli.training_support import TABLE, require_training_extra


@click.command("export")
@click.argument("run", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The ONNX file, for predict --model.",
)
@click.option(
    "--validate",
    "validation",
    multiple=True,
    type=TABLE,
    help="Known structures on which to fit the default lambda and the expected F1. Repeatable.",
)
@click.option(
    "--float32", is_flag=True, help="Keep full precision: four times the size, and slower on a CPU."
)
@click.option(
    "--calibration-from",
    metavar="NAME_OR_PATH",
    help="Copy lambda and the expected F1 from this model, where the run has seen the validation sets.",
)
def command(
    run: Path, output: Path, validation: tuple[Path, ...], float32: bool, calibration_from: str | None
) -> None:
    """Turn the directory RUN, made by train, into an ONNX file."""
    if validation and calibration_from:
        raise click.UsageError("give either --validate or --calibration-from")
    with require_training_extra():
        from knotfold_tool.training.export.onnx_export import export_model
    export_model(run, output, validation, not float32, calibration_from)

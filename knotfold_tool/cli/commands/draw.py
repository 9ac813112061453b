"""``knotfold-tool draw``"""

import re
from typing import Any

import click

from knotfold_tool.api import draw
from knotfold_tool.cli.options.inputs import input_options, require_single_standard_input
from knotfold_tool.core.errors import InputError
from knotfold_tool.io.selection import MAX_DEFAULT_RECORD_COUNT

_DATA_OPTIONS = ("reference", "probabilities", "reactivity")
_POSITION = r"\s*(-?\d{1,3}(?:,\d{3}){1,4}|-?\d{1,15})\s*"
_RANGE = re.compile(rf"{_POSITION}(?:(?:-|–|\.\.){_POSITION})?(?::(?!\s*\d+\s*$)(.*))?", re.DOTALL)


class _RangeType(click.ParamType):
    """``START-END``, ``START..END`` or one position, optionally with ``:LABEL``."""

    def __init__(self, allow_label: bool) -> None:
        self._allow_label = allow_label
        self.name = "START-END[:LABEL]" if allow_label else "START-END"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> tuple:
        match = _RANGE.fullmatch(value)
        if match is None or (match[3] is not None and not self._allow_label):
            self.fail(f"{value!r} is not of the form {self.name}, such as 120-180", param, ctx)
        bounds = tuple(int(position.replace(",", "")) for position in (match[1], match[2] or match[1]))
        return (*bounds, match[3]) if match[3] else bounds


@click.command("draw")
@click.argument("source", metavar="INPUT")
@click.option(
    "-o", "--output", metavar="PATH", help="Image of one record, or a PDF with one page per record."
)
@click.option("--output-dir", "output_directory", metavar="DIR", help="Directory for one image per record.")
@click.option(
    "-f",
    "--format",
    type=click.Choice(draw.IMAGE_FORMATS, case_sensitive=False),
    help="[default: the extension, or png]",
)
@click.option(
    "--kind",
    type=click.Choice(draw.KINDS),
    help=f"[default: layout; overview past {draw.MAX_DEFAULT_LAYOUT_LENGTH:,} nt; arcs with --reference]",
)
@click.option(
    "--name", "names", metavar="NAME", multiple=True, help="Draw only this record. Can be repeated."
)
@click.option(
    "--first",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"Draw the first N records. Required for more than {MAX_DEFAULT_RECORD_COUNT}.",
)
@click.option("--region", type=_RangeType(allow_label=False), help="Draw only these positions.")
@click.option(
    "--offset",
    type=int,
    default=0,
    metavar="N",
    help="Add N to every position, also in --region and --highlight.",
)
@click.option(
    "--highlight",
    "highlights",
    type=_RangeType(allow_label=True),
    multiple=True,
    help="Shade a range. Can be repeated.",
)
@click.option(
    "--color-by",
    type=click.Choice(["auto", "probability", "confidence", "reactivity", "support", "base", "none"]),
    metavar="[auto|probability|reactivity|support|base|none]",
    default="auto",
    show_default=True,
    help="What the colour of a nucleotide shows. support draws the consensus of a Stockholm alignment.",
)
@click.option("--reference", metavar="PATH", help="Structures to draw below the arcs, matched by name.")
@click.option(
    "--probabilities", metavar="PATH", help="Pair probabilities, from predict --save-probabilities."
)
@click.option("--reactivity", metavar="PATH", help="SHAPE or DMS reactivities.")
@click.option(
    "--profile", metavar="NAME", help="The profile to use, if --reactivity has several per sequence."
)
@click.option(
    "--reactivity-scale",
    type=click.Choice(["auto", "shape", "relative"]),
    default="auto",
    help="The fixed SHAPE classes, or a scale up to the 95th percentile.  [default: shape if normalized]",
)
@click.option(
    "--dpi", type=click.IntRange(30, 1200), help="Resolution of a PNG.  [default: 300, up to 16 megapixels]"
)
@input_options()
def command(**options: Any) -> None:
    """Draw 2D layouts, arc diagrams, dot plots, genome overviews and variant heat maps, as PNG, SVG or PDF.

    INPUT is a structure file, a directory of them, the table that variants writes, or - for standard input.
    The json and pairs outputs of predict include each pair's probability, which then colours the nucleotides.
    """
    if (options["output"] is None) == (options["output_directory"] is None):
        raise click.UsageError("give either -o PATH or --output-dir DIR")
    require_single_standard_input([options[name] for name in ("source", *_DATA_OPTIONS)])
    try:
        if options["output"] is not None and options["format"] is None:
            draw.infer_image_format(options["output"])
        draw.validate_kind(*(options[name] for name in ("kind", "color_by", *_DATA_OPTIONS)))
    except InputError as error:
        raise click.UsageError(str(error)) from None
    draw.draw_file(**options)

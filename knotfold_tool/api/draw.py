"""Draw the records of a file."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.paths import StrPath
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.structure import Structure
from knotfold_tool.io.atomic_output import AtomicOutputs
from knotfold_tool.io.name_index import match_records
from knotfold_tool.io.reading import read_structures
from knotfold_tool.io.reports.variant_distances import is_variant_table, read_variant_distances
from knotfold_tool.io.selection import select_records
from knotfold_tool.io.streams import DEFAULT_MAX_LENGTH, get_display_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from knotfold_tool.draw.view import HighlightRange, Region

_log = logging.getLogger(__name__)

IMAGE_FORMATS = ("png", "svg", "pdf")
KINDS = ("layout", "arcs", "dotplot", "overview", "variants")
MAX_DEFAULT_LAYOUT_LENGTH = 5_000
"""The longest RNA or region whose default kind is a layout. A longer one gets an overview."""


def draw_file(
    source: StrPath,
    output: StrPath | None = None,
    *,
    output_directory: StrPath | None = None,
    format: str | None = None,
    kind: str | None = None,
    names: Sequence[str] = (),
    first: int | None = None,
    color_by: str = "auto",
    reference: StrPath | None = None,
    probabilities: StrPath | None = None,
    reactivity: StrPath | None = None,
    profile: str | None = None,
    reactivity_scale: str = "auto",
    region: "Region | None" = None,
    offset: int = 0,
    highlights: Sequence["HighlightRange"] = (),
    dpi: int | None = None,
    input_format: str | None = None,
    max_length: int = DEFAULT_MAX_LENGTH,
) -> int:
    """Draw the records of ``source``, as the ``draw`` command does. Outputs appear only if all succeed.

    Args:
        source: Structures, a directory of them, or ``-`` for standard input. With ``color_by="support"``, a
            Stockholm alignment; with ``kind="variants"``, a table of variants.
        output: The image of one record, or a PDF with one page per record.
        output_directory: A directory for one image per record, instead of ``output``.
        format: ``"png"``, ``"svg"`` or ``"pdf"``. The default is the extension of ``output``, or PNG.
        kind: One of ``KINDS``. The default is arcs with a ``reference``, variants for a table of variants,
            an overview past ``MAX_DEFAULT_LAYOUT_LENGTH`` nucleotides, and otherwise a layout.
        names: The records to draw, each by its name, its first word, or its file name in an output directory.
        first: The number of records to draw. It is required for more than 100.
        reference: Structures to draw below the arcs, matched by name.
        probabilities: A file of pair probabilities.
        reactivity: A file of reactivities.
        profile: The profile to use, if ``reactivity`` has several for one sequence.
        dpi: The resolution of a PNG, as in ``save_figure``.
        input_format: The format of ``source``, as in ``read_structures``.
        max_length: The maximum sequence length.

    ``color_by``, ``reactivity_scale``, ``region``, ``offset`` and ``highlights`` are as in ``draw_layout``.

    Returns:
        The number of records drawn.
    """
    if (output is None) == (output_directory is None):
        raise InputError("pass either `output` or `output_directory`")
    format = format or ("png" if output is None else infer_image_format(output))
    if format not in IMAGE_FORMATS:
        raise InputError(f"`format` must be one of {', '.join(IMAGE_FORMATS)}, not {format!r}")
    names = [names] if isinstance(names, str) else names
    kind = kind or ("arcs" if reference else "variants" if is_variant_table(source) else None)
    validate_kind(kind, color_by, reference, probabilities, reactivity)
    view_options: dict[str, Any] = {"region": region, "offset": offset, "highlights": highlights}
    source_name = get_display_name(source)

    with AtomicOutputs([source, reference, probabilities, reactivity]) as outputs:
        stream = None if output is None else outputs.open_binary(output)
        directory = None if output_directory is None else outputs.open_directory(output_directory)
        if kind == "variants":
            tables = select_records(read_variant_distances(source).items(), source_name, names, first)
            record_names = [name for name, _ in tables]
            figures = _draw_variant_tables(tables, view_options)
        else:
            all_records = _read_records(source, kind, color_by, input_format, max_length)
            selected = select_records(((item.name, item) for item in all_records), source_name, names, first)
            record_names, records = [name for name, _ in selected], [record for _, record in selected]
            is_single = len(records) == 1 and not names and first != 1
            if reactivity:
                records = _attach_reactivities(records, reactivity, profile, is_single)
            figures = _draw_structures(
                zip(
                    records,
                    _match_references(records, reference),
                    _match_probabilities(records, probabilities, is_single),
                    strict=True,
                ),
                kind,
                color_by,
                bool(reactivity),
                view_options | {"reactivity_scale": reactivity_scale},
            )
        if stream and len(record_names) > 1 and format != "pdf":
            raise InputError(
                f"a {format.upper()} holds one record, but there are {len(record_names)}; select one with"
                ' `names` or `first=1`, or use `format="pdf"`'
            )
        from knotfold_tool.draw.saving import write_figures

        if stream:
            write_figures(figures, stream, format, dpi)
        elif directory:
            for name, figure in zip(record_names, figures, strict=True):
                with directory.create_path(name, f".{format}").open("wb") as file:
                    write_figures([figure], file, format, dpi)
    return len(record_names)


def infer_image_format(path: StrPath) -> str:
    """Return the image format that the extension of ``path`` names."""
    if (extension := os.path.splitext(path)[1][1:].lower()) in IMAGE_FORMATS:
        return extension
    raise InputError(f"the extension of {os.fspath(path)} is not .png, .svg or .pdf; set `format`")


def validate_kind(
    kind: str | None,
    color_by: str,
    reference: StrPath | None,
    probabilities: StrPath | None,
    reactivity: StrPath | None,
) -> None:
    """Raise ``InputError`` for an unknown ``kind``, or for an argument that it would ignore."""
    if kind is not None and kind not in KINDS:
        raise InputError(f"`kind` must be one of {', '.join(KINDS)}, not {kind!r}")
    if reference and kind not in (None, "arcs"):
        raise InputError('`reference` requires `kind="arcs"`')
    if color_by == "support" and kind not in (None, "layout", "arcs"):
        raise InputError('`color_by="support"` requires `kind="layout"` or `kind="arcs"`')
    if kind == "variants" and (probabilities or reactivity):
        raise InputError("a heat map of variants cannot show `probabilities` or `reactivity`")


def _read_records(
    source: StrPath, kind: str | None, color_by: str, input_format: str | None, max_length: int
) -> Iterable[Structure]:
    if color_by == "support":
        from knotfold_tool.io.alignments.reading import read_consensus_structures

        return read_consensus_structures(source)
    return read_structures(
        source, need_pairs=kind != "dotplot", input_format=input_format, max_length=max_length
    )


def _attach_reactivities(
    records: list[Structure], path: StrPath, profile: str | None, is_single: bool
) -> list[Structure]:
    from knotfold_tool.io.evidence.reactivity import read_reactivities

    profiles = read_reactivities(path, profile=profile)
    records = [replace(record, reactivity=profiles.get(record, single=is_single)) for record in records]
    unmatched = [record for record in records if record.reactivity is None]
    if len(unmatched) == len(records):
        raise _create_missing_record_error(path, unmatched[0])
    if unmatched:
        message = "%s has no reactivities for %d records, such as %s"
        _log.warning(message, get_display_name(path), len(unmatched), quote_text(unmatched[0].name))
    return records


def _match_references(records: list[Structure], path: StrPath | None) -> Iterator[Structure | None]:
    if path is None:
        yield from [None] * len(records)
        return
    references = list(read_structures(path))
    for record, index in zip(records, match_records(records, references), strict=True):
        if index is None:
            raise _create_missing_record_error(path, record)
        yield references[index]


def _match_probabilities(
    records: list[Structure], path: StrPath | None, is_single: bool
) -> Iterator[PairProbabilities | None]:
    if path is None:
        yield from [None] * len(records)
        return
    from knotfold_tool.io.evidence.probabilities import read_probabilities

    tables = read_probabilities(path)
    for record in records:
        if (table := tables.get(record, single=is_single)) is None:
            raise _create_missing_record_error(path, record)
        yield table.probabilities


def _create_missing_record_error(path: StrPath, record: Structure) -> InputError:
    return InputError(f"{get_display_name(path)} has no record named {quote_text(record.name)}")


def _draw_structures(
    inputs: Iterable[tuple[Structure, Structure | None, PairProbabilities | None]],
    kind: str | None,
    color_by: str,
    prefer_reactivity: bool,
    options: dict[str, Any],
) -> Iterator["Figure"]:
    """Yield a figure for each structure, with its reference and its pair probabilities."""
    from knotfold_tool.draw import draw_arcs, draw_dotplot, draw_layout, draw_overview
    from knotfold_tool.draw.view import resolve_view

    for record, reference, probabilities in inputs:
        use_reactivity = color_by == "auto" and prefer_reactivity and record.reactivity is not None
        coloring: dict[str, Any] = {
            "color_by": "reactivity" if use_reactivity else color_by,
            "probabilities": probabilities,
        }
        length = len(resolve_view(record.name, len(record.sequence), options["region"], options["offset"]))
        match kind or ("overview" if length > MAX_DEFAULT_LAYOUT_LENGTH and color_by == "auto" else "layout"):
            case "layout":
                yield draw_layout(record, **coloring, **options)
            case "arcs":
                yield draw_arcs(record, reference, **coloring, **options)
            case "dotplot":
                yield draw_dotplot(record, probabilities, **options)
            case "overview":
                yield draw_overview(record, probabilities, **options)


def _draw_variant_tables(
    tables: list[tuple[str, dict[str, float]]], options: dict[str, Any]
) -> Iterator["Figure"]:
    from knotfold_tool.draw import draw_variants

    for name, distances in tables:
        yield draw_variants(distances, name, **options)

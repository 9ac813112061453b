"""The heat map of how much each variant changes the ensemble of structures."""

import logging
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from numpy.typing import NDArray

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.structure import replace_control_characters
from knotfold_tool.core.variants import parse_variant
from knotfold_tool.draw.colors import GRAY, NO_DATA, TEXT, ColorScale, LegendEntry, slice_colormap
from knotfold_tool.draw.page import Page, list_highlight_entries
from knotfold_tool.draw.view import HighlightRange, Region, View, resolve_view
from knotfold_tool.io.streams import DEFAULT_MAX_LENGTH

_log = logging.getLogger(__name__)

_ROW_LABELS = ("A", "C", "G", "U", "del", "ins")
_DELETION_ROW, _INSERTION_ROW = 4, 5
_CELL_SIZE = 9
"""In points."""
_MAX_BLOCK_LENGTH, _MAX_BLOCK_COUNT = 80, 15
_MIN_LETTERED_WIDTH = 5
_MAX_EMPTY_COLUMN_RATIO = 3
"""With more untested positions than this per tested one, only the tested positions get a column."""


@dataclass(frozen=True)
class _Cells:
    """The nucleotides ``start:stop`` of one row of the heat map."""

    row: int
    start: int
    stop: int
    reference: str = ""


def draw_variants(
    distances: Mapping[str, float],
    name: str = "",
    *,
    region: Region | None = None,
    offset: int = 0,
    highlights: Iterable[HighlightRange] = (),
) -> Figure:
    """Draw a heat map with one column per position and one row per substitution, deletion and insertion.

    Args:
        distances: The distance of each variant: ``C3G``, ``5del``, ``5_7del`` or ``5_6insAC``. Variants that
            share a cell show their maximum. Variants of several changes have no cell and are reported.
        name: The title.

    The other arguments are those of ``draw_layout``.
    """
    name = replace_control_characters(name)
    parsed = [(variant, _parse_variant(variant), distance) for variant, distance in distances.items()]
    variants = [(cells, distance) for _, cells, distance in parsed if cells]
    if not variants:
        raise InputError(f"{quote_text(name)} has no variant of the form C3G, 5del, 5_7del or 5_6insAC")
    if skipped := [variant for variant, cells, _ in parsed if not cells]:
        message = (
            "%s: %d variants, such as %s, are not one substitution, deletion or insertion and are not drawn"
        )
        _log.warning(message, quote_text(name), len(skipped), quote_text(skipped[0]))
    length = max(cells.stop for cells, _ in variants)
    view = resolve_view(name, DEFAULT_MAX_LENGTH, region, offset, highlights)
    values = np.full((len(_ROW_LABELS), length), np.nan, dtype=np.float32)
    references = np.full(length, "")
    for cells, distance in variants:
        selected = values[cells.row, cells.start : cells.stop]
        np.fmax(selected, distance, out=selected)
        references[cells.start] = references[cells.start] or cells.reference
    indices = view.start + np.flatnonzero(~np.isnan(values[:, view.indices]).all(axis=0))
    if not len(indices):
        raise InputError(f"{quote_text(name)} has no variant with a distance in the drawn range")
    is_sparse = int(np.ptp(indices)) > max(_MAX_BLOCK_LENGTH, (1 + _MAX_EMPTY_COLUMN_RATIO) * len(indices))
    indices = indices if is_sparse else np.arange(indices[0], indices[-1] + 1)
    rows = [row for row in range(len(_ROW_LABELS)) if row < _DELETION_ROW or not np.isnan(values[row]).all()]

    maximum = float(np.nanmax(values)) or 1.0
    scale = ColorScale("Ensemble distance", slice_colormap("YlOrRd", 0, 1), Normalize(0, maximum), NO_DATA)
    shown = values[:, indices][rows].astype(np.float64)
    colors = scale.map_values(shown)
    is_reference = np.array(_ROW_LABELS)[rows, None] == references[indices]
    colors[is_reference] = 1
    legend = [LegendEntry(TEXT, "Reference nucleotide", "dot")] * bool(is_reference.any())
    legend += [LegendEntry(NO_DATA, "Not tested", "patch")] * bool((np.isnan(shown) & ~is_reference).any())

    block_count = min(_MAX_BLOCK_COUNT, math.ceil(len(indices) / _MAX_BLOCK_LENGTH))
    block_length = math.ceil(len(indices) / block_count)
    cell_width = _CELL_SIZE * min(1.0, _MAX_BLOCK_LENGTH / block_length)
    block_height = _CELL_SIZE * (len(rows) + (6.5 if is_sparse else 4))
    corners = complex(-20, -block_count * block_height), complex(block_length * cell_width + 20, 0)
    page = Page(name, *corners, 1, [*legend, *list_highlight_entries(view)], scale)
    for block, first in enumerate(range(0, len(indices), block_length)):
        columns = slice(first, first + block_length)
        top = -block * block_height - 1.4 * _CELL_SIZE
        centers = cell_width * (np.arange(len(indices[columns])) + 0.5)
        row_centers = top - _CELL_SIZE * (np.arange(len(rows)) + 0.5)
        _add_cells(page, colors[:, columns], cell_width, top)
        page.add_text([_ROW_LABELS[row] for row in rows], -9 + 1j * row_centers, 7)
        _add_highlights(page, view, indices[columns], cell_width, top)
        _add_positions(page, view, indices[columns], cell_width, top - _CELL_SIZE * len(rows), is_sparse)
        if cell_width >= _MIN_LETTERED_WIDTH:
            page.add_text(references[indices[columns]].tolist(), centers + 1j * (top + 0.65 * _CELL_SIZE), 7)
            reference_centers = (centers + 1j * row_centers[:, None])[is_reference[:, columns]]
            page.add_circles(reference_centers, 2.4, facecolors=TEXT, linewidths=0, zorder=3)
    return page.figure


def _parse_variant(variant: str) -> _Cells | None:
    """Return the cells of one substitution, deletion or insertion, or None for any other variant."""
    try:
        [(start, stop, reference, replacement)] = parse_variant(variant).changes
    except (InputError, ValueError):
        return None
    cells = None
    if start == stop:
        cells = _Cells(_INSERTION_ROW, max(start, 1) - 1, max(start, 1))
    elif not replacement:
        cells = _Cells(_DELETION_ROW, start, stop)
    elif len(reference) == len(replacement) == 1:
        cells = _Cells(_ROW_LABELS.index(replacement), start, stop, reference)
    return cells if cells and cells.stop <= DEFAULT_MAX_LENGTH else None


def _add_cells(page: Page, colors: NDArray[np.float64], cell_width: float, top: float) -> None:
    """Add a grid of ``colors``, shape (rows, columns, 4): as an image if the cells are narrow."""
    row_count, column_count = colors.shape[:2]
    if cell_width < _MIN_LETTERED_WIDTH:
        extent = (0, column_count * cell_width, top - row_count * _CELL_SIZE, top)
        page.axes.imshow(colors, extent=extent, aspect="auto")
        return
    x, y = cell_width * np.arange(column_count + 1), top - _CELL_SIZE * np.arange(row_count + 1)
    page.axes.pcolormesh(x, y, colors, edgecolors="white", linewidth=0.4)


def _add_highlights(page: Page, view: View, indices: NDArray[np.intp], cell_width: float, top: float) -> None:
    """Shade the strip of reference letters above the columns of each highlighted range."""
    for highlight in view.highlights:
        left, right = cell_width * indices.searchsorted([highlight.start, highlight.stop])
        strip = [
            (left, top + 1),
            (right, top + 1),
            (right, top + _CELL_SIZE + 2),
            (left, top + _CELL_SIZE + 2),
        ]
        page.axes.add_collection(
            PolyCollection([strip], facecolors=highlight.color, linewidths=0), autolim=False
        )


def _add_positions(
    page: Page, view: View, indices: NDArray[np.intp], cell_width: float, bottom: float, is_sparse: bool
) -> None:
    """Number the columns: at regular positions, or every one that fits if they are not consecutive."""
    if is_sparse:
        columns = np.arange(0, len(indices), math.ceil(_CELL_SIZE / cell_width))
    else:
        block = View(int(indices[0]), int(indices[-1]) + 1, view.offset)
        columns = np.array(block.find_tick_indices(cell_width)) - indices[0]
    ticks = cell_width * (columns + 0.5) + 1j * bottom
    page.add_lines(np.column_stack((ticks, ticks - 2.5j)), GRAY, 0.6)
    for index, tick in zip(indices[columns].tolist(), ticks, strict=True):
        text, rotation = view.format_position(index), 90 * is_sparse
        page.axes.text(tick.real, bottom - 4, text, size=7, rotation=rotation, ha="center", va="top")

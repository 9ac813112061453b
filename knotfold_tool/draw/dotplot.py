"""Dot plots: the pair probabilities above the diagonal, and the structure below it."""

from collections.abc import Iterable

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from numpy.typing import NDArray

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.structure import Structure
from knotfold_tool.draw import sequence_axis
from knotfold_tool.draw.coloring import compute_coloring, get_pair_probabilities
from knotfold_tool.draw.colors import GRAY, KNOT, NESTED, Colors, LegendEntry, create_probability_scale
from knotfold_tool.draw.geometry import Points, split_coordinates
from knotfold_tool.draw.page import Page, list_highlight_entries
from knotfold_tool.draw.view import HighlightRange, Region, resolve_view

_MIN_LETTERED_UNIT = 5
_MIN_DOT_SIZE = 2.6
"""The side, in points, of the square for a pair of probability 1."""
_UNIT_SQUARE = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j]) / 2


def draw_dotplot(
    structure: Structure,
    probabilities: PairProbabilities | None = None,
    *,
    reactivity_scale: str = "auto",
    region: Region | None = None,
    offset: int = 0,
    highlights: Iterable[HighlightRange] = (),
) -> Figure:
    """Draw each pair as a square whose area and color give its probability.

    Without ``probabilities``, only the pairs of ``structure`` are shown, with its own probabilities. Its
    reactivities, if any, color the diagonal. The other arguments are those of ``draw_layout``.
    """
    view = resolve_view(structure.name, len(structure.sequence), region, offset, highlights)
    values = get_pair_probabilities(structure, probabilities)
    if values is None:
        raise InputError(
            f"a dot plot of {quote_text(structure.name)} needs pair probabilities; pass `probabilities`"
        )
    pairs, values = (
        (structure.pairs, values) if probabilities is None else (probabilities.pairs, probabilities.values)
    )
    is_knotted = structure.pseudoknotted
    legend = [LegendEntry(NESTED, "Structure, below the diagonal", "patch")]
    legend += [LegendEntry(KNOT, "Pseudoknotted pair", "patch")] * bool(is_knotted.any())
    reactivity_colors = None
    if structure.reactivity is not None:
        coloring = compute_coloring(structure, "reactivity", None, reactivity_scale)
        assert coloring.scale is not None
        reactivity_colors = coloring.fills[view.indices]
        legend += [*coloring.scale.list_legend_entries(), *coloring.legend]
    legend += [*sequence_axis.list_strand_entries(structure, view), *list_highlight_entries(view)]

    unit = min(14.0, float(np.clip(5 * len(view), 440, 720)) / len(view))
    scale = create_probability_scale()
    corners = (view.start - 0.5) * (1 + 1j), (view.stop - 0.5) * (1 + 1j)
    padding = 14 + 5 * max(len(view.format_position(index)) for index in (view.start, view.stop))
    page = Page(sequence_axis.format_title(structure), *corners, unit, legend, scale, padding=padding)
    axes = page.axes
    axes.set_axis_on()
    axes.invert_yaxis()
    for axis in (axes.xaxis, axes.yaxis):
        sequence_axis.set_position_ticks(axis, view, unit)
    axes.tick_params(labelsize=8)
    axes.grid(color="#e8e8e8", linewidth=0.5)
    axes.set_axisbelow(True)
    page.add_lines([np.array(corners)], GRAY, 0.6, zorder=0.9)
    sequence_axis.shade_highlights(axes, view, on_both_axes=True)
    sequence_axis.mark_strand_breaks(axes, structure, view, on_both_axes=True)

    max_side = max(1.0, _MIN_DOT_SIZE / unit)
    rows = np.flatnonzero(view.mask_visible_ends(pairs).all(axis=1))
    rows = rows[np.argsort(values[rows])]
    _add_squares(
        page,
        pairs[rows, 1] + 1j * pairs[rows, 0],
        max_side * np.sqrt(values[rows]),
        scale.map_values(values[rows]),
    )
    rows = np.flatnonzero(view.mask_visible_ends(structure.pairs).all(axis=1))
    pair_colors = to_rgba_array([NESTED, KNOT])[is_knotted[rows].astype(int)]
    _add_squares(
        page,
        structure.pairs[rows, 0] + 1j * structure.pairs[rows, 1],
        np.full(len(rows), 0.9 * max_side),
        pair_colors,
    )
    indices = np.arange(view.start, view.stop)
    if reactivity_colors is not None:
        page.add_circles(indices * (1 + 1j), max_side, facecolors=reactivity_colors, linewidths=0)
    if unit >= _MIN_LETTERED_UNIT:
        for centers in (indices + 1j * (view.start - 1.3), view.stop + 0.3 + 1j * indices):
            page.add_text(structure.sequence[view.indices], centers, 0.95 * unit)
    return page.figure


def _add_squares(page: Page, centers: Points, sides: NDArray[np.float64], colors: Colors) -> None:
    vertices = split_coordinates(centers[:, None] + sides[:, None] * _UNIT_SQUARE)
    page.axes.add_collection(PolyCollection(list(vertices), facecolors=colors, linewidths=0), autolim=False)

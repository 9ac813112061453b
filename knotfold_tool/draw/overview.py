"""The overview of a long RNA: reactivity, entropy, pair probabilities and the structure along one axis."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from knotfold_tool.analysis.regions import compute_windowed_median, find_regions
from knotfold_tool.core.pairs import Pairs, find_stem_rows
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.structure import Structure
from knotfold_tool.draw import sequence_axis
from knotfold_tool.draw.coloring import get_pair_probabilities
from knotfold_tool.draw.colors import KNOT, NO_DATA, TEXT, ColorScale, LegendEntry, create_reactivity_scale
from knotfold_tool.draw.page import Page
from knotfold_tool.draw.text import measure_text, truncate_text
from knotfold_tool.draw.view import Highlight, HighlightRange, Region, View, resolve_view
from knotfold_tool.prediction.result import Prediction

_PLOT_WIDTH, _LEFT_MARGIN, _RIGHT_MARGIN = 620, 56, 14
"""All sizes are in points."""
_TRACK_GAP, _AXIS_HEIGHT, _ROW_GAP, _LANE_HEIGHT = 6, 15, 8, 12
_FONT_SIZE = 7
_MAX_ROW_LENGTH, _MAX_ROW_COUNT = 8_000, 6
_MAX_UNSMOOTHED_LENGTH = 600
"""The longest view that shows the value of each nucleotide instead of windowed medians."""
_FULL_HEIGHT_SPAN = 600
"""The span at which an arc in a long view nears the height of its track."""
_PROBABILITY_CLASSES = {
    0.03: LegendEntry("#bdbdbd", "3–10%", "patch"),
    0.1: LegendEntry("#f2c12e", "10–30%", "patch"),
    0.3: LegendEntry("#3f8fd2", "30–80%", "patch"),
    0.8: LegendEntry("#1b8a4b", "Pair probability ≥ 80%", "patch"),
}
"""The lower bound and color of each class."""
_NESTED = LegendEntry("#3a3a3a", "Structure", "patch")
_KNOTTED = LegendEntry(KNOT, "Pseudoknotted pair", "patch")
_REGION_COLOR = "#dfe6f2"
_ARC_CODES = np.array([Path.MOVETO, *[Path.CURVE4] * 6, Path.LINETO, *[Path.CURVE4] * 6, Path.CLOSEPOLY])
_KAPPA = 0.5523
_HALF_ELLIPSE = np.array([[-1, 0], [-1, _KAPPA], [-_KAPPA, 1], [0, 1], [_KAPPA, 1], [1, _KAPPA], [1, 0]])
"""The control points of two cubic Bézier curves."""


@dataclass(frozen=True)
class _Track:
    """One panel, repeated in each row. ``plot`` draws the part of the data in a row's view."""

    label: str
    height: float
    plot: Callable[[Axes, View], None]
    legend: tuple[LegendEntry, ...] = ()


def draw_overview(
    structure: Structure,
    probabilities: PairProbabilities | None = None,
    *,
    reactivity_scale: str = "auto",
    region: Region | None = None,
    offset: int = 0,
    highlights: Iterable[HighlightRange] = (),
) -> Figure:
    """Draw a genome or another long RNA as tracks, wrapped into rows, with well-determined regions shaded.

    Args:
        structure: Its ``reactivity``, if any, gives the reactivity track.
        probabilities: All pair probabilities, for the entropy track, the arcs and the regions. The default is
            those of a ``Prediction``. Without them, the arcs show the probabilities of the structure's pairs.

    The other arguments are those of ``draw_layout``.
    """
    view = resolve_view(structure.name, len(structure.sequence), region, offset, highlights)
    reactivity = structure.reactivity
    if isinstance(structure, Prediction):
        probabilities = probabilities or structure.pair_probabilities
        if reactivity is None and (evidence := structure.evidence):
            reactivity = evidence.dms if evidence.shape is None else evidence.shape
    if reactivity is not None and np.isnan(reactivity).all():
        reactivity = None
    own_probabilities = get_pair_probabilities(structure, probabilities)
    is_smoothed = len(view) > _MAX_UNSMOOTHED_LENGTH
    rows = view.split_rows(max(_MAX_ROW_LENGTH, math.ceil(len(view) / _MAX_ROW_COUNT)))

    tracks, regions = [], []
    if reactivity is not None:
        scale = create_reactivity_scale(reactivity, reactivity_scale)
        tracks.append(_create_reactivity_track(reactivity, scale, view, is_smoothed))
    if probabilities is not None:
        entropy = probabilities.compute_entropy()
        regions = [(item.start, item.stop) for item in find_regions(structure, entropy, reactivity)]
        tracks.append(_create_entropy_track(entropy, view, is_smoothed))
        tracks.append(_create_probability_track(probabilities.pairs, probabilities.values))
    elif own_probabilities is not None:
        tracks.append(_create_probability_track(structure.pairs, own_probabilities))
    tracks.append(_create_structure_track(structure, is_inverted=own_probabilities is not None))

    legend = [entry for track in tracks for entry in track.legend]
    if any(start < view.stop and stop > view.start for start, stop in regions):
        criteria = "Low entropy" if reactivity is None else "Low reactivity and entropy"
        legend.append(LegendEntry(_REGION_COLOR, criteria, "patch"))
    legend += sequence_axis.list_strand_entries(structure, view)
    unit = _PLOT_WIDTH / len(rows[0])
    lanes = [_assign_lanes(row, unit) for row in rows]
    track_height = sum(track.height + _TRACK_GAP for track in tracks) + _AXIS_HEIGHT + _ROW_GAP
    top = sum(track_height + _LANE_HEIGHT * len(row_lanes) for row_lanes in lanes)
    corners = complex(-_LEFT_MARGIN, _ROW_GAP), complex(_PLOT_WIDTH + _RIGHT_MARGIN, top)
    page = Page(sequence_axis.format_title(structure), *corners, 1, legend)
    for row, row_lanes in zip(rows, lanes, strict=True):
        top -= _LANE_HEIGHT * len(row_lanes)
        _add_highlight_labels(page, row, row_lanes, unit, top)
        for axes in _add_row(page, row, tracks, unit, top):
            for start, stop in regions:
                if start < row.stop and stop > row.start:
                    axes.axvspan(start - 0.5, stop - 0.5, color=_REGION_COLOR, linewidth=0, zorder=0.1)
            sequence_axis.shade_highlights(axes, row, opacity=0.22)
            sequence_axis.mark_strand_breaks(axes, structure, row)
        top -= track_height
    return page.figure


def _add_row(page: Page, row: View, tracks: list[_Track], unit: float, top: float) -> list[Axes]:
    """Add one panel per track below ``top``, with the position axis under the last."""
    panels = []
    for track in tracks:
        top -= track.height + _TRACK_GAP
        bounds = (0, top + _TRACK_GAP, unit * len(row), track.height)
        axes = page.axes.inset_axes(bounds, transform=page.axes.transData)
        axes.set(xlim=(row.start - 0.5, row.stop - 0.5), xticks=[], yticks=[])
        axes.spines[["top", "right", "bottom", "left"]].set(visible=False, linewidth=0.6)
        axes.tick_params(labelsize=_FONT_SIZE, length=2, width=0.6, pad=2)
        track.plot(axes, row)
        label_y = top + _TRACK_GAP + track.height / 2
        page.axes.text(-38, label_y, track.label, size=_FONT_SIZE, rotation=90, ha="center", va="center")
        panels.append(axes)
    panels[-1].spines["bottom"].set(visible=True, position=("outward", 2))
    sequence_axis.set_position_ticks(panels[-1].xaxis, row, unit)
    return panels


def _create_reactivity_track(
    reactivity: NDArray[np.float64], scale: ColorScale, view: View, is_smoothed: bool
) -> _Track:
    """Show windowed medians around the global median, or one bar per nucleotide colored by ``scale``."""
    if is_smoothed:
        medians, baseline = compute_windowed_median(reactivity), float(np.nanmedian(reactivity))
        return _Track("Median\nreactivity", 38, _create_area_plot(medians, baseline, "#b5482a", view))
    maximum = 1.3 * (scale.norm.vmax or 1)
    is_missing = np.isnan(reactivity)

    def plot_bars(axes: Axes, row: View) -> None:
        heights = np.where(is_missing, -0.08 * maximum, np.clip(reactivity, 0, maximum))[row.indices]
        colors, width = scale.map_values(reactivity[row.indices]), 0.85 * _PLOT_WIDTH / len(row)
        axes.vlines(np.arange(row.start, row.stop), 0, heights, colors=colors, linewidths=width)  # type: ignore[arg-type]
        _set_value_axis(axes, -0.08 * maximum, maximum)

    legend = scale.list_legend_entries()
    legend += [LegendEntry(NO_DATA, "No data", "patch")] * bool(is_missing[view.indices].any())
    return _Track("Reactivity", 48, plot_bars, tuple(legend))


def _create_entropy_track(entropy: NDArray[np.float64], view: View, is_smoothed: bool) -> _Track:
    values = compute_windowed_median(entropy) if is_smoothed else entropy
    label = "Median\nentropy\n(bits)" if is_smoothed else "Entropy\n(bits)"
    return _Track(label, 34, _create_area_plot(values, 0, "#6b5b95", view))


def _create_area_plot(
    values: NDArray[np.float64], baseline: float, color: str, view: View
) -> Callable[[Axes, View], None]:
    """Return a function that fills the area between ``baseline`` and ``values``, with fixed limits."""
    visible = np.append(values[view.indices], baseline)
    minimum, maximum = min(np.nanmin(visible), 0), np.nanmax(visible)

    def plot_area(axes: Axes, row: View) -> None:
        stride = max(1, len(row) // (4 * _PLOT_WIDTH))
        indices = np.arange(row.start, row.stop, stride)
        axes.fill_between(indices, baseline, values[indices], step="mid", color=color, linewidth=0)
        axes.axhline(baseline, color=TEXT, linewidth=0.4)
        _set_value_axis(axes, minimum, maximum if maximum > minimum else minimum + 1)

    return plot_area


def _set_value_axis(axes: Axes, minimum: float, maximum: float) -> None:
    axes.set_ylim(minimum, maximum)
    axes.spines["left"].set(visible=True, position=("outward", 2))
    axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter("{x:g}")


def _create_probability_track(pairs: Pairs, values: NDArray[np.float64]) -> _Track:
    bounds, entries = list(_PROBABILITY_CLASSES), tuple(_PROBABILITY_CLASSES.values())
    classes = np.searchsorted(bounds, values, side="right") - 1
    groups = [
        (_find_helix_bounds(pairs[classes == index]), entry.color) for index, entry in enumerate(entries)
    ]
    return _Track("Pair\nprobability", 58, partial(_plot_arcs, groups, False), entries[::-1])


def _create_structure_track(structure: Structure, is_inverted: bool) -> _Track:
    is_knotted = structure.pseudoknotted
    groups = [
        (_find_helix_bounds(structure.pairs[mask]), entry.color)
        for mask, entry in ((~is_knotted, _NESTED), (is_knotted, _KNOTTED))
    ]
    legend = (_NESTED, _KNOTTED) if is_knotted.any() else ()
    return _Track("Structure", 42 if is_inverted else 70, partial(_plot_arcs, groups, is_inverted), legend)


def _find_helix_bounds(pairs: Pairs) -> NDArray[np.float64]:
    """Return the outer and inner edges of each stem, shape (stem count, 2, 2)."""
    rows = np.array([(stem[0], stem[-1]) for stem in find_stem_rows(pairs)], dtype=np.intp).reshape(-1, 2)
    return pairs[rows] + np.array([[-0.5, 0.5], [0.5, -0.5]])


def _plot_arcs(
    groups: list[tuple[NDArray[np.float64], str]], is_inverted: bool, axes: Axes, row: View
) -> None:
    """Draw each helix as one band between two half ellipses, whose height saturates with their span."""
    height_scale = min(_FULL_HEIGHT_SPAN, len(row) / 2) / 2
    for helices, color in groups:
        helices = helices[(helices[:, 0, 0] < row.stop) & (helices[:, 0, 1] > row.start)]
        ends = sequence_axis.compress_external_positions(helices, row)
        spans = np.diff(helices)
        heights = -np.expm1(-spans / height_scale)
        x = ends.mean(axis=2, keepdims=True) + np.diff(ends) / 2 * _HALF_ELLIPSE[:, 0]
        edges = np.stack((x, heights * _HALF_ELLIPSE[:, 1]), axis=-1)
        outlines = np.concatenate((edges[:, 0], edges[:, 1, ::-1], edges[:, 0, :1]), axis=1)
        paths = [Path(outline, _ARC_CODES) for outline in outlines]
        collection = PathCollection(paths, color=color, linewidths=0.5 if color == KNOT else 0.15, zorder=2)
        axes.add_collection(collection, autolim=False)
    axes.set_ylim((1.02, 0) if is_inverted else (0, 1.02))


def _assign_lanes(row: View, unit: float) -> list[list[tuple[Highlight, str, float]]]:
    """Stack the highlights so that none overlap. Each lane lists highlights, labels and label centers."""
    lanes: list[list[tuple[Highlight, str, float]]] = []
    lane_ends: list[float] = []
    for highlight in sorted(row.highlights, key=lambda item: item.start):
        left, right = (highlight.start - row.start) * unit, (highlight.stop - row.start) * unit
        label = truncate_text(highlight.label, _FONT_SIZE, _PLOT_WIDTH / 2)
        half_width = measure_text(label, _FONT_SIZE) / 2 + 2
        center = min(max((left + right) / 2, half_width), _PLOT_WIDTH - half_width)
        start = min(left, center - half_width)
        index = next((index for index, end in enumerate(lane_ends) if end <= start + 1e-6), len(lanes))
        if index == len(lanes):
            lanes.append([])
            lane_ends.append(0)
        lanes[index].append((highlight, label, center))
        lane_ends[index] = max(right, center + half_width)
    return lanes


def _add_highlight_labels(
    page: Page, row: View, lanes: list[list[tuple[Highlight, str, float]]], unit: float, bottom: float
) -> None:
    for index, lane in enumerate(lanes):
        y = bottom + index * _LANE_HEIGHT
        for highlight, label, center in lane:
            left, right = (highlight.start - row.start) * unit, (highlight.stop - row.start) * unit
            page.axes.fill_between([left, right], y, y + 2.5, color=highlight.color, linewidth=0.5)
            page.add_text([label], np.array([complex(center, y + 6.8)]), _FONT_SIZE)

"""The frame that all drawings share: a title, a drawing area at a fixed scale, and a key below it."""

import math
from collections.abc import Iterable, Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.typing import ColorType

from knotfold_tool.draw.colors import GRAY, TEXT, Colors, ColorScale, LegendEntry, select_text_colors
from knotfold_tool.draw.geometry import Points, split_coordinates
from knotfold_tool.draw.text import TextCollection, measure_text, truncate_text
from knotfold_tool.draw.view import View

_POINTS_PER_INCH = 72
_MIN_WIDTH = 330
_KEY_FONT_SIZE = 8
_LEGEND_SYMBOL_WIDTH = 36
_LEGEND_ROW_HEIGHT = 13
_COLOR_BAR_HEIGHT = 42


class Page:
    """A figure with one drawing area. The title and the key grow with a large page.

    Args:
        title: Plain text, truncated to the page width.
        lower_left: The minimum x and y of the drawing area, as x + iy.
        upper_right: The maximum x and y.
        unit: The number of points per unit of x and y.
        legend: The entries of the key.
        scale: The scale of the color bar, if any.
        padding: Extra points around the drawing area, for axis labels.
    """

    def __init__(
        self,
        title: str,
        lower_left: complex,
        upper_right: complex,
        unit: float,
        legend: Sequence[LegendEntry] = (),
        scale: ColorScale | None = None,
        padding: float = 0,
    ) -> None:
        size = (upper_right - lower_left) * unit
        self.unit = unit
        self._zoom = zoom = max(1.0, min(size.real / 750, size.imag / 200))
        margin = (8 + padding) * zoom
        self._width = max(size.real + 2 * margin, _MIN_WIDTH)
        text_width = self._width / zoom - 16
        labels = [
            truncate_text(entry.label, _KEY_FONT_SIZE, text_width - _LEGEND_SYMBOL_WIDTH) for entry in legend
        ]
        column_count = _count_legend_columns(labels, text_width)
        bar_height = _COLOR_BAR_HEIGHT * zoom if scale else 0
        legend_height = zoom * (_LEGEND_ROW_HEIGHT * math.ceil(len(legend) / column_count) + 6 * bool(legend))
        self._height = bar_height + legend_height + size.imag + 2 * margin + 22 * zoom
        self.figure = Figure(
            figsize=(self._width / _POINTS_PER_INCH, self._height / _POINTS_PER_INCH), facecolor="white"
        )
        self.axes = self._add_centered_axes(size.real, bar_height + legend_height + margin, size.imag)
        self.axes.set(xlim=(lower_left.real, upper_right.real), ylim=(lower_left.imag, upper_right.imag))
        self.axes.set_axis_off()
        title = truncate_text(title, 11, text_width)
        title_y = 1 - 18 * zoom / self._height
        self.figure.text(0.5, title_y, title, size=11 * zoom, ha="center", parse_math=False, usetex=False)
        if legend:
            self._add_legend(legend, labels, column_count, bar_height)
        if scale:
            self._add_color_bar(scale)

    def add_lines(
        self, lines: Iterable[Points], colors: ColorType | Colors, width: float, zorder: float = 2
    ) -> None:
        """Add polylines, ``width`` points wide."""
        collection = LineCollection(
            [split_coordinates(line) for line in lines],
            colors=colors,
            linewidths=width,
            zorder=zorder,
            capstyle="round",
            joinstyle="round",
        )
        self.axes.add_collection(collection, autolim=False)

    def add_circles(self, centers: Points, diameter: float, **style: object) -> None:
        """Add circles whose ``diameter`` is in drawing units. ``style`` is passed to the collection."""
        offsets = split_coordinates(centers)
        collection = EllipseCollection(
            diameter, diameter, 0, units="xy", offsets=offsets, offset_transform=self.axes.transData, **style
        )
        if len(centers):
            self.axes.add_collection(collection, autolim=False)

    def add_nucleotides(
        self, sequence: str, centers: Points, fills: Colors, edge_colors: Colors | None = None
    ) -> None:
        """Add a lettered circle for each nucleotide. ``edge_colors`` gives them thick, colored outlines."""
        edge_width = (0.05 if edge_colors is None else 0.1) * self.unit
        edges = GRAY if edge_colors is None else edge_colors
        self.add_circles(centers, 0.9, facecolors=fills, edgecolors=edges, linewidths=edge_width, zorder=4)
        self.add_text(sequence, centers, 0.64 * self.unit, select_text_colors(fills))

    def add_text(
        self, strings: Sequence[str], centers: Points, size: float, colors: ColorType | Colors = TEXT
    ) -> None:
        """Add centered strings at a font ``size`` in points."""
        self.axes.add_artist(TextCollection(strings, centers, size, colors))

    def _add_centered_axes(self, width: float, bottom: float, height: float) -> Axes:
        relative_width = width / self._width
        return self.figure.add_axes(
            ((1 - relative_width) / 2, bottom / self._height, relative_width, height / self._height)
        )

    def _add_legend(
        self, entries: Sequence[LegendEntry], labels: list[str], column_count: int, bottom: float
    ) -> None:
        legend = self.figure.legend(
            [_create_legend_symbol(entry, self._zoom) for entry in entries],
            [""] * len(entries),
            loc="lower center",
            bbox_to_anchor=(0.5, bottom / self._height),
            ncols=column_count,
            fontsize=_KEY_FONT_SIZE * self._zoom,
            frameon=False,
            borderaxespad=0.3,
            handlelength=1.6,
            columnspacing=1.6,
        )
        # Labels are set afterwards, because matplotlib interprets a leading underscore and dollar signs.
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set(text=label, parse_math=False, usetex=False)

    def _add_color_bar(self, scale: ColorScale) -> None:
        zoom = self._zoom
        axes = self._add_centered_axes(150 * zoom, 29 * zoom, 6 * zoom)
        bar = self.figure.colorbar(
            ScalarMappable(scale.norm, scale.colormap),
            axes,
            orientation="horizontal",
            ticks=scale.ticks,
            format="%g",
        )
        bar.set_label(scale.label, size=_KEY_FONT_SIZE * zoom, labelpad=2 * zoom)
        axes.spines["outline"].set_linewidth(0.5 * zoom)
        axes.minorticks_off()
        axes.tick_params(labelsize=7 * zoom, length=2 * zoom, width=0.5 * zoom, pad=1.5 * zoom)


def list_highlight_entries(view: View) -> list[LegendEntry]:
    """Return one legend entry per distinct label of the highlighted ranges."""
    return list(dict.fromkeys(LegendEntry(item.color, item.label, "patch") for item in view.highlights))


def _count_legend_columns(labels: list[str], max_width: float) -> int:
    """Return the fewest columns that give the fewest rows within ``max_width`` points."""
    widths = [measure_text(label, _KEY_FONT_SIZE) + _LEGEND_SYMBOL_WIDTH for label in labels]
    widths.sort(reverse=True)
    for row_count in range(1, len(labels)):
        column_count = math.ceil(len(labels) / row_count)
        if sum(widths[:column_count]) <= max_width:
            return column_count
    return 1


def _create_legend_symbol(entry: LegendEntry, zoom: float) -> Artist:
    if entry.symbol == "patch":
        return Patch(facecolor=entry.color, linewidth=0)
    if entry.symbol == "ring":
        style = {"markersize": 7 * zoom, "markeredgewidth": 1.4 * zoom, "markerfacecolor": "white"}
        return Line2D([], [], color=entry.color, linestyle="", marker="o", **style)  # type: ignore[arg-type]
    if entry.symbol == "dot":
        return Line2D([], [], color=entry.color, linestyle="", marker=".", markersize=3 * zoom)
    if entry.symbol == "dashes":
        return Line2D([], [], color=entry.color, linewidth=0.8 * zoom, linestyle=(0, (4, 2)))
    return Line2D([], [], color=entry.color, linewidth=2 * zoom)

"""Arc diagrams: the sequence on a line, with each pair as an arc."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from knotfold_tool.analysis.metrics import accuracy, match_pairs
from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.pairs import Pairs
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.sequence import describe_sequence_difference
from knotfold_tool.core.structure import Structure
from knotfold_tool.draw import sequence_axis
from knotfold_tool.draw.coloring import Coloring, compute_coloring
from knotfold_tool.draw.colors import EXTRA, GRAY, INTERMOLECULAR, KNOT, NESTED, Colors, LegendEntry
from knotfold_tool.draw.geometry import Points
from knotfold_tool.draw.page import Page, list_highlight_entries
from knotfold_tool.draw.view import HighlightRange, Region, View, resolve_view

_ASPECT_RATIO = 0.55
"""The height of an arc divided by half its span."""
_MIN_LETTERED_UNIT = 6
_ARC_ANGLES = np.linspace(0, np.pi, 65)
_PAIR_TYPES = (
    LegendEntry(NESTED, "Nested pair"),
    LegendEntry(INTERMOLECULAR, "Intermolecular pair"),
    LegendEntry(KNOT, "Pseudoknotted pair"),
)
_COMPARISON_LEGEND = [
    LegendEntry(NESTED, "In both"),
    LegendEntry(KNOT, "In both, pseudoknotted"),
    LegendEntry(EXTRA, "Predicted only"),
    LegendEntry(GRAY, "Reference only"),
]


@dataclass(frozen=True)
class _ArcSet:
    """The pairs on one side of the sequence."""

    label: str
    pairs: Pairs
    colors: Colors

    def select_visible(self, view: View) -> "_ArcSet":
        is_visible = view.mask_visible_ends(self.pairs).any(axis=1)
        return replace(self, pairs=self.pairs[is_visible], colors=self.colors[is_visible])

    def compute_arcs(self, view: View) -> Points:
        """Return half ellipses above the x axis, shape (pair count, vertex count)."""
        ends = sequence_axis.compress_external_positions(self.pairs.astype(np.float64), view)
        centers, radii = ends.mean(axis=1, keepdims=True), np.diff(ends) / 2
        return centers + radii * (np.cos(_ARC_ANGLES) + 1j * _ASPECT_RATIO * np.sin(_ARC_ANGLES))


def draw_arcs(
    structure: Structure,
    reference: Structure | None = None,
    *,
    color_by: str = "auto",
    probabilities: PairProbabilities | None = None,
    reactivity_scale: str = "auto",
    region: Region | None = None,
    offset: int = 0,
    highlights: Iterable[HighlightRange] = (),
) -> Figure:
    """Draw the pairs of ``structure`` as arcs above the sequence, and those of ``reference`` below it.

    Without a reference, the pseudoknotted pairs are below. The other arguments are those of ``draw_layout``.
    """
    if reference is not None:
        structure, reference = structure.remove_gaps(), reference.remove_gaps()
    view = resolve_view(structure.name, len(structure.sequence), region, offset, highlights)
    coloring = compute_coloring(structure, color_by, probabilities, reactivity_scale)
    title = sequence_axis.format_title(structure)
    if reference is None:
        upper, lower, legend = _split_by_nesting(structure, coloring)
    else:
        upper, lower, legend = _compare_structures(structure, reference)
        title = f"F1 {accuracy(structure, reference).f1:.2f} · {title}"
    upper, lower = upper.select_visible(view), lower.select_visible(view)
    legend += [*sequence_axis.list_strand_entries(structure, view), *coloring.legend]
    legend += list_highlight_entries(view)

    unit = min(13.0, 1000 / len(view))
    point = 1 / unit
    half_band = max(0.5, 3 * point)
    upper_arcs = upper.compute_arcs(view) + 1j * half_band
    lower_arcs = lower.compute_arcs(view).conj() - 1j * (half_band + 13 * point)
    top = upper_arcs.imag.max(initial=max(half_band, 56 * point * bool(upper.label)))
    bottom = lower_arcs.imag.min(initial=-max(half_band + 13 * point, 80 * point * bool(lower.label)))
    corners = complex(view.start - 0.5, bottom - 2 * point), complex(view.stop - 0.5, top + 2 * point)
    page = Page(title, *corners, unit, legend, coloring.scale, padding=18)
    for arcs, arc_set, sign in ((upper_arcs, upper, 1), (lower_arcs, lower, -1)):
        page.add_lines(arcs, arc_set.colors, float(np.clip(0.45 * unit, 0.5, 1.8)))
        x, alignment = view.start - 0.5 - 14 * point, "bottom" if sign > 0 else "top"
        page.axes.text(x, sign * 10 * point, arc_set.label, size=8.5, rotation=90, ha="center", va=alignment)
    _add_sequence(page, structure.sequence, coloring, view, half_band)
    sequence_axis.shade_highlights(page.axes, view)
    sequence_axis.mark_strand_breaks(page.axes, structure, view)
    return page.figure


def _split_by_nesting(structure: Structure, coloring: Coloring) -> tuple[_ArcSet, _ArcSet, list[LegendEntry]]:
    pairs, is_knotted = structure.pairs, structure.pseudoknotted
    pair_colors, legend = coloring.pair_colors, []
    if pair_colors is None:
        types = np.select([is_knotted, structure.molecule.mask_intermolecular_pairs(pairs)], [2, 1])
        pair_colors = to_rgba_array([entry.color for entry in _PAIR_TYPES])[types]
        legend = [_PAIR_TYPES[index] for index in np.unique(types)] if types.any() else []
    labels = ("Nested", "Pseudoknotted") if is_knotted.any() else ("", "")
    upper = _ArcSet(labels[0], pairs[~is_knotted], pair_colors[~is_knotted])
    return upper, _ArcSet(labels[1], pairs[is_knotted], pair_colors[is_knotted]), legend


def _compare_structures(
    structure: Structure, reference: Structure
) -> tuple[_ArcSet, _ArcSet, list[LegendEntry]]:
    if difference := describe_sequence_difference(structure.sequence, reference.sequence):
        raise InputError(f"{quote_text(structure.name)} has {difference}")

    def build_arc_set(label: str, own: Structure, other: Structure, unshared_color: str) -> _ArcSet:
        types = match_pairs(own.pairs, other.pairs) * (1 + own.pseudoknotted)
        return _ArcSet(label, own.pairs, to_rgba_array([unshared_color, NESTED, KNOT])[types])

    upper = build_arc_set("Predicted", structure, reference, EXTRA)
    return upper, build_arc_set("Reference", reference, structure, GRAY), list(_COMPARISON_LEGEND)


def _add_sequence(page: Page, sequence: str, coloring: Coloring, view: View, half_band: float) -> None:
    """Add the nucleotides, or a colored band if letters would be illegible, with numbers below."""
    point, fills = 1 / page.unit, coloring.fills[view.indices]
    if page.unit >= _MIN_LETTERED_UNIT:
        page.add_nucleotides(sequence[view.indices], np.arange(view.start, view.stop) + 0j, fills)
    else:
        extent = (view.start - 0.5, view.stop - 0.5, -half_band, half_band)
        page.axes.imshow(fills[None], extent=extent, aspect="auto", interpolation="nearest", zorder=1)
        page.axes.hlines(extent[2:], *extent[:2], colors=GRAY, linewidths=0.4)
    indices = view.find_tick_indices(page.unit)
    ticks = np.array(indices) - 1j * half_band
    page.add_lines(np.column_stack((ticks, ticks - 2.5j * point)), GRAY, 0.6)
    page.add_text([view.format_position(index) for index in indices], ticks - 7.5j * point, 7.5)

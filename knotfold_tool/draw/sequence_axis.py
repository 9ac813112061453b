"""Helpers for the drawings that put the sequence on a straight axis, with nucleotide ``i`` at ``x = i``."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from numpy.typing import NDArray

from knotfold_tool.core.structure import Structure
from knotfold_tool.draw.colors import TEXT, LegendEntry
from knotfold_tool.draw.view import View


def format_title(structure: Structure) -> str:
    """Return the name of ``structure``, marked if it is circular, which a straight axis cannot show."""
    return f"{structure.name} (circular)" if structure.circular else structure.name


def set_position_ticks(axis: Axis, view: View, unit: float) -> None:
    """Number ``axis``, which has ``unit`` points per nucleotide."""
    indices = view.find_tick_indices(unit)
    axis.set_ticks(list(indices), [view.format_position(index) for index in indices])


def shade_highlights(axes: Axes, view: View, *, opacity: float = 0.4, on_both_axes: bool = False) -> None:
    """Shade the highlighted ranges of ``view`` behind the other artists."""
    for highlight in view.highlights:
        for add_span in (axes.axvspan, axes.axhspan)[: 1 + on_both_axes]:
            bounds = highlight.start - 0.5, highlight.stop - 0.5
            add_span(*bounds, color=highlight.color, alpha=opacity, linewidth=0.5, zorder=0.2)


def mark_strand_breaks(axes: Axes, structure: Structure, view: View, *, on_both_axes: bool = False) -> None:
    """Draw a dashed line between consecutive strands."""
    for start in _find_strand_breaks(structure, view):
        for add_line in (axes.axvline, axes.axhline)[: 1 + on_both_axes]:
            add_line(start - 0.5, color=TEXT, linewidth=0.8, linestyle=(0, (4, 2)), zorder=4.5)


def list_strand_entries(structure: Structure, view: View) -> list[LegendEntry]:
    """Return the legend entry for ``mark_strand_breaks``, if it draws anything."""
    return [LegendEntry(TEXT, "Strand break", "dashes")] if _find_strand_breaks(structure, view) else []


def compress_external_positions(positions: NDArray[np.floating], view: View) -> NDArray[np.float64]:
    """Move the ``positions`` outside ``view`` to within one view length of it, keeping their order.

    An arc to a distant partner then leaves the view above the arcs that it encloses.
    """
    clipped = np.clip(positions, view.start - 0.5, view.stop - 0.5)
    excess = positions - clipped
    return clipped + excess * len(view) / (np.abs(excess) + len(view))


def _find_strand_breaks(structure: Structure, view: View) -> list[int]:
    return [start for start in structure.strand_starts if view.start < start < view.stop]

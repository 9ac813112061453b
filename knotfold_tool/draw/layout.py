"""The 2D layout: stems and H-type pseudoknots as ladders, loops as circles, and other pairs as curves."""

from collections.abc import Iterable

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from knotfold_tool.analysis.simplify import mask_canonical_pairs, simplify
from knotfold_tool.core.pairs import Pairs, encode_pair_keys
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.structure import Structure
from knotfold_tool.draw import colors
from knotfold_tool.draw.coloring import compute_coloring
from knotfold_tool.draw.colors import Colors, LegendEntry
from knotfold_tool.draw.coordinates import Coordinates, compute_coordinates
from knotfold_tool.draw.curves import route_curves
from knotfold_tool.draw.geometry import Points, subdivide_path
from knotfold_tool.draw.labels import FONT_SIZE, Label, position_labels
from knotfold_tool.draw.page import Page, list_highlight_entries
from knotfold_tool.draw.view import HighlightRange, Region, View, resolve_view

_MAX_PAGE_SIZE = 13_000
"""In points. PDF readers are limited to 200 inches."""
_PAIR_TYPES = (
    LegendEntry(colors.NESTED, "Base pair"),
    LegendEntry(colors.GRAY, "Non-canonical pair"),
    LegendEntry(colors.INTERMOLECULAR, "Intermolecular pair"),
    LegendEntry(colors.KNOT, "Pseudoknotted pair"),
)
_TRIPLE = LegendEntry(colors.EXTRA, "Third base of a triple")
_EXTERNAL_PARTNER = LegendEntry(colors.NESTED, "Paired outside the region", "ring")


def draw_layout(
    structure: Structure,
    *,
    color_by: str = "auto",
    probabilities: PairProbabilities | None = None,
    reactivity_scale: str = "auto",
    region: Region | None = None,
    offset: int = 0,
    highlights: Iterable[HighlightRange] = (),
) -> Figure:
    """Draw a structure in two dimensions.

    Args:
        structure: A structure, a prediction or a consensus, with any number of strands, or circular.
        color_by: ``"support"``, ``"probability"``, ``"reactivity"``, ``"base"``, ``"none"``, or ``"auto"``
            for the first of those that has data.
        probabilities: All pair probabilities. With them, unpaired nucleotides are colored too.
        reactivity_scale: ``"shape"`` for the fixed SHAPE classes, ``"relative"`` for a scale that ends at the
            95th percentile, or ``"auto"`` for ``"shape"`` if the profile is normalized.
        region: The first and last position to draw, inclusive, in the drawing's numbering.
        offset: Added to each one-based position, so that the first nucleotide is numbered ``offset + 1``.
        highlights: Ranges ``(first, last)`` or ``(first, last, label)``, numbered like ``region``.

    Raises:
        InputError: The data for ``color_by`` are missing, or a range does not overlap the sequence.
    """
    view = resolve_view(structure.name, len(structure.sequence), region, offset, highlights)
    coloring = compute_coloring(structure, color_by, probabilities, reactivity_scale)
    visible, triples = _split_triples(_crop_structure(structure, view))
    coordinates = compute_coordinates(visible)
    points, is_helical = coordinates.points, coordinates.is_helical
    knot_curves = route_curves(points, visible.pairs[~is_helical])
    triple_curves = route_curves(points, triples)
    curves = np.concatenate((knot_curves, triple_curves)).ravel()
    strands = coordinates.trace_backbone(0, len(view), visible.strand_starts)
    if visible.circular:
        strands = [np.append(coordinates.backbone, coordinates.backbone[0])]
    obstacles = np.concatenate([subdivide_path(strand, 0.6) for strand in strands])
    labels = position_labels(_list_labels(structure, visible, view, coordinates), obstacles, curves)

    pair_types = _classify_pairs(visible)
    visible_ends = view.mask_visible_ends(structure.pairs)
    externally_paired = structure.pairs[visible_ends & ~visible_ends[:, ::-1]] - view.start
    strand_colors, strand_legend = _color_strands(structure, view)
    legend = [_PAIR_TYPES[index] for index in np.unique(pair_types)] + [_TRIPLE] * bool(len(triples))
    legend = [] if legend == [_PAIR_TYPES[0]] else legend
    legend += [_EXTERNAL_PARTNER] * bool(len(externally_paired))
    legend += [*strand_legend, *coloring.legend, *list_highlight_entries(view)]

    label_edges = [center + sign * label.half_size for label, center in labels for sign in (-1, 1)]
    lower_left, upper_right, unit = _fit_page(np.concatenate((obstacles, curves, label_edges)))
    page = Page(structure.name, lower_left, upper_right, unit, legend, coloring.scale)
    _add_highlights(page, view, coordinates, visible.strand_starts)
    if strand_colors is None:
        page.add_lines(strands, colors.TEXT, 0.06 * unit)
    else:
        page.add_lines(strands, strand_colors[[0, *visible.strand_starts]], 0.12 * unit)
    pair_colors = to_rgba_array([entry.color for entry in _PAIR_TYPES])[pair_types]
    page.add_lines(points[visible.pairs[is_helical]], pair_colors[is_helical], 0.17 * unit, 3)
    page.add_lines(knot_curves, colors.KNOT, 0.09 * unit, 1)
    page.add_lines(triple_curves, _TRIPLE.color, 0.09 * unit, 1)
    rings = {colors.KNOT: visible.pairs[~is_helical].ravel(), _EXTERNAL_PARTNER.color: externally_paired}
    for color, indices in rings.items():
        page.add_circles(points[indices], 1.22, facecolors=color, linewidths=0, zorder=3)
    page.add_nucleotides(visible.sequence, points, coloring.fills[view.indices], strand_colors)
    _add_labels(page, labels)
    return page.figure


def _crop_structure(structure: Structure, view: View) -> Structure:
    """Return the nucleotides in ``view``, with the pairs that lie entirely inside it."""
    if len(view) == len(structure.sequence):
        return structure
    inside = view.mask_visible_ends(structure.pairs).all(axis=1)
    starts = [start - view.start for start in structure.strand_starts if view.start < start < view.stop]
    return Structure(
        structure.name,
        structure.sequence[view.indices],
        structure.pairs[inside] - view.start,
        probabilities=None if structure.probabilities is None else structure.probabilities[inside],
        strand_starts=tuple(starts),
    )


def _split_triples(structure: Structure) -> tuple[Structure, Pairs]:
    """Return ``structure`` with one partner per nucleotide, and the pairs that were removed."""
    single = simplify(structure, remove_triples=True)
    keys = [encode_pair_keys(record.pairs, len(structure.sequence)) for record in (structure, single)]
    return single, structure.pairs[~np.isin(keys[0], keys[1])]


def _classify_pairs(structure: Structure) -> np.ndarray:
    """Return the index in ``_PAIR_TYPES`` of each pair."""
    is_intermolecular = structure.molecule.mask_intermolecular_pairs(structure.pairs)
    return np.select(
        [structure.pseudoknotted, ~mask_canonical_pairs(structure), is_intermolecular], [3, 1, 2]
    )


def _color_strands(structure: Structure, view: View) -> tuple[Colors | None, list[LegendEntry]]:
    """Return the strand color of each nucleotide in ``view``, or None for one strand, and the legend."""
    if not structure.strand_starts:
        return None, []
    strand_indices = structure.molecule.strand_indices[view.indices]
    palette = colors.STRAND_COLORS
    legend = [
        LegendEntry(palette[index % len(palette)], f"Strand {index + 1}", "ring")
        for index in np.unique(strand_indices).tolist()[: len(palette)]
    ]
    return to_rgba_array(palette)[strand_indices % len(palette)], legend


def _list_labels(
    structure: Structure, visible: Structure, view: View, coordinates: Coordinates
) -> list[Label]:
    """Return labels for the ends of each strand, then for every 10th or 20th nucleotide."""
    points, length = coordinates.points, len(view)
    directions = _compute_outward_directions(coordinates, visible.pairs[coordinates.is_helical])
    texts: dict[int, str] = {}
    if visible.circular:
        texts[0] = view.format_position(0)
    else:
        for index in (*visible.strand_starts, length):
            texts[index - 1] = "3′"
        for index in (0, *visible.strand_starts):
            texts[index] = "5′"
        if view.stop < len(structure.sequence) or structure.circular:
            texts[length - 1] = f"{view.format_position(view.stop - 1)} (3′)"
        if view.start or view.offset or structure.circular:
            texts[0] = f"{view.format_position(view.start)} (5′)"
    required = set(texts)
    for index in view.find_numbered_indices(10 if length <= 600 else 20):
        texts.setdefault(index - view.start, view.format_position(index))
    return [Label(text, points[index], directions[index], index in required) for index, text in texts.items()]


def _compute_outward_directions(coordinates: Coordinates, helical_pairs: Pairs) -> Points:
    """Return for each nucleotide the unit vector that points away from its stem or loop."""
    points = coordinates.points
    steps = np.exp(1j * np.angle(np.diff(coordinates.backbone)))
    directions = 1j * (np.append(steps, 0) + np.insert(steps, 0, 0))[coordinates.vertex_indices]
    for own, partner in (helical_pairs.T, helical_pairs.T[::-1]):
        directions[own] = points[own] - points[partner]
    return np.exp(1j * np.angle(directions))


def _fit_page(points: Points) -> tuple[complex, complex, float]:
    """Return the corners of a drawing area around ``points``, and its points per unit."""
    lower_left = complex(points.real.min() - 1, points.imag.min() - 1)
    upper_right = complex(points.real.max() + 1, points.imag.max() + 1)
    extent = max((upper_right - lower_left).real, (upper_right - lower_left).imag)
    return lower_left, upper_right, min(float(np.clip(620 / extent, 7.5, 16)), _MAX_PAGE_SIZE / extent)


def _add_highlights(page: Page, view: View, coordinates: Coordinates, strand_starts: tuple[int, ...]) -> None:
    """Add a wide band behind the backbone of each highlighted range."""
    points = coordinates.points
    for highlight in view.highlights:
        start, stop = highlight.start - view.start, highlight.stop - view.start
        page.add_circles(points[start:stop], 1.55, facecolors=highlight.color, linewidths=0, zorder=0.5)
        lines = coordinates.trace_backbone(start, stop, strand_starts)
        page.add_lines(lines, highlight.color, 1.55 * page.unit, 0.5)


def _add_labels(page: Page, labels: list[tuple[Label, complex]]) -> None:
    anchors = np.array([label.anchor for label, _ in labels])
    centers = np.array([center for _, center in labels])
    half_widths = np.array([label.half_size.real for label, _ in labels])
    nearest = (
        np.clip(anchors.real, centers.real - half_widths, centers.real + half_widths) + 1j * centers.imag
    )
    leaders = np.column_stack((anchors, anchors + 0.8 * np.exp(1j * np.angle(nearest - anchors))))
    page.add_lines(leaders, colors.GRAY, 0.06 * page.unit)
    page.add_text([label.text for label, _ in labels], centers, FONT_SIZE * page.unit)

"""The color of each nucleotide and pair of a structure, for each value of ``color_by``."""

from dataclasses import dataclass

import numpy as np
from matplotlib.colors import to_rgba_array
from numpy.typing import NDArray

from knotfold_tool.core.alignment import SUPPORT_CLASSES, ConsensusStructure
from knotfold_tool.core.alphabet import encode
from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.structure import Structure
from knotfold_tool.draw.colors import (
    NO_DATA,
    Colors,
    ColorScale,
    LegendEntry,
    create_probability_scale,
    create_reactivity_scale,
)

COVARYING, COMPATIBLE, CONSERVED = "#1aa260", "#4da6e8", "#b5ada0"

_BASE_COLORS = ("#b7e0b0", "#b3d4f0", "#fbe39a", "#f6bfae", "#ffffff")
_SUPPORT_LEGEND = (
    LegendEntry(COVARYING, "Covarying", "patch"),
    LegendEntry(COMPATIBLE, "Compatible substitution", "patch"),
    LegendEntry(CONSERVED, "Conserved", "patch"),
)
_MIN_SUPPORT_SATURATION = 0.2


@dataclass(frozen=True)
class Coloring:
    """The colors of one structure.

    Attributes:
        fills: The color of each nucleotide.
        scale: The scale that the colors come from, if they are numeric.
        legend: The meaning of any categorical colors.
        pair_colors: The color of each pair, if the coloring is a property of pairs.
    """

    fills: Colors
    scale: ColorScale | None = None
    legend: tuple[LegendEntry, ...] = ()
    pair_colors: Colors | None = None


def compute_coloring(
    structure: Structure,
    color_by: str,
    probabilities: PairProbabilities | None = None,
    reactivity_scale: str = "auto",
) -> Coloring:
    """Color by ``support``, ``probability``, ``reactivity``, ``base`` or ``none``.

    ``auto`` is the first of those that has data, and ``confidence`` is a synonym of ``probability``.
    """
    pair_values = get_pair_probabilities(structure, probabilities)
    if color_by == "auto":
        has_data = {
            "support": isinstance(structure, ConsensusStructure),
            "probability": pair_values is not None,
            "reactivity": structure.reactivity is not None,
        }
        color_by = next((choice for choice, available in has_data.items() if available), "base")
    name = quote_text(structure.name)
    match color_by:
        case "support":
            if not isinstance(structure, ConsensusStructure):
                raise InputError(f"{name} is not the consensus of an alignment, so it has no support")
            return _color_by_support(structure)
        case "probability" | "confidence":
            if pair_values is None:
                raise InputError(
                    f"{name} has no pair probabilities to colour by;"
                    " draw the json or pairs output of predict, or pass `probabilities`"
                )
            return _color_by_probability(structure, pair_values, probabilities)
        case "reactivity":
            if structure.reactivity is None:
                raise InputError(f"{name} has no reactivities to colour by; pass `reactivity`")
            scale = create_reactivity_scale(structure.reactivity, reactivity_scale)
            has_missing = bool(np.isnan(structure.reactivity).any())
            legend = (LegendEntry(NO_DATA, "No data", "patch"),) if has_missing else ()
            return Coloring(scale.map_values(structure.reactivity), scale, legend)
        case "base":
            return Coloring(to_rgba_array(_BASE_COLORS)[encode(structure.sequence)])
        case "none":
            return Coloring(np.ones((len(structure.sequence), 4)))
    raise InputError(
        f"`color_by` must be auto, probability, reactivity, support, base or none, not {color_by!r}"
    )


def get_pair_probabilities(
    structure: Structure, probabilities: PairProbabilities | None
) -> NDArray[np.float64] | None:
    """Return the probability of each pair, from ``probabilities`` if given, or else from ``structure``."""
    if probabilities is None:
        return structure.probabilities
    if probabilities.length != len(structure.sequence):
        raise InputError(
            f"`probabilities` is for {probabilities.length} nucleotides,"
            f" but {quote_text(structure.name)} has {len(structure.sequence)}"
        )
    return probabilities.get_values(structure.pairs)


def _color_by_probability(
    structure: Structure, pair_values: NDArray[np.float64], probabilities: PairProbabilities | None
) -> Coloring:
    """Color each nucleotide by the probability of its pair, or of being unpaired if that is known."""
    if probabilities is None:
        scale, values = create_probability_scale(), np.full(len(structure.sequence), np.nan)
    else:
        scale = create_probability_scale("Pair probability (loops: unpaired probability)")
        values = 1.0 - probabilities.compute_paired_probabilities()
    values[structure.pairs.ravel()] = pair_values.repeat(2)
    return Coloring(scale.map_values(values), scale, (), scale.map_values(pair_values))


def _color_by_support(consensus: ConsensusStructure) -> Coloring:
    """Color each pair by its best class of evidence, paler with the fraction of inconsistent rows."""
    counts = dict(zip(SUPPORT_CLASSES, consensus.support.T, strict=True))
    classes = np.where(counts["covarying"] > 0, 0, np.where(counts["compatible"] > 0, 1, 2))
    inconsistent = counts["inconsistent"] / np.maximum(consensus.support.sum(axis=1) - counts["missing"], 1)
    saturation = np.maximum(1 - 2 * inconsistent, _MIN_SUPPORT_SATURATION)[:, None]
    pair_colors = 1 - saturation * (1 - to_rgba_array([entry.color for entry in _SUPPORT_LEGEND])[classes])
    fills = np.ones((len(consensus.sequence), 4))
    fills[consensus.pairs.ravel()] = pair_colors.repeat(2, axis=0)
    legend: tuple[LegendEntry, ...] = _SUPPORT_LEGEND
    if inconsistent.any():
        legend += (LegendEntry("#c6e8d7", "Paler: more sequences cannot pair", "patch"),)
    return Coloring(fills, None, legend, pair_colors)

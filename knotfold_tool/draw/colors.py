"""Color scales and legends. The categorical colors are distinguishable with color vision deficiency."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import BoundaryNorm, Colormap, ListedColormap, Normalize, to_hex, to_rgba_array
from numpy.typing import NDArray

from knotfold_tool.core.errors import InputError

Colors = NDArray[np.float64]
"""RGBA colors, shape (n, 4)."""

TEXT = "#222222"
GRAY = "#9a9a9a"
NESTED = "#33608c"
KNOT = "#d0217d"
EXTRA = "#e69f00"
INTERMOLECULAR = "#009e73"
NO_DATA = "#d4d4d4"
STRAND_COLORS = ("#0072b2", "#d55e00", "#6a3d9a", "#555555", "#a6761d", "#17a2b8")

SHAPE_THRESHOLDS = (0.4, 0.85)
SHAPE_COLORS = ("#2b2b2b", "#f5a31a", "#d7191c")
"""Low, medium and high normalized SHAPE reactivity."""

_NORMALIZED_PERCENTILE_RANGE = (0.4, 10.0)
"""The range of the 95th percentile in a normalized profile. Mutation rates are below it, and counts above."""


@dataclass(frozen=True)
class LegendEntry:
    """One color in the key below a drawing."""

    color: str
    label: str
    symbol: Literal["line", "dashes", "patch", "ring", "dot"] = "line"


@dataclass(frozen=True)
class ColorScale:
    """A mapping from values to colors, with the label of its color bar."""

    label: str
    colormap: Colormap
    norm: Normalize
    missing_color: str = "#ffffff"
    ticks: tuple[float, ...] | None = None

    def map_values(self, values: NDArray[np.float64]) -> Colors:
        """Return the color of each value. NaN gets ``missing_color``."""
        colors = self.colormap(self.norm(np.nan_to_num(values)))
        return np.where(np.isnan(values)[..., None], to_rgba_array(self.missing_color), colors)

    def list_legend_entries(self) -> list[LegendEntry]:
        """Return the scale as legend entries, for a drawing whose color bar shows something else."""
        if self.ticks:
            values, prefixes = self.ticks, ["<", *("≥" for _ in self.ticks[1:])]
            limits = (self.ticks[1], *self.ticks[1:])
        else:
            limits = values = tuple(np.linspace(0, self.norm.vmax or 1, 3))
            prefixes = ["≤", "=", "≥"]
        return [
            LegendEntry(to_hex(color), f"{self.label} {prefix} {limit:.3g}", "patch")
            for color, prefix, limit in zip(self.map_values(np.array(values)), prefixes, limits, strict=True)
        ]


def create_probability_scale(label: str = "Pair probability") -> ColorScale:
    return ColorScale(label, slice_colormap("YlGnBu", 0.24, 0.85), Normalize(0, 1))


def create_reactivity_scale(reactivity: NDArray[np.float64], reactivity_scale: str) -> ColorScale:
    """Return the fixed ``shape`` scale, or a ``relative`` one that ends at the profile's 95th percentile.

    ``auto`` is ``shape`` unless the magnitude of ``reactivity`` shows that it is not normalized.
    """
    if reactivity_scale not in ("auto", "shape", "relative"):
        raise InputError(f"`reactivity_scale` must be auto, shape or relative, not {reactivity_scale!r}")
    positive = reactivity[reactivity > 0]
    percentile = float(np.percentile(positive, 95)) if len(positive) else 1.0
    is_normalized = _NORMALIZED_PERCENTILE_RANGE[0] <= percentile <= _NORMALIZED_PERCENTILE_RANGE[1]
    if reactivity_scale == "shape" or (reactivity_scale == "auto" and is_normalized):
        norm = BoundaryNorm([0, *SHAPE_THRESHOLDS, 1.3], len(SHAPE_COLORS), clip=True)
        return ColorScale("Reactivity", ListedColormap(SHAPE_COLORS), norm, NO_DATA, (0, *SHAPE_THRESHOLDS))
    return ColorScale("Reactivity", slice_colormap("YlOrRd", 0.05, 0.9), Normalize(0, percentile), NO_DATA)


def slice_colormap(name: str, start: float, stop: float) -> Colormap:
    """Return the part of matplotlib's colormap ``name`` between the fractions ``start`` and ``stop``."""
    return ListedColormap(colormaps[name](np.linspace(start, stop, 48)))


def select_text_colors(backgrounds: Colors) -> Colors:
    """Return a dark color for each light background, and white for each dark one."""
    is_light = backgrounds[:, :3] @ np.array([0.3, 0.59, 0.11]) > 0.5
    return np.where(is_light[:, None], to_rgba_array(TEXT), to_rgba_array("white"))

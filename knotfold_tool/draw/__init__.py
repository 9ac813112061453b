"""Drawings of structures, as matplotlib figures. They need no display and do not use pyplot."""

from knotfold_tool.draw.arcs import draw_arcs
from knotfold_tool.draw.dotplot import draw_dotplot
from knotfold_tool.draw.layout import draw_layout
from knotfold_tool.draw.notebook import render_svg
from knotfold_tool.draw.overview import draw_overview
from knotfold_tool.draw.saving import save_figure
from knotfold_tool.draw.variants import draw_variants

__all__ = [
    "draw_arcs",
    "draw_dotplot",
    "draw_layout",
    "draw_overview",
    "draw_variants",
    "render_svg",
    "save_figure",
]

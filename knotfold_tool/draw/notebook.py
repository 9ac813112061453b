"""The drawing that represents a structure in a Jupyter notebook."""

import io

from knotfold_tool.core.structure import Structure
from knotfold_tool.draw.layout import draw_layout
from knotfold_tool.draw.overview import draw_overview
from knotfold_tool.draw.saving import write_figures

_MAX_LAYOUT_LENGTH = 2_000
_MAX_OVERVIEW_LENGTH = 50_000


def render_svg(structure: Structure) -> str | None:
    """Return an SVG layout of ``structure``, or its overview past 2,000 nt, or None past 50,000 nt."""
    length = len(structure.sequence)
    if not 0 < length <= _MAX_OVERVIEW_LENGTH:
        return None
    stream = io.BytesIO()
    write_figures(
        [draw_layout(structure) if length <= _MAX_LAYOUT_LENGTH else draw_overview(structure)], stream, "svg"
    )
    return stream.getvalue().decode()

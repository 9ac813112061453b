"""Save figures as PNG, SVG or PDF. The same figure always gives the same bytes, and text stays editable."""

import math
import os
import warnings
from collections.abc import Iterable
from typing import Any, BinaryIO

import matplotlib
from matplotlib.figure import Figure

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.paths import StrPath
from knotfold_tool.io.atomic_output import AtomicOutputs

_METADATA: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
"""For each format, the metadata that omits the creation date."""
_RC_PARAMETERS: dict[Any, Any] = {
    "svg.hashsalt": "knotfold",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "savefig.bbox": "standard",
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "text.hinting": "no_hinting",
}
_DEFAULT_DPI = 300
_MAX_DEFAULT_PIXEL_COUNT = 16_000_000
_MAX_PIXEL_COUNT = 500_000_000


def save_figure(figure: Figure, path: StrPath, format: str | None = None, *, dpi: int | None = None) -> None:
    """Write ``figure`` to ``path`` atomically.

    Args:
        figure: The result of any of the drawing functions.
        path: The output file.
        format: ``"png"``, ``"svg"`` or ``"pdf"``. The default is the extension of ``path``.
        dpi: The resolution of a PNG. The default is 300, reduced if that would exceed 16 megapixels.
    """
    format = format or os.path.splitext(path)[1][1:].lower()
    with AtomicOutputs() as outputs:
        write_figures([figure], outputs.open_binary(path), format, dpi)


def write_figures(figures: Iterable[Figure], stream: BinaryIO, format: str, dpi: int | None = None) -> None:
    """Write one figure to ``stream``, or for PDF one page per figure."""
    if format not in _METADATA:
        raise InputError(f"`format` must be one of {', '.join(_METADATA)}, not {format!r}")
    with matplotlib.rc_context(_RC_PARAMETERS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        if format == "pdf":
            from matplotlib.backends.backend_pdf import PdfPages

            with PdfPages(stream, metadata=_METADATA[format]) as pages:
                for figure in figures:
                    pages.savefig(figure, dpi=_DEFAULT_DPI)
            return
        (figure,) = figures
        dpi = _select_dpi(figure, dpi if format == "png" else None)
        figure.savefig(stream, format=format, dpi=dpi, metadata=_METADATA[format])


def _select_dpi(figure: Figure, dpi: int | None) -> int:
    area = figure.get_size_inches().prod()
    if dpi is None:
        return min(_DEFAULT_DPI, int(math.sqrt(_MAX_DEFAULT_PIXEL_COUNT / area)))
    if area * dpi**2 > _MAX_PIXEL_COUNT:
        raise InputError(
            f"`dpi` {dpi} gives {area * dpi**2 / 1e6:,.0f} megapixels, over the limit of"
            f" {_MAX_PIXEL_COUNT / 1e6:.0f}; lower it, draw a `region`, or set `format` to pdf or svg"
        )
    return dpi

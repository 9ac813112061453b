"""Text that stays text in SVG and PDF files, and is fast enough for one letter per nucleotide."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba_array
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.typing import ColorType
from numpy import broadcast_to
from numpy.typing import NDArray

from knotfold_tool.draw.geometry import Points, split_coordinates

_HALF_CAP_HEIGHT = 0.365
"""Half the height of a capital letter, as a fraction of the font size."""
_MIN_RASTER_FONT_PIXELS = 2.5
_MAX_LABEL_LENGTH = 500


class TextCollection(Artist):
    """Many short strings of one font ``size``, in points, centered on ``points``.

    It skips the layout work of matplotlib's ``Text``, which takes about a millisecond per string.
    """

    def __init__(
        self, strings: Sequence[str], points: Points, size: float, colors: ColorType | NDArray
    ) -> None:
        super().__init__()
        self.strings, self.points, self.size = strings, points, size
        self.colors = broadcast_to(to_rgba_array(colors), (len(strings), 4))
        self.set_zorder(5)

    def draw(self, renderer: RendererBase) -> None:
        pixel_size = float(renderer.points_to_pixels(self.size))  # type: ignore[arg-type]
        is_illegible = isinstance(renderer, RendererAgg) and pixel_size < _MIN_RASTER_FONT_PIXELS
        if is_illegible or not self.get_visible():
            return
        # The SVG renderer reads the anchor from this object, so a substituted font is still centered.
        anchor = Text(size=self.size, horizontalalignment="center", verticalalignment="baseline")
        font = anchor.get_fontproperties()
        widths = {
            string: renderer.get_text_width_height_descent(string, font, False)[0]
            for string in set(self.strings)
        }
        canvas_height = renderer.get_canvas_width_height()[1]
        centers = self.get_transform().transform(split_coordinates(self.points))
        context = renderer.new_gc()
        renderer.open_group("labels")
        for string, (x, y), color in zip(self.strings, centers.tolist(), self.colors.tolist(), strict=True):
            baseline = y - _HALF_CAP_HEIGHT * pixel_size
            anchor.set_position((x, baseline))
            context.set_foreground(tuple(color), isRGBA=True)
            baseline = canvas_height - baseline if renderer.flipy() else baseline
            renderer.draw_text(context, x - widths[string] / 2, baseline, string, font, 0, False, anchor)
        renderer.close_group("labels")
        context.restore()


def measure_text(text: str, size: float) -> float:
    """Return the width, in points, of ``text`` at font ``size``."""
    font = FontProperties(size=100)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] * size / 100


def truncate_text(text: str, size: float, max_width: float) -> str:
    """Return ``text``, shortened with an ellipsis if it is wider than ``max_width`` at font ``size``."""
    text = text[:_MAX_LABEL_LENGTH]
    while len(text) > 1 and (width := measure_text(text, size)) > max_width:
        text = text[: max(0, int(len(text) * max_width / width) - 2)] + "…"
    return text

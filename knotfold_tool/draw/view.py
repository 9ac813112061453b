"""Which part of an RNA a drawing shows, how it is numbered, and which ranges are highlighted."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.pairs import Pairs
from knotfold_tool.core.structure import replace_control_characters

Region = tuple[int, int]
"""The first and last position, inclusive, in the drawing's numbering."""
HighlightRange = tuple[int, int] | tuple[int, int, str]
"""A ``Region``, optionally followed by a label."""

MAX_OFFSET = 10**12

_HIGHLIGHT_COLORS = ("#ffe14d", "#7fd8be", "#c5b3f0", "#ffb787", "#9fd0ff", "#c9de7a", "#f7b0d0", "#c8c8c8")


@dataclass(frozen=True)
class Highlight:
    """The nucleotides ``start:stop``, with their label and color."""

    start: int
    stop: int
    label: str
    color: str


@dataclass(frozen=True)
class View:
    """The nucleotides ``start:stop`` of an RNA, in which index ``i`` is numbered ``i + 1 + offset``."""

    start: int
    stop: int
    offset: int = 0
    highlights: tuple[Highlight, ...] = ()
    """The highlighted ranges that overlap the view, clipped to it."""

    def __len__(self) -> int:
        return self.stop - self.start

    @property
    def indices(self) -> slice:
        return slice(self.start, self.stop)

    def format_position(self, index: int) -> str:
        """Return the number that the drawing shows for the nucleotide at ``index``."""
        return _format_number(index + 1 + self.offset)

    def find_numbered_indices(self, step: int) -> range:
        """Return the indices in the view whose number is a multiple of ``step``."""
        return range(self.start + -(self.start + 1 + self.offset) % step, self.stop, step)

    def find_tick_indices(self, unit: float) -> range:
        """Return the indices to number on an axis with ``unit`` points per nucleotide."""
        digit_count = max(len(self.format_position(index)) for index in (self.start, self.stop))
        min_step = (22 + 5 * digit_count) / unit
        magnitude = 10 ** max(0, math.floor(math.log10(min_step)))
        step = next(factor * magnitude for factor in (1, 2, 5, 10) if factor * magnitude >= min_step)
        return self.find_numbered_indices(step) or range(self.start, self.start + 1)

    def mask_visible_ends(self, pairs: Pairs) -> NDArray[np.bool_]:
        """Return which nucleotides of ``pairs`` are in the view, shape (pair count, 2)."""
        return (pairs >= self.start) & (pairs < self.stop)

    def split_rows(self, max_row_length: int) -> list["View"]:
        """Split the view evenly into the fewest rows of at most ``max_row_length`` nucleotides."""
        row_length = math.ceil(len(self) / math.ceil(len(self) / max_row_length))
        return [
            _clip_view(start, min(start + row_length, self.stop), self.offset, self.highlights)
            for start in range(self.start, self.stop, row_length)
        ]


def resolve_view(
    name: str,
    length: int,
    region: Region | None = None,
    offset: int = 0,
    highlights: Iterable[HighlightRange] = (),
) -> View:
    """Convert the options of a drawing to indices of the RNA called ``name``, of ``length`` nucleotides.

    Raises:
        InputError: A range is reversed or does not overlap the RNA.
    """
    if not length:
        raise InputError(f"{quote_text(name)} has an empty sequence")
    if abs(offset) > MAX_OFFSET:
        raise InputError(f"`offset` must be between -{MAX_OFFSET:,} and {MAX_OFFSET:,}, not {offset:,}")

    def convert_range(parameter: str, first: int, last: int) -> tuple[int, int]:
        if first > last:
            raise InputError(f"`{parameter}` {first}-{last} ends before it starts")
        if last <= offset or first > offset + length:
            raise InputError(
                f"`{parameter}` {first}-{last} is outside {quote_text(name)},"
                f" which is numbered from {offset + 1} to {offset + length}"
            )
        return max(first - 1 - offset, 0), min(last - offset, length)

    resolved = []
    palette = cycle(_HIGHLIGHT_COLORS)
    colors: dict[str, str] = {}
    for first, last, *text in highlights:
        label = replace_control_characters(text[0]) if text else ""
        label = label or f"{_format_number(first)}–{_format_number(last)}"
        if label not in colors:
            colors[label] = next(palette)
        resolved.append(Highlight(*convert_range("highlights", first, last), label, colors[label]))
    start, stop = (0, length) if region is None else convert_range("region", *region)
    return _clip_view(start, stop, offset, resolved)


def _clip_view(start: int, stop: int, offset: int, highlights: Iterable[Highlight]) -> View:
    clipped = tuple(
        Highlight(max(highlight.start, start), min(highlight.stop, stop), highlight.label, highlight.color)
        for highlight in highlights
        if highlight.start < stop and highlight.stop > start
    )
    return View(start, stop, offset, clipped)


def _format_number(number: int) -> str:
    return (f"{number:,}" if abs(number) >= 10_000 else str(number)).replace("-", "−")

"""The progress bar of a long run."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from knotfold_tool.io.writing import Destination

T = TypeVar("T")


def show_progress(
    items: Iterable[T], destinations: Sequence[Destination], total: int | None = None
) -> Iterator[T]:
    """Yield `items`, with a progress bar if standard error is a terminal that receives no structures."""
    writes_to_terminal = sys.stdout.isatty() and any(each.path == "-" for each in destinations)
    if writes_to_terminal or not sys.stderr.isatty():
        yield from items
        return
    from tqdm import tqdm

    with tqdm(items, total=total, unit=" RNAs") as counted_items:
        yield from counted_items

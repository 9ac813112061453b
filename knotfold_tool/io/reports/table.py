"""The common form of the reports that are written record by record."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from knotfold_tool.io import delimited

T = TypeVar("T")


@dataclass(frozen=True)
class Table(Generic[T]):
    """A report: ``header`` is written once, and then ``format_rows(record)`` for each record."""

    header: str
    format_rows: Callable[[T], str]


def format_header(column_names: str) -> str:
    """Return the header line for space-separated ``column_names``."""
    return delimited.format_row(*column_names.split())

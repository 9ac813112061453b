"""Conversion of numeric rows, as a pair list or as a matrix, into probabilities."""

from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.pairs import decode_pair_keys, encode_pair_keys
from knotfold_tool.core.probabilities import DEFAULT_REFERENCE, PairProbabilities, validate_probabilities
from knotfold_tool.io.delimited import Row
from knotfold_tool.io.evidence.probabilities.record import ProbabilityRecord
from knotfold_tool.io.streams import TextFile

Numbers = NDArray[np.float64]


def parse_numbers(text: TextFile, rows: list[Row]) -> Numbers:
    """Return ``rows`` as an array of shape (row count, field count). No rows give shape (0, 3)."""
    width = len(rows[0][1]) if rows else 3
    for number, fields in rows:
        if len(fields) != width:
            raise text.error(number, f"the row has {len(fields)} numbers, and the record's first has {width}")
    all_fields = list(chain.from_iterable(fields for _, fields in rows))
    values: list[float] = []
    try:
        values.extend(float(field.replace(",", ".")) for field in all_fields)
    except ValueError:
        number = rows[len(values) // width][0]
        raise text.error(number, f"{quote_text(all_fields[len(values)])} is not a number") from None
    return np.array(values).reshape(-1, width)


def validate_rows(text: TextFile, rows: list[Row], values: Numbers) -> Numbers:
    """Apply ``validate_probabilities`` to ``values``, and locate an error on its line in ``rows``."""
    try:
        return validate_probabilities(values, "probabilities")
    except InputError:
        for (number, _), row in zip(rows, values, strict=True):
            result = text.attempt(number, "", validate_probabilities, row, "probabilities")
            if isinstance(result, InputError):
                raise result from None
        raise


def load_pair_rows(
    text: TextFile, rows: list[Row], length: int, to_probability: Callable[[Numbers], Numbers] = np.asarray
) -> ProbabilityRecord:
    """Convert rows of ``i j value``, whose values ``to_probability`` maps to probabilities."""
    table = parse_numbers(text, rows)
    if table.shape[1] != 3:
        raise text.error(rows[0][0], f"expected 3 numbers in each row, not {table.shape[1]}")
    with np.errstate(over="ignore"):
        table[:, 2] = to_probability(table[:, 2])
    return ProbabilityRecord(convert_pair_list(text, rows, table, length))


def convert_pair_list(text: TextFile, rows: list[Row], table: Numbers, length: int) -> PairProbabilities:
    """Convert the columns i, j, probability and optionally reference, with one-based positions.

    A pair that is listed in both orientations gets the mean of its two values, as in a matrix.
    """
    ends = table[:, :2]
    for row, column in np.argwhere(~((ends >= 1) & (ends <= length) & (ends == ends.round())))[:1]:
        number, fields = rows[row]
        raise text.error(number, f"{quote_text(fields[column])} is not a position between 1 and {length}")
    pairs = ends.astype(np.int64) - 1
    values = validate_rows(text, rows, table[:, 2:])
    _, first_rows, groups = np.unique(encode_pair_keys(pairs, length), return_index=True, return_inverse=True)
    for row in np.flatnonzero((values != values[first_rows[groups]]).any(axis=1))[:1]:
        first_line = rows[first_rows[groups[row]]][0]
        raise text.error(rows[row][0], f"this pair has another value on line {first_line}")

    kept_rows = first_rows[pairs[first_rows, 0] != pairs[first_rows, 1]]
    undirected_keys = encode_pair_keys(np.sort(pairs[kept_rows]), length)
    keys, groups, counts = np.unique(undirected_keys, return_inverse=True, return_counts=True)
    means = [np.bincount(groups, column) / counts for column in values[kept_rows].T]
    reference = means[1] if len(means) > 1 else np.full(len(keys), DEFAULT_REFERENCE)
    return PairProbabilities(length, decode_pair_keys(keys, length), means[0], reference)


def crop_matrix(matrix: NDArray[Any], length: int) -> NDArray[Any] | None:
    """Return the L×L matrix for ``length`` nt, or None if ``matrix`` has another shape.

    Axes of size 1 are removed, as are the empty first row and column of ViennaRNA's one-based matrices.
    """
    for size in (length, length + 1):
        if matrix.size == size**2 and matrix.shape.count(size) >= 2:
            square = matrix.reshape(size, size)
            padding = size - length
            if not (square[:padding] != 0).any() and not (square[:, :padding] != 0).any():
                return square[padding:, padding:]
    return None

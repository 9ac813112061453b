"""Validation of the one-based pair lists in tables and JSON."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.structure import Structure


def attach_pairs(record: Structure, positions: ArrayLike, probabilities: ArrayLike | None) -> Structure:
    """Return ``record`` with the pairs that a file lists.

    Args:
        record: The record without pairs.
        positions: One-based positions, two per pair. Pairs may be in any order, reversed or repeated.
        probabilities: One value per listed pair, or None.
    """
    length = len(record.sequence)
    pairs = np.asarray(positions, dtype=np.int64).reshape(-1, 2)
    if pairs.size and (pairs.min() < 1 or pairs.max() > length or (pairs[:, 0] == pairs[:, 1]).any()):
        i, j = next(pair for pair in np.sort(pairs).tolist() if not 1 <= pair[0] < pair[1] <= length)
        raise InputError(f"pair {i}-{j} does not join two bases between 1 and {length}")
    values = None if probabilities is None else np.asarray(probabilities, dtype=np.float64)
    return replace(record, pairs=pairs - 1, probabilities=values)

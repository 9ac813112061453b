"""Arrays of base pairs: validation, search keys and stems."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knotfold_tool.core.arrays import Indices
from knotfold_tool.core.errors import InputError

Pairs = NDArray[np.int64]
"""Zero-based, shape (n, 2), ``i < j`` in each row, rows sorted. A base in a triple is in two rows."""

"""Zero-based indices of nucleotides, or of rows in an array of pairs. Shape (n,)."""

Mask = NDArray[np.bool_]


def create_empty_pairs() -> Pairs:
    return np.empty((0, 2), dtype=np.int64)


def create_empty_indices() -> Indices:
    return np.empty(0, dtype=np.int64)


def convert_to_integers(values: ArrayLike, parameter: str) -> NDArray[np.int64]:
    """Return ``values`` as an int64 array. Raise ``InputError``, naming ``parameter``, for non-integers."""
    try:
        array = np.asarray(sorted(values) if isinstance(values, set | frozenset) else values)
    except ValueError:
        raise InputError(f"`{parameter}` must have rows of equal length") from None
    is_integral = array.dtype.kind in "iu" or (
        array.dtype.kind == "f" and ((np.abs(array) < 2**53) & (array == array.round())).all()
    )
    if array.size and not is_integral:
        raise InputError(f"`{parameter}` must contain zero-based integer indices, not {array.dtype} values")
    return array.astype(np.int64, copy=False)


def convert_to_pairs(values: ArrayLike, parameter: str = "pairs") -> Pairs:
    """Return a copy of ``values`` with shape (n, 2) and ``i <= j`` in each row. Rows keep their order."""
    pairs = convert_to_integers(values, parameter)
    if pairs.size and pairs.shape != (2,) and (pairs.ndim != 2 or pairs.shape[1] != 2):
        raise InputError(f"`{parameter}` must have shape (n, 2), not {pairs.shape}")
    return np.sort(np.ascontiguousarray(pairs.reshape(-1, 2)))


def normalize_pairs(values: ArrayLike, length: int) -> tuple[Pairs, Indices | slice]:
    """Validate and sort the pairs of a sequence of ``length`` nucleotides.

    Returns:
        The distinct pairs, and an index that selects and orders per-pair data in the same way.

    >>> normalize_pairs([(8, 1), (0, 9), (1, 8)], 10)[0].tolist()
    [[0, 9], [1, 8]]
    """
    pairs = convert_to_pairs(values)
    i, j = pairs[:, 0], pairs[:, 1]
    invalid = (i < 0) | (j >= length) | (i == j)
    if np.count_nonzero(invalid):
        first, second = pairs[invalid][0].tolist()
        raise InputError(
            f"pair ({first}, {second}) must have two different zero-based indices below the sequence length"
            f" ({length})"
        )
    keys = encode_pair_keys(pairs, length)
    if not np.count_nonzero(keys[1:] <= keys[:-1]):
        return pairs, slice(None)
    order = np.unique(keys, return_index=True)[1]
    return pairs[order], order


def encode_pair_keys(pairs: Pairs, length: int) -> NDArray[np.int64]:
    """Return ``i * length + j`` for each pair. The keys sort in the same order as the pairs."""
    return pairs[:, 0] * length + pairs[:, 1]


def decode_pair_keys(keys: NDArray[np.int64], length: int) -> Pairs:
    """Return the pairs that ``encode_pair_keys`` maps to ``keys``."""
    return np.column_stack(np.divmod(keys, length))


def find_keys(sorted_keys: NDArray[np.int64], query_keys: NDArray[np.int64]) -> Indices:
    """Return the index of each of ``query_keys`` in ``sorted_keys``, or -1 where it is absent."""
    if not len(sorted_keys):
        return np.full(query_keys.shape, -1)
    rows = sorted_keys[:-1].searchsorted(query_keys)
    rows[sorted_keys[rows] != query_keys] = -1
    return rows


def mask_crossing_pairs(pairs: Pairs, i: int, j: int) -> Mask:
    """Return which of ``pairs`` cross the pair ``(i, j)``. Pairs that share a base do not cross."""
    first, second = pairs[:, 0], pairs[:, 1]
    return ((first < i) & (i < second) & (second < j)) | ((i < first) & (first < j) & (j < second))


def find_stem_rows(pairs: Pairs, strand_starts: tuple[int, ...] = ()) -> list[list[int]]:
    """Group sorted pairs into stems: maximal runs ``(i, j), (i + 1, j - 1), ...`` that span no nick.

    Returns:
        For each stem from 5′ to 3′, its row indices in ``pairs`` from the outermost pair inwards.

    >>> find_stem_rows(np.array([[0, 9], [1, 8], [4, 12]]))
    [[0, 1], [2]]
    """
    stems: list[list[int]] = []
    stem_by_next_pair: dict[tuple[int, int], list[int]] = {}
    nicks = frozenset(strand_starts)
    for row, (i, j) in enumerate(pairs.tolist()):
        stem = stem_by_next_pair.pop((i, j), None)
        if stem is None or i in nicks or j + 1 in nicks:
            stem = []
            stems.append(stem)
        stem.append(row)
        stem_by_next_pair[i + 1, j - 1] = stem
    return stems

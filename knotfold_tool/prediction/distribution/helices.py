"""The decomposition of base-pair probabilities into the probabilities of whole helices."""

from typing import NamedTuple

import numpy as np

from knotfold_tool.core.arrays import Floats, Indices
from knotfold_tool.core.pairs import Mask, Pairs, find_stem_rows
from knotfold_tool.runtime.jit import kernel

MIN_HELIX_PROBABILITY = 1e-5
MIN_NESTED_FRACTION = 0.5
"""A stem is a pseudoknot if the stronger stems that cross it leave less than this part of its probability."""


class Helices(NamedTuple):
    """Runs of stacked pairs ``(start, end), (start + 1, end - 1), ...``. Every array has shape (n,).

    Attributes:
        starts: The 5′ base of the outermost pair.
        ends: The 3′ base of the outermost pair.
        sizes: The number of pairs.
        stems: The index of the maximal run of candidate pairs that contains the helix.
        probabilities: The probability that a structure contains the helix.
    """

    starts: Indices
    ends: Indices
    sizes: Indices
    stems: Indices
    probabilities: Floats

    def select(self, index: Mask | Indices) -> "Helices":
        """Return the helices that `index` selects, in its order."""
        return Helices(*(column[index] for column in self))  # type: ignore[arg-type]

    def sum_by_base(self, values: Floats, length: int) -> Floats:
        """Return, for each of `length` bases, the sum of `values` over the helices that pair it."""
        bounds = (self.starts, self.ends + 1 - self.sizes, self.starts + self.sizes, self.ends + 1)
        steps = np.concatenate((values, values, -values, -values))
        return np.cumsum(np.bincount(np.concatenate(bounds), steps, length + 1), dtype=np.float64)[:length]


def decompose_into_helices(
    pairs: Pairs, values: Floats, strand_starts: tuple[int, ...], length: int
) -> tuple[Helices, Floats]:
    """Return helices whose probabilities sum to `values` for each of the sorted `pairs`.

    The helices are as long as the probabilities permit. One has a single pair only to the extent that this
    pair is more probable than its two stacked neighbors together.

    Returns:
        The helices, and the part of each one's probability that is compatible with a nested structure.
    """
    stems, value_list = find_stem_rows(pairs, strand_starts), values.tolist()
    runs = [
        (rows[offset], size, stem, probability)
        for stem, rows in enumerate(stems)
        for offset, size, probability in _split_profile([value_list[row] for row in rows])
    ]
    table = np.array(runs, np.float64).reshape(-1, 4)
    rows, sizes, stem_indices = np.ascontiguousarray(table[:, :3].T, np.int64)
    helices = Helices(pairs[rows, 0], pairs[rows, 1], sizes, stem_indices, table[:, 3].copy())

    stem_by_row = np.empty(len(pairs), np.int64)
    stem_by_row[[row for stem in stems for row in stem]] = np.arange(len(stems)).repeat(
        [len(stem) for stem in stems]
    )
    peak_rows = np.array([max(stem, key=value_list.__getitem__) for stem in stems], np.int64)
    order = np.argsort(-np.bincount(stem_by_row, values**2, len(stems)), kind="stable")
    rows_by_base = np.argsort(pairs.ravel(), kind="stable")
    base_offsets = pairs.ravel()[rows_by_base].searchsorted(np.arange(length + 1))
    fractions = _compute_nested_fractions(
        pairs, values, stem_by_row, peak_rows, order, rows_by_base // 2, base_offsets
    )
    return helices, helices.probabilities * fractions[stem_indices]


def _split_profile(profile: list[float]) -> list[tuple[int, int, float]]:
    """Return the offset, size and probability of runs that sum to the probabilities along one stem.

    Where the profile falls, the run that started last ends first, unless it would be a lone pair.
    """
    runs: list[tuple[int, int, float]] = []
    open_runs: list[tuple[int, float]] = []
    previous = 0.0
    for offset, value in enumerate([*profile, 0.0]):
        decrease, previous = previous - value, value
        if decrease < 0:
            open_runs.append((offset, -decrease))
        while decrease > 1e-12 and open_runs:
            index = -2 if open_runs[-1][0] == offset - 1 and len(open_runs) > 1 else -1
            start, probability = open_runs[index]
            if (ended := min(probability, decrease)) >= MIN_HELIX_PROBABILITY:
                runs.append((start, offset - start, ended))
            decrease -= ended
            open_runs[index] = start, probability - ended
            if ended == probability:
                del open_runs[index]
    return runs


@kernel
def _compute_nested_fractions(
    pairs: Pairs,
    values: Floats,
    stem_by_row: Indices,
    peak_rows: Indices,
    order: Indices,
    rows_by_base: Indices,
    base_offsets: Indices,
) -> Floats:
    """Return the part of each stem's probability that the crossing stems before it in `order` leave.

    A stem is represented by its most probable pair. The pairs of one base that cross it exclude it and
    each other, so their nested probabilities and the stem's sum to at most 1.
    """
    fractions = np.zeros(len(peak_rows))
    for stem in order:
        peak_row = peak_rows[stem]
        i, j = pairs[peak_row, 0], pairs[peak_row, 1]
        available = 1.0
        for base in range(i + 1, j):
            crossing = 0.0
            for index in range(base_offsets[base], base_offsets[base + 1]):
                row = rows_by_base[index]
                if pairs[row, 0] < i or pairs[row, 1] > j:
                    crossing += values[row] * fractions[stem_by_row[row]]
            available = min(available, 1.0 - crossing)
        if available >= MIN_NESTED_FRACTION * values[peak_row]:
            fractions[stem] = min(available / values[peak_row], 1.0)
    return fractions

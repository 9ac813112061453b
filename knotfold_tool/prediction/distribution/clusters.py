"""Divisive clustering of the structures of one RNA by their base pairs."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knotfold_tool.core.arrays import Floats, Indices
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.pairs import Mask, encode_pair_keys
from knotfold_tool.core.structure import Structure
from knotfold_tool.prediction.distribution.validation import validate_integer

DEFAULT_MAX_CLUSTERS = 5
MIN_CLUSTER_SHARE = 0.02
MIN_CENTROID_DISTANCE = 4.0
"""The summed difference in pair frequencies from which two groups count as different conformations."""
LONE_PAIR_PENALTY = 2.0
"""More than any one pair lowers the mean distance, so a representative avoids even a frequent lone pair."""
_POWER_ITERATIONS, _MAX_REFINEMENTS = 8, 10


@dataclass(frozen=True, eq=False)
class Cluster:
    """Structures that resemble each other.

    Attributes:
        indices: The ascending indices of the members among the clustered structures.
        share: The members' fraction of all structures.
        representative: The member with the lowest mean base-pair distance to all members, where each of
            its lone pairs adds ``LONE_PAIR_PENALTY``.
        mean_distance: Its mean distance: the number of pairs that are in only one of two structures.
    """

    indices: Indices
    share: float
    representative: Structure
    mean_distance: float


class _PairMatrix(NamedTuple):
    """A sparse matrix with a row per structure, and a 1 in the column of each of its pairs."""

    indices: Indices
    rows: Indices
    columns: Indices
    column_count: int

    def multiply(self, vector: Floats) -> Floats:
        return np.bincount(self.rows, vector[self.columns], len(self.indices)).astype(np.float64)

    def compute_mean_row(self, weights: Floats | Mask) -> Floats:
        """Return the rows' sum under `weights`, divided by the sum of the absolute weights."""
        return np.bincount(self.columns, weights[self.rows], self.column_count) / np.abs(weights).sum()

    def select_rows(self, mask: Mask) -> "_PairMatrix":
        is_kept = mask[self.rows]
        rows = (np.cumsum(mask) - 1)[self.rows[is_kept]]
        return _PairMatrix(self.indices[mask], rows, self.columns[is_kept], self.column_count)


def cluster_structures(
    structures: Iterable[Structure], max_clusters: int = DEFAULT_MAX_CLUSTERS
) -> list[Cluster]:
    """Group the structures of one RNA into conformations.

    The split that removes the most variance is applied until there are `max_clusters`, or until every split
    would give a cluster under 2% of the structures, or two that differ by fewer than 4 pairs.

    Args:
        structures: Structures of one sequence, such as those of ``sample_structures``.
        max_clusters: The maximum number of clusters.

    Returns:
        The clusters in descending order of share.
    """
    validate_integer("max_clusters", max_clusters, 1)
    structures = list(structures)
    if len(sequences := {structure.sequence for structure in structures}) != 1:
        raise InputError(f"`structures` must have one sequence in common, but they have {len(sequences)}")
    all_pairs = np.concatenate([structure.pairs for structure in structures])
    keys, columns = np.unique(encode_pair_keys(all_pairs, len(sequences.pop())), return_inverse=True)
    indices = np.arange(len(structures))
    rows = indices.repeat([len(structure.pairs) for structure in structures])
    min_size = max(MIN_CLUSTER_SHARE * len(structures), 1)

    matrix = _PairMatrix(indices, rows, columns, len(keys))
    groups = [(*_find_split(matrix, min_size), matrix)]
    while len(groups) < max_clusters and groups[-1][0] > 0:
        _, mask, matrix = groups.pop()
        for part in matrix.select_rows(mask), matrix.select_rows(~mask):
            groups.append((*_find_split(part, min_size), part))
        groups.sort(key=lambda group: group[0])
    is_stacked = (np.diff(all_pairs, axis=0) == (1, -1)).all(axis=1) & (np.diff(rows) == 0)
    is_lone = ~(np.append(is_stacked, False) | np.append(False, is_stacked))[: len(rows)]
    penalties = LONE_PAIR_PENALTY * np.bincount(rows[is_lone], minlength=len(structures)).astype(np.float64)
    clusters = [_build_cluster(matrix, structures, penalties) for _, _, matrix in groups]
    return sorted(clusters, key=lambda cluster: (-cluster.share, cluster.indices[0]))


def _find_split(matrix: _PairMatrix, min_size: float) -> tuple[float, Mask]:
    """Return the variance that a 2-means split removes, or 0 if it is not acceptable, and one side's rows.

    The split starts from the sign of the first principal component.
    """
    count = len(matrix.indices)
    scores = np.random.default_rng(0).normal(size=count)
    scores -= scores.mean()
    for _ in range(_POWER_ITERATIONS):
        if np.ptp(scores) < 1e-12:
            break
        scores = matrix.multiply(matrix.compute_mean_row(scores))
        scores -= scores.mean()
    mask = scores > 1e-12
    for _ in range(_MAX_REFINEMENTS):
        if not 0 < (size := np.count_nonzero(mask)) < count:
            return 0.0, mask
        first, second = matrix.compute_mean_row(mask), matrix.compute_mean_row(~mask)
        previous_mask, mask = mask, matrix.multiply(first - second) > (first**2 - second**2).sum() / 2
        if np.array_equal(mask, previous_mask):
            break
    if min(size, count - size) < min_size or np.abs(first - second).sum() < MIN_CENTROID_DISTANCE:
        return 0.0, mask
    return float(((first - second) ** 2).sum() * size * (count - size) / count), previous_mask


def _build_cluster(matrix: _PairMatrix, structures: list[Structure], penalties: Floats) -> Cluster:
    frequencies = matrix.compute_mean_row(np.ones(len(matrix.indices)))
    mean_distances = frequencies.sum() + matrix.multiply(1 - 2 * frequencies)
    row = (mean_distances + penalties[matrix.indices]).argmin()
    representative = structures[matrix.indices[row]]
    share = len(matrix.indices) / len(structures)
    return Cluster(matrix.indices, share, representative, max(float(mean_distances[row]), 0.0))

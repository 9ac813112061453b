"""The candidate pairs of one member and their features, as input of the pair network."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.alphabet import CANONICAL, C, G, U
from knotfold_tool.prediction.consensus.conservation import Conservation
from knotfold_tool.prediction.consensus.members import Member, compute_paired_probabilities
from knotfold_tool.prediction.consensus.refolding import project_root_probabilities
from knotfold_tool.prediction.consensus.sparse import Floats

_MIN_CANDIDATE_PROBABILITY = 0.01
_MIN_CONSERVED_FRACTION = 0.8
_MIN_SPAN = 4


class PairGraph(NamedTuple):
    """Candidate pairs, as NumPy arrays or, in training, as tensors."""

    features: Any
    """Shape (pairs, features)."""
    ends: Any
    """The ``(j, i)`` of each pair, shape (pairs, 2)."""
    neighbors: Any
    """The indices of the pairs stacked inside and outside each pair, or its own index. Shape (pairs, 2)."""


def build_pair_graph(member: Member, conservation: Conservation) -> PairGraph:
    """Collect the pairs that any partition function of the member or of a reference proposes."""
    length, depth, codes = len(member), conservation.depth, member.codes
    nested = member.nested.to_dense()
    sources = (
        nested,
        member.project_pairs(lambda other: other.nested) / depth,
        member.crossing.to_dense(),
        member.project_pairs(lambda other: other.crossing) / depth,
        member.single.to_dense(),
        project_root_probabilities(member) / depth,
    )
    paired = compute_paired_probabilities(member.nested)
    proposed = sources[0] + sources[1] + (sources[2] + sources[3]) / 4 + sources[4] / 8
    mask = (proposed > _MIN_CANDIDATE_PROBABILITY) | _find_conserved_helices(conservation, paired)
    j, i = np.nonzero(mask)
    kept = (j - i >= _MIN_SPAN) & CANONICAL[codes[i], codes[j]]
    j, i = j[kept], i[kept]

    columns: list[Any] = []
    for source in sources:
        columns += source[j, i], np.log(source[j, i] + 0.003) / 3 + 1
    for fractions in (conservation.canonical, conservation.inconsistent, conservation.strength):
        columns.append(fractions[j, i])
    covarying = conservation.covarying[j, i]
    columns += (
        np.sqrt(covarying.clip(0)),
        np.log1p(covarying * depth[j, i]),
        np.log1p(depth[j, i].clip(max=9)),
    )
    inner, outer = (j - 1, i + 1), ((j + 1).clip(max=length - 1), (i - 1).clip(0))
    columns += conservation.canonical[inner], conservation.canonical[outer]
    sharpness = np.mean(
        [np.bincount(link.matches.columns, link.matches.values**2, length) for link in member.links], axis=0
    )
    for profile in (
        paired,
        sources[1].sum(axis=0) + sources[1].sum(axis=1),
        compute_paired_probabilities(member.single),
        conservation.identity,
        conservation.coverage,
        sharpness,
    ):
        columns += np.minimum(profile[i], profile[j]), np.maximum(profile[i], profile[j])
    columns += (
        (codes[i] == C) | (codes[j] == C),
        codes[i] + codes[j] == G + U,
        np.log((j - i).clip(max=400)) / 2 - 1.5,
        np.log1p(_sum_crossing_probabilities(nested, j, i)) / 2,
        *np.multiply.outer(
            [member.trust, conservation.identity.mean(), np.log(min(length, 500) / 100)], np.ones(len(i))
        ),
    )
    keys = j * length + i
    stacked_keys = keys[:, None] + np.array([1 - length, length - 1])
    indices = keys[:-1].searchsorted(stacked_keys)
    is_stacked = keys[indices] == stacked_keys
    columns += list(is_stacked.T)
    neighbors = np.where(is_stacked, indices, np.arange(len(keys))[:, None])
    return PairGraph(np.stack(columns, axis=1, dtype=np.float32), np.column_stack((j, i)), neighbors)


def _find_conserved_helices(conservation: Conservation, paired: Floats) -> NDArray[np.bool_]:
    """Return the mask of conserved pairs of mostly unpaired nucleotides that lie in stacks of 3 or more."""
    is_free = paired < 0.5
    conserved = (conservation.canonical > _MIN_CONSERVED_FRACTION) & is_free & is_free[:, None]
    centers = conserved[1:-1, 1:-1] & conserved[:-2, 2:] & conserved[2:, :-2]
    strength = conservation.strength
    centers &= strength[1:-1, 1:-1] + strength[:-2, 2:] + strength[2:, :-2] > 2.2
    mask = np.zeros_like(conserved)
    for shifted in (mask[1:-1, 1:-1], mask[:-2, 2:], mask[2:, :-2]):
        shifted |= centers
    return mask


def _sum_crossing_probabilities(pairs: Floats, j: NDArray[np.intp], i: NDArray[np.intp]) -> Floats:
    """Return the expected number of ``pairs`` that cross each pair ``(i, j)``."""
    below = np.zeros((len(pairs) + 1, len(pairs) + 1), np.float32)  # Sums over [:row, :column].
    below[1:, 1:] = pairs.cumsum(axis=0).cumsum(axis=1)
    opening_before = below[j, i] - below[i + 1, i]
    closing_after = below[-1, j] - below[-1, i + 1] - below[j + 1, j] + below[j + 1, i + 1]
    return (opening_before + closing_after).clip(0)

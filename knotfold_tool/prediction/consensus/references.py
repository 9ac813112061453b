"""The choice and weighting of the reference members, to which every member is aligned.

A fixed number of references makes the running time linear in the number of members.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knotfold_tool.core.alphabet import N
from knotfold_tool.prediction.consensus.members import Member

MAX_REFERENCE_COUNT = 12

_KMER_LENGTH = 6
_MAX_CANDIDATE_COUNT = 256
_REDUNDANCY_SCALE = 0.1
"""The drop in identity over which the redundancy of two sequences falls by a factor of e."""


def select_references(members: Sequence[Member]) -> list[Member]:
    """Return up to ``MAX_REFERENCE_COUNT`` members that represent all, by greedy facility location on k-mers.

    Up to half are chosen first among the members with probing data or constraints.
    """
    if len(members) <= MAX_REFERENCE_COUNT:
        return list(members)
    with_evidence = [index for index, member in enumerate(members) if member.request.evidence.kinds]
    spectra = np.array([_compute_kmer_spectrum(member.codes) for member in members])
    selected: list[int] = []
    best_similarities = np.zeros(len(members), np.float32)
    for pool, target_count in (
        (with_evidence, min(len(with_evidence), MAX_REFERENCE_COUNT // 2)),
        (list(range(len(members))), MAX_REFERENCE_COUNT),
    ):
        candidates = np.array(pool[:: len(pool) // _MAX_CANDIDATE_COUNT + 1], dtype=np.intp)
        similarities = spectra[candidates] @ spectra.T
        while len(selected) < target_count:
            gains = (similarities - best_similarities).clip(0).sum(axis=1)
            best = np.where(np.isin(candidates, selected), -1, gains).argmax()
            selected.append(int(candidates[best]))
            best_similarities = np.maximum(best_similarities, similarities[best])
    return [members[index] for index in sorted(selected)]


def _compute_kmer_spectrum(codes: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Return the unit vector that indicates the k-mers of ``codes``."""
    spectrum = np.zeros(N**_KMER_LENGTH, np.float32)
    spectrum[np.convolve(codes % N, N ** np.arange(_KMER_LENGTH), "valid")] = 1
    return spectrum / np.linalg.norm(spectrum)


def compute_redundancy(identity: ArrayLike) -> NDArray[np.float64]:
    """Return 1 for identical sequences, falling towards 0 with their ``identity``."""
    return np.exp((np.minimum(identity, 1) - 1) / _REDUNDANCY_SCALE)


def compute_member_weight(member: Member) -> float:
    """Return 1 over the number of near copies of ``member`` among the references, itself included."""
    return 1 / (1 + float(compute_redundancy([link.identity for link in member.links]).sum()))


def assign_link_weights(members: Sequence[Member]) -> None:
    """Weight each link so that near copies, of one another or of the member, count once in all."""
    member_weights = {member: compute_member_weight(member) for member in members}
    for member in members:
        for link in member.links:
            link.weight = member_weights[link.reference] * (1.001 - float(compute_redundancy(link.identity)))

"""How the references conserve each possible pair of a member."""

from typing import NamedTuple

import numpy as np

from knotfold_tool.core.alphabet import CANONICAL, C, G, N, U
from knotfold_tool.prediction.consensus.members import Member
from knotfold_tool.prediction.consensus.pairwise import ONE_HOT
from knotfold_tool.prediction.consensus.sparse import Floats

_CANONICAL = CANONICAL[:N, :N].astype(np.float32)
_HYDROGEN_BONDS = _CANONICAL * np.float32(2 / 3)
_HYDROGEN_BONDS[[C, G, G, U], [G, C, U, G]] = 1, 1, 1 / 3, 1 / 3


class Conservation(NamedTuple):
    """Weighted fractions of the references, of shape (length, length) unless stated otherwise."""

    depth: Floats
    """The total weight of the references that span the pair: the denominator of the fractions."""
    canonical: Floats
    """Those that can form the pair."""
    covarying: Floats
    """Those that can form it with both nucleotides different from the member's."""
    inconsistent: Floats
    """Those that have two nucleotides there that cannot pair."""
    strength: Floats
    """The mean of 1 for G-C, 2/3 for A-U, 1/3 for G-U and otherwise 0."""
    identity: Floats
    """Those that have the member's nucleotide, shape (length,)."""
    coverage: Floats
    """Those that have any nucleotide, shape (length,)."""


def compute_conservation(member: Member) -> Conservation:
    """Compare ``member`` with its references, in expectation over their alignments."""
    length, link_count = len(member), len(member.links)
    bases = np.empty((length, link_count, N), np.float32)
    for index, link in enumerate(member.links):
        matches = link.matches
        keys = matches.columns * (N + 1) + link.reference.codes[matches.rows]
        counts = np.bincount(keys, matches.values, length * (N + 1)).reshape(length, N + 1)
        own_base = ONE_HOT[member.codes]  # An ambiguity code is no evidence of a substitution.
        bases[:, index] = counts[:, :N] + counts[:, N:] * own_base
    weights, depth = member.link_weights, member.compute_depth()

    def compute_pair_fraction(left: Floats, pair_scores: Floats) -> Floats:
        right = (left.reshape(-1, N) @ pair_scores).reshape(left.shape) * weights[:, None]
        return left.reshape(length, -1) @ right.reshape(length, -1).T / depth

    substitutions = bases * (1 - ONE_HOT[member.codes])[:, None]
    coverage = bases.sum(axis=2) @ weights / depth.diagonal()
    return Conservation(
        depth,
        compute_pair_fraction(bases, _CANONICAL),
        compute_pair_fraction(substitutions, _CANONICAL),
        compute_pair_fraction(bases, 1 - _CANONICAL),
        compute_pair_fraction(bases, _HYDROGEN_BONDS),
        coverage - substitutions.sum(axis=2) @ weights / depth.diagonal(),
        coverage,
    )

"""Structure-aware pairwise alignment of members to the references."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.alphabet import N
from knotfold_tool.prediction.consensus.members import Member
from knotfold_tool.prediction.consensus.pair_hmm import compute_match_probabilities
from knotfold_tool.prediction.consensus.sparse import Floats, SparseMatrix, add_triple_product

PROFILE_FEATURE_COUNT = 12
MIN_MATCH_PROBABILITY = 0.02
ONE_HOT = np.eye(N + 1, N, dtype=np.float32)
"""The indicator vector of each alphabet code; that of N is zero."""

_MIN_PARTNER_PROBABILITY = 0.02


@dataclass(frozen=True, eq=False)
class Profile:
    """What the pair HMM uses of one member.

    Attributes:
        features: For each nucleotide, its base, its probabilities of pairing upstream, downstream and not
            at all (as square roots), its base if unpaired, and a constant. Shape (length, 12).
        upstream: The probability of each 5′ partner of each nucleotide.
        downstream: The same for 3′ partners.
    """

    features: Floats
    upstream: SparseMatrix
    downstream: SparseMatrix

    @classmethod
    def from_member(cls, member: Member) -> Self:
        pairs, bases = member.nested, ONE_HOT[member.codes]
        states = np.column_stack((pairs.sum_rows(), pairs.sum_columns()))
        unpaired = (1 - states.sum(axis=1, keepdims=True)).clip(0)
        features = (bases, np.sqrt(states), np.sqrt(unpaired), bases * unpaired, np.ones_like(unpaired))
        kept = pairs.values > _MIN_PARTNER_PROBABILITY
        upstream = SparseMatrix(pairs.shape, pairs.rows[kept], pairs.columns[kept], pairs.values[kept])
        return cls(np.hstack(features, dtype=np.float32), upstream, upstream.transpose())


def compute_partner_agreement(reference: Profile, member: Profile, matches: SparseMatrix) -> Floats:
    """Return, for each two positions, the root of the probability that their pairing partners are aligned."""
    agreement = np.zeros(matches.shape, np.float32)
    add_triple_product(agreement, reference.upstream, matches, member.upstream)
    add_triple_product(agreement, reference.downstream, matches, member.downstream)
    return np.sqrt(agreement, out=agreement)


def compute_shared_pair_count(reference: Profile, member: Profile, matches: SparseMatrix) -> float:
    """Return the expected number of pairs of ``reference`` that are aligned to pairs of ``member``."""
    agreement = np.zeros(matches.shape, np.float32)
    add_triple_product(agreement, reference.upstream, matches, member.upstream)
    return float(agreement[matches.rows, matches.columns] @ matches.values)


def score_matches(reference: Profile, member: Profile, profile_weights: Floats) -> Floats:
    """Return the log emission odds of each ``[reference position, member position]``."""
    return reference.features @ profile_weights @ member.features.T


def align_scores(scores: Floats) -> tuple[SparseMatrix, float]:
    """Return the match probabilities and log partition function of the log odds ``scores`` (overwritten)."""
    log_partition = compute_match_probabilities(np.exp(scores, out=scores))
    return SparseMatrix.from_dense(scores, MIN_MATCH_PROBABILITY), log_partition


def match_columns(reference_columns: NDArray[np.int64], member_columns: NDArray[np.int64]) -> SparseMatrix:
    """Return the matches of two alignment rows, given the column of each of their nucleotides."""
    indices = member_columns[:-1].searchsorted(reference_columns)
    rows = np.flatnonzero(member_columns[indices] == reference_columns)
    shape = len(reference_columns), len(member_columns)
    return SparseMatrix.from_entries(shape, rows, indices[rows], np.ones(len(rows)))


def compute_identity(reference: Member, member: Member, matches: SparseMatrix) -> float:
    """Return the expected number of identical matches per nucleotide of the shorter sequence."""
    codes = member.codes[matches.columns]
    identical = (reference.codes[matches.rows] == codes) & (codes != N)
    return float(matches.values[identical].sum()) / min(matches.shape)

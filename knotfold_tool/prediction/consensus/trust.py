"""How far a given alignment is followed."""

from collections.abc import Sequence

import numpy as np

from knotfold_tool.prediction.consensus.members import Link, Member
from knotfold_tool.prediction.consensus.network import compute_classifier_logits, compute_sigmoid
from knotfold_tool.prediction.consensus.pairwise import (
    Profile,
    compute_identity,
    compute_shared_pair_count,
    match_columns,
)
from knotfold_tool.prediction.consensus.sparse import Floats, SparseMatrix
from knotfold_tool.prediction.consensus.weights import Weights

MIN_TRUST = 0.05
"""The trust in a plausible alignment that was made from sequence alone."""

_AGREEMENT_RANGE = 0.2, 0.4
"""Two rows go from implausible to plausible over this range of agreement with the pair HMM."""


def _get_given_matches(member: Member, link: Link) -> SparseMatrix:
    assert member.given_columns is not None and link.reference.given_columns is not None
    return match_columns(link.reference.given_columns, member.given_columns)


def compute_plausibility(member: Member, link: Link) -> float:
    """Return 0 if the given rows of ``link`` contradict its match probabilities, and 1 if they agree."""
    matches, given = link.matches, _get_given_matches(member, link)
    given_partners = np.full(len(link.reference), -1)
    given_partners[given.rows] = given.columns
    shared = matches.values[given_partners[matches.rows] == matches.columns].sum()
    return float(np.interp(shared / (matches.values @ matches.values + 1e-6), _AGREEMENT_RANGE, (0, 1)))


def compute_trust_features(references: Sequence[Member]) -> Floats:
    """Compare the given alignment with the pair HMM's, on average over the plausible pairs of references."""
    profiles = {reference: Profile.from_member(reference) for reference in references}
    rows, weights = [], []
    for rank, member in enumerate(references):
        for link in member.links[:rank]:
            given, pair = _get_given_matches(member, link), (profiles[link.reference], profiles[member])
            shorter = min(given.shape)
            gap_count = np.count_nonzero((np.diff(given.rows) > 1) | (np.diff(given.columns) > 1))
            pair_counts = [compute_shared_pair_count(*pair, matches) for matches in (given, link.matches)]
            rows.append(
                (
                    compute_identity(link.reference, member, given) - link.identity,
                    (pair_counts[0] - pair_counts[1]) / shorter,
                    gap_count / shorter,
                    (len(given.rows) - link.matches.values.sum()) / shorter,
                    link.identity,
                    link.matches.values @ link.matches.values / shorter,
                )
            )
            weights.append(compute_plausibility(member, link) + 1e-6)
    return np.average(np.array(rows), axis=0, weights=weights).astype(np.float32)


def assign_trust(members: Sequence[Member], references: Sequence[Member], weights: Weights) -> float:
    """Set the trust of each link, and return the fraction of the links whose given rows are plausible.

    An alignment that agrees with the structures more than a sequence aligner's would is trusted fully.
    """
    curated = compute_sigmoid(compute_classifier_logits(weights, "trust", compute_trust_features(references)))
    trust = float(np.interp(curated, (0.45, 0.85), (MIN_TRUST, 1)))
    plausibilities = []
    for member in members:
        for link in member.links:
            plausibilities.append(compute_plausibility(member, link))
            link.trust = trust * plausibilities[-1]
    return float(np.mean(plausibilities))

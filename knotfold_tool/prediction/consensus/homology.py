"""Detection of the members that are not homologous to the rest."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from knotfold_tool.core.alphabet import N
from knotfold_tool.prediction.consensus.members import Member
from knotfold_tool.prediction.consensus.network import compute_classifier_logits
from knotfold_tool.prediction.consensus.pairwise import Profile, compute_shared_pair_count
from knotfold_tool.prediction.consensus.references import compute_member_weight, compute_redundancy
from knotfold_tool.prediction.consensus.sparse import Floats, SparseMatrix
from knotfold_tool.prediction.consensus.weights import Weights

_MIN_HOMOLOGY_LOGIT = 2.5
_CERTAIN_IDENTITY = 0.8
"""Two sequences this similar are homologous, even if they are too short for a significant score."""


def compute_homology_features(
    reference: Profile, member: Profile, matches: SparseMatrix, log_partition: float, identity: float
) -> Floats:
    """Return the statistics of one pairwise alignment from which homology is judged."""
    shorter, longer = sorted(matches.shape)
    reference_means, member_means = reference.features.mean(axis=0), member.features.mean(axis=0)
    return np.array(
        [
            log_partition / shorter,
            identity,
            matches.values.sum() / shorter,
            matches.values @ matches.values / shorter,
            compute_shared_pair_count(reference, member, matches) / shorter,
            reference_means[:N] @ member_means[:N],
            reference_means[N : N + 3] @ member_means[N : N + 3],
            np.log(min(shorter, 500) / 100),
            np.log(min(longer / shorter, 5)),
        ],
        np.float32,
    )


def find_largest_family(
    members: Sequence[Member], references: Sequence[Member], weights: Weights
) -> list[Member]:
    """Return the largest set of members that are connected by homologous links.

    Near copies count once. A tie goes to the set with more input records, then to the earlier one.
    """
    homologs = {member: _find_homologs(member, weights) for member in members}
    components = {reference: {reference} for reference in references}
    for group in ({*homologs[member], *({member} & components.keys())} for member in members):
        merged = set().union(*(components[reference] for reference in group))
        components.update(dict.fromkeys(merged, merged))
    families: dict[int, list[Member]] = defaultdict(list)
    for member in members:
        reference = member if member in components else next(iter(homologs[member]), None)
        families[id(components[reference] if reference is not None else member)].append(member)

    def compute_novelty(member: Member) -> float:
        if member in components:
            return compute_member_weight(member)
        return 1 - float(compute_redundancy(max(link.identity for link in member.links)))

    def rank_family(family: list[Member]) -> tuple[int, int, int]:
        indices = [index for member in family for index in member.record_indices]
        return round(sum(map(compute_novelty, family))), len(indices), -min(indices)

    return max(families.values(), key=rank_family)


def _find_homologs(member: Member, weights: Weights) -> list[Member]:
    if not member.links:
        return []
    features = np.array([link.homology_features for link in member.links])
    return [
        link.reference
        for link, logit in zip(
            member.links, compute_classifier_logits(weights, "homology", features), strict=True
        )
        if logit > _MIN_HOMOLOGY_LOGIT or link.identity > _CERTAIN_IDENTITY
    ]

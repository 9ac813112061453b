"""The sequence of passes over a family. Each pass reads only what earlier passes wrote."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from knotfold_tool.models.hybrid.model import Hybrid
from knotfold_tool.prediction.consensus.conservation import compute_conservation
from knotfold_tool.prediction.consensus.homology import find_largest_family
from knotfold_tool.prediction.consensus.linking import link_members, realign_members
from knotfold_tool.prediction.consensus.members import MIN_PAIR_PROBABILITY, Mapper, Member
from knotfold_tool.prediction.consensus.network import compute_pair_logits, compute_sigmoid
from knotfold_tool.prediction.consensus.pair_features import build_pair_graph
from knotfold_tool.prediction.consensus.references import assign_link_weights, select_references
from knotfold_tool.prediction.consensus.refolding import (
    adopt_reference_pairs,
    fold_alone,
    fold_unpaired_regions,
    refold_member,
)
from knotfold_tool.prediction.consensus.sparse import SparseMatrix
from knotfold_tool.prediction.consensus.transfer import transfer_evidence
from knotfold_tool.prediction.consensus.trust import assign_trust
from knotfold_tool.prediction.consensus.weights import Weights

_MIN_PLAUSIBLE_FRACTION = 0.6
"""A given alignment keeps its columns if this fraction of its pairs of rows is plausible."""


@dataclass(frozen=True)
class FoldedFamily:
    """The homologous members, the references among them, and whether a given alignment is kept."""

    members: list[Member]
    references: list[Member]
    keeps_alignment: bool

    @property
    def record_indices(self) -> list[int]:
        """The indices of the input records that the members stand for, in ascending order."""
        return sorted(index for member in self.members for index in member.record_indices)


def fold_family(members: Sequence[Member], model: Hybrid, weights: Weights, mapper: Mapper) -> FoldedFamily:
    """Find the homologous members and, if there are several, set their ``links`` and ``refined``."""
    is_aligned = members[0].given_columns is not None
    if len(members) == 1:
        return FoldedFamily(list(members), list(members), is_aligned)
    list(mapper(partial(fold_alone, model=model), members))
    family, references = _link_homologs(members, weights, mapper)
    if len(family) == 1:
        return FoldedFamily(family, family, is_aligned)
    assign_link_weights(family)
    keeps_alignment = is_aligned and assign_trust(family, references, weights) >= _MIN_PLAUSIBLE_FRACTION
    realign_members(family, references, weights, mapper)

    transferred = {member: transfer_evidence(member) for member in family}
    recipients = [member for member in family if transferred[member] is not member.request.evidence]
    for member in recipients:
        member.request = replace(member.request, evidence=transferred[member])
    list(mapper(partial(fold_alone, model=model), recipients))

    refold_members(references, model, weights, mapper)
    realign_members(references, references, weights, mapper)
    list(mapper(adopt_reference_pairs, [member for member in family if member not in references]))
    list(mapper(partial(refine_member, weights=weights), family))
    return FoldedFamily(family, references, keeps_alignment)


def _link_homologs(
    members: Sequence[Member], weights: Weights, mapper: Mapper
) -> tuple[list[Member], list[Member]]:
    """Return the largest family and its references, with no link to any other member."""
    references = select_references(members)
    link_members(members, references, weights, mapper)
    family = find_largest_family(members, references, weights)
    if not set(references) <= set(family):
        references = select_references(family)
        link_members(family, references, weights, mapper)
    return family, references


def refold_members(members: Sequence[Member], model: Hybrid, weights: Weights, mapper: Mapper = map) -> None:
    """Replace each member's ``nested`` probabilities by using its references, and set ``crossing``."""

    def refold(member: Member) -> tuple[SparseMatrix, SparseMatrix]:
        conservation = compute_conservation(member)
        nested = refold_member(member, conservation, model.factors, weights["bonus"])
        return nested, fold_unpaired_regions(member, nested, conservation, model.factors)

    for member, (nested, crossing) in zip(members, list(mapper(refold, members)), strict=True):
        member.nested, member.crossing = nested, crossing


def refine_member(member: Member, weights: Weights) -> None:
    """Set ``member.refined`` to the pair network's probabilities."""
    graph = build_pair_graph(member, compute_conservation(member))
    values = compute_sigmoid(compute_pair_logits(weights, graph))
    kept = values > MIN_PAIR_PROBABILITY
    j, i = graph.ends[kept].T
    member.refined = SparseMatrix.from_entries(member.nested.shape, j, i, values[kept])

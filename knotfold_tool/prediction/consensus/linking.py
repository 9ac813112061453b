"""The passes that align every member to every reference."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from knotfold_tool.prediction.consensus.homology import compute_homology_features
from knotfold_tool.prediction.consensus.members import Link, Mapper, Member
from knotfold_tool.prediction.consensus.pairwise import (
    Profile,
    align_scores,
    compute_identity,
    compute_partner_agreement,
    match_columns,
    score_matches,
)
from knotfold_tool.prediction.consensus.weights import Weights

GIVEN_MATCH_LOG_ODDS = 4.0
"""What a fully trusted alignment adds to the score of each of its matches."""


def link_members(
    members: Sequence[Member], references: Sequence[Member], weights: Weights, mapper: Mapper = map
) -> None:
    """Align by sequence and single-sequence pairing profiles, ignoring any given alignment."""

    def create_link(member: Member, reference: Member, profile: Profile, reference_profile: Profile) -> Link:
        scores = score_matches(reference_profile, profile, weights["initial_profile"])
        matches, log_partition = align_scores(scores)
        identity = compute_identity(reference, member, matches)
        features = compute_homology_features(reference_profile, profile, matches, log_partition, identity)
        return Link(reference, matches, identity, features)

    _replace_links(members, references, create_link, mapper)


def realign_members(
    members: Sequence[Member], references: Sequence[Member], weights: Weights, mapper: Mapper = map
) -> None:
    """Align again, rewarding the given matches and the matches whose pairing partners are aligned."""

    def update_link(member: Member, reference: Member, profile: Profile, reference_profile: Profile) -> Link:
        link = member.get_link(reference)
        scores = score_matches(reference_profile, profile, weights["profile"])
        scores += weights["partner"] * compute_partner_agreement(reference_profile, profile, link.matches)
        if reference.given_columns is not None and member.given_columns is not None:
            given = match_columns(reference.given_columns, member.given_columns)
            scores[given.rows, given.columns] += GIVEN_MATCH_LOG_ODDS * link.trust
        return replace(link, matches=align_scores(scores)[0])

    _replace_links(members, references, update_link, mapper)


def _replace_links(
    members: Sequence[Member],
    references: Sequence[Member],
    compute_link: Callable[[Member, Member, Profile, Profile], Link],
    mapper: Mapper,
) -> None:
    """Set each member's links. Two references are aligned once, and share the result."""
    profiles = {reference: Profile.from_member(reference) for reference in references}
    ranks = {reference: rank for rank, reference in enumerate(references)}

    def compute_links(member: Member) -> list[Link]:
        profile = profiles.get(member) or Profile.from_member(member)
        return [
            compute_link(member, reference, profile, profiles[reference])
            for reference in references[: ranks.get(member)]
        ]

    for member, links in zip(members, list(mapper(compute_links, members)), strict=True):
        member.links = links
    for rank, member in enumerate(references):
        for link in member.links[:rank]:
            link.reference.links.append(replace(link, reference=member, matches=link.matches.transpose()))

"""The transfer of probing data and constraints from the references to a member."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.alphabet import A, C
from knotfold_tool.core.evidence import PROBES, Evidence, is_usable_profile
from knotfold_tool.prediction.consensus.members import Link, Member

_MIN_PROFILE_COVERAGE = 0.5
"""A nucleotide gets a reactivity if it is aligned to measured ones with this total probability."""
_MIN_CONSTRAINT_MATCH = 0.7
"""A constraint is transferred only through matches with this probability."""


def transfer_evidence(member: Member) -> Evidence:
    """Return the member's evidence, completed with the profiles and constraints of its references.

    Forced pairs are transferred where the member can form them. The nearest reference wins a conflict. If
    nothing is transferred, the result is ``member.request.evidence`` itself.
    """
    own = member.request.evidence
    links = sorted(
        (link for link in member.links if link.reference.request.evidence.kinds),
        key=lambda link: -link.identity,
    )
    changes: dict[str, Any] = {}
    for probe in PROBES:
        if getattr(own, probe) is None and is_usable_profile(
            profile := _average_profiles(member, links, probe)
        ):
            changes[probe] = profile
    if not own.has_constraints:
        changes |= _transfer_constraints(member, links)
    return Evidence(**vars(own) | changes) if changes else own


def _average_profiles(member: Member, links: list[Link], probe: str) -> NDArray[np.float64]:
    """Return the mean over aligned nucleotides of the references' profiles, each scaled to a mean of 1."""
    sums, coverage = np.zeros(len(member)), np.zeros(len(member))
    for link in links:
        if (profile := getattr(link.reference.request.evidence, probe)) is None:
            continue
        values = (profile / np.nanmean(profile.clip(0)))[link.matches.rows]
        weights = link.matches.values * ~np.isnan(values)
        sums += np.bincount(link.matches.columns, weights * np.nan_to_num(values), len(member))
        coverage += np.bincount(link.matches.columns, weights, len(member))
    is_measured = coverage > _MIN_PROFILE_COVERAGE
    if probe == "dms":
        is_measured &= (member.codes == A) | (member.codes == C)
    return np.divide(sums, coverage, out=np.full(len(member), np.nan), where=is_measured)


def _transfer_constraints(member: Member, links: list[Link]) -> dict[str, Any]:
    """Return the fields of ``Evidence`` for forced pairs and unpaired nucleotides, if any are transferred."""
    molecule, rules = member.request.molecule, member.request.rules
    is_free = np.ones(len(member) + 1, np.bool_)
    is_free[-1] = False  # The index of an unmatched nucleotide.
    pairs, unpaired = [], []
    for link in links:
        evidence, matches = link.reference.request.evidence, link.matches
        positions = np.full(len(link.reference), -1)
        confident = matches.values > _MIN_CONSTRAINT_MATCH
        positions[matches.rows[confident]] = matches.columns[confident]
        mapped = positions[evidence.forced_pairs]
        mapped = mapped[is_free[mapped].all(axis=1)]
        pairs.append(mapped[molecule.mask_allowed_pairs(mapped, rules)])
        unpaired.append(
            np.extract(is_free[positions[evidence.forced_unpaired]], positions[evidence.forced_unpaired])
        )
        is_free[pairs[-1]] = is_free[unpaired[-1]] = False
    if is_free[:-1].all():
        return {}
    return {"forced_pairs": np.concatenate(pairs), "forced_unpaired": np.concatenate(unpaired)}

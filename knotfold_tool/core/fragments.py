"""Fold requests for a subset or a permutation of a molecule's nucleotides."""

from dataclasses import replace
from typing import Any

import numpy as np

from knotfold_tool.core.arrays import Indices
from knotfold_tool.core.evidence import BASE_CONSTRAINTS, NO_EVIDENCE, PROBES, Evidence
from knotfold_tool.core.molecule import Molecule, PairRules
from knotfold_tool.core.pairs import find_keys
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.request import FoldRequest


def extract_fragment(request: FoldRequest, indices: Indices, rules: PairRules | None = None) -> FoldRequest:
    """Return the request for the nucleotides at `indices`, in that order, with other `rules` if given.

    A new strand starts wherever consecutive `indices` are not joined by the backbone. Only a rotation of a
    whole circle is circular. A base whose forced partner is outside the fragment is forced unpaired.
    """
    molecule = request.molecule
    following = molecule.backbone_neighbors[1]
    strand_starts = tuple((np.flatnonzero(following[indices[:-1]] != indices[1:]) + 1).tolist())
    sequence = np.frombuffer(molecule.sequence.encode(), np.uint8)[indices].tobytes().decode()
    is_circular = molecule.circular and len(indices) == len(molecule) and not strand_starts
    evidence = _extract_evidence(request.evidence, indices)
    return FoldRequest(Molecule(sequence, strand_starts, is_circular), evidence, rules or request.rules)


def release_distant_forced_pairs(request: FoldRequest) -> FoldRequest:
    """Return `request` with the bases of each forced pair beyond ``max_span`` forced unpaired instead.

    A model scores no such pair. The decoder, which gets the original request, adds it to the structure.
    """
    evidence, max_span = request.evidence, request.rules.max_span
    if max_span is None or not len(evidence.forced_pairs):
        return request
    pairs = evidence.forced_pairs
    is_near = request.molecule.mask_allowed_pairs(pairs, PairRules("any", 0, True, max_span))
    unpaired = np.append(evidence.forced_unpaired, pairs[~is_near])
    return replace(request, evidence=replace(evidence, forced_pairs=pairs[is_near], forced_unpaired=unpaired))


def map_probabilities(probabilities: PairProbabilities, indices: Indices, length: int) -> PairProbabilities:
    """Return the `probabilities` of the fragment at `indices` in the coordinates of the whole molecule."""
    pairs = np.sort(indices[probabilities.pairs])
    return PairProbabilities(length, pairs, probabilities.values, probabilities.reference)


def _extract_evidence(evidence: Evidence, indices: Indices) -> Evidence:
    if evidence is NO_EVIDENCE:
        return evidence
    order = np.argsort(indices)

    def map_indices(original: Indices) -> Indices:
        """Return the index in the fragment of each of `original`, or -1 if it is outside."""
        return np.append(order, -1)[find_keys(indices[order], original)]

    pairs = map_indices(evidence.forced_pairs)
    is_complete = (pairs >= 0).all(axis=1)
    constraints = {name: map_indices(getattr(evidence, name)) for name in BASE_CONSTRAINTS.values()}
    constraints["forced_unpaired"] = np.append(constraints["forced_unpaired"], pairs[~is_complete])
    fields: dict[str, Any] = {name: mapped[mapped >= 0] for name, mapped in constraints.items()}
    for probe in PROBES:
        if (profile := getattr(evidence, probe)) is not None:
            fields[probe] = profile[indices]
    return Evidence(forced_pairs=pairs[is_complete], **fields)

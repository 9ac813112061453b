"""Base-pair probabilities of a complex of strands, or of a circular RNA.

The networks score only linear strands. Their probabilities bias the partition functions of the whole
molecule, supply the intramolecular pseudoknots, and are averaged with the result.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.alphabet import N
from knotfold_tool.core.arrays import Floats, Indices, ProbabilityArray
from knotfold_tool.core.fragments import extract_fragment
from knotfold_tool.core.molecule import Molecule
from knotfold_tool.core.pairs import Pairs, create_empty_indices, mask_crossing_pairs
from knotfold_tool.core.probabilities import MIN_PROBABILITY
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.decode import nested
from knotfold_tool.energy import parameters as p
from knotfold_tool.energy.partition import compute_pair_probabilities_for_sets
from knotfold_tool.energy.restraints import Restraints
from knotfold_tool.models.base import MIN_SEQUENCE_LENGTH, ScoredPairs
from knotfold_tool.models.hybrid.thermodynamics import average_weight_sets

LinearScorer = Callable[[Sequence[FoldRequest]], list[ScoredPairs]]

NETWORK_SHARE = 0.5
"""The networks' share in the probability of an intramolecular pair."""
BONUS_OFFSET, BONUS_SCALE, BONUS_EXPONENT = 0.02, 0.35, 0.25
"""An intramolecular pair of network probability p has the factor ``((p + offset) / scale) ** exponent``."""
MIN_KNOT_PROBABILITY = 0.25
MIN_KNOT_BASE_FACTOR = 0.05
"""A base of a pseudoknot has at least this factor for another pair, so that a long helix can displace it."""
KISSING_ASSOCIATION_FACTOR = 0.01
"""`Restraints.association_factor` for intermolecular helices that cross the nested structure."""
DUPLEX_SHARE = 0.3
"""The share, in the probability of an intermolecular pair, of an ensemble without intramolecular pairs."""
MIN_ACCESSIBILITY, ACCESSIBILITY_EXPONENT = 0.02, 0.5
"""There, a base's factor is this power of its probability of being unpaired in its strand alone."""
COMPLEX_INVERSE_TEMPERATURE = 0.8
"""Multiplies every weight of a complex, which gives fewer false helices between unrelated strands."""


def score_complex(
    request: FoldRequest, factor_sets: Floats, restraints: Restraints, score_linear: LinearScorer
) -> ScoredPairs:
    """Return the pair probabilities of a molecule that has several strands or is circular.

    Args:
        request: The molecule with its evidence and pair rules.
        factor_sets: The Boltzmann factors of the learned and the Turner weight set.
        restraints: The request's restraints, including the factors of its probing data.
        score_linear: Returns the model's scores for requests of one linear strand each.
    """
    molecule = request.molecule
    factor_sets = _adapt_factors(factor_sets) if molecule.strand_starts else factor_sets
    # Every matrix holds the pair i < j at [j, i].
    is_intermolecular = molecule.strand_indices[:, None] > molecule.strand_indices
    network = _score_linear_views(request, score_linear)

    def fold(base_factors: Floats, bonus: NDArray[Any], association_factor: float = 1.0) -> ProbabilityArray:
        weighted = restraints._replace(factor=base_factors, association_factor=association_factor)
        matrices = compute_pair_probabilities_for_sets(molecule.codes, factor_sets, weighted, bonus)
        return average_weight_sets(matrices)

    knot_pairs = _find_pseudoknot_pairs(network)
    knot_values = network[knot_pairs[:, 1], knot_pairs[:, 0]]
    in_knot = np.bincount(knot_pairs.ravel(), knot_values.repeat(2), len(molecule))
    probabilities = fold(
        restraints.factor * np.maximum(1 - in_knot, MIN_KNOT_BASE_FACTOR),
        np.where(is_intermolecular, 1, ((network + BONUS_OFFSET) / BONUS_SCALE) ** BONUS_EXPONENT),
    )
    unpaired = _compute_unpaired(probabilities)
    probabilities[knot_pairs[:, 1], knot_pairs[:, 0]] += knot_values * unpaired[knot_pairs].min(axis=1)

    # The networks' pairs count as far as no other strand takes their bases.
    unbound = _compute_unpaired(probabilities * is_intermolecular)
    _mix(
        probabilities,
        network * np.minimum.outer(unbound, unbound),
        NETWORK_SHARE * ~is_intermolecular,
        request,
    )

    if molecule.strand_starts:
        # The bases that remain unpaired, such as those of two hairpin loops, can form crossing helices.
        unpaired = _compute_unpaired(probabilities)
        kissing = fold(
            np.minimum(restraints.factor, 1) * unpaired, is_intermolecular, KISSING_ASSOCIATION_FACTOR
        )
        probabilities += kissing * np.minimum.outer(unpaired, unpaired)

        accessibility = np.maximum(_compute_unpaired(network), MIN_ACCESSIBILITY) ** ACCESSIBILITY_EXPONENT
        duplex = fold(restraints.factor * accessibility, is_intermolecular)
        _mix(probabilities, duplex, DUPLEX_SHARE * is_intermolecular, request)
    j, i = np.nonzero(probabilities >= MIN_PROBABILITY)
    return np.column_stack((i, j)), probabilities[j, i], None


def _adapt_factors(factor_sets: Floats) -> Floats:
    """Return the factors for a complex, in which a strand end next to a helix counts as an average base.

    The learned weights reward a helix between both ends of a sequence, because annotated RNAs are trimmed to
    one. That would attract a short strand to the end of its target.
    """
    weights = np.log(factor_sets)
    mismatches = weights[:, p.EXTERIOR : p.EXTERIOR + p.CONTEXTS].reshape(-1, 6, 5, 5)
    mismatches[..., N, :N] = mismatches[..., :N, :N].mean(axis=-2)
    mismatches[..., N] = mismatches[..., :N].mean(axis=-1)
    weights[:, p.EXTERIOR : p.EXTERIOR + p.CONTEXTS] = mismatches.reshape(len(weights), -1)
    return np.exp(COMPLEX_INVERSE_TEMPERATURE * weights)


def _mix(
    probabilities: ProbabilityArray,
    other: ProbabilityArray,
    shares: NDArray[np.floating],
    request: FoldRequest,
) -> None:
    """Move `probabilities` towards `other` by `shares`, except at bases that must pair with any partner."""
    evidence = request.evidence
    constrained = np.concatenate((evidence.forced_paired, evidence.forced_opening, evidence.forced_closing))
    shares[constrained] = shares[:, constrained] = 0
    probabilities += shares * (other - probabilities)


def _score_linear_views(request: FoldRequest, score_linear: LinearScorer) -> ProbabilityArray:
    """Return the model's probabilities for each strand alone, or for a circle opened at opposite sites."""
    molecule, length = request.molecule, len(request.molecule)
    if molecule.circular:
        views = [np.arange(length), np.roll(np.arange(length), length // 2)]
    else:
        bounds = pairwise((0, *molecule.strand_starts, length))
        views = [np.arange(start, stop) for start, stop in bounds if stop - start >= MIN_SEQUENCE_LENGTH]
    matrix = np.zeros((length, length), np.float32)
    results = score_linear([_extract_linear_request(request, indices) for indices in views])
    for indices, (view_pairs, values, _) in zip(views, results, strict=True):
        pairs = np.sort(indices[view_pairs])
        weights = molecule.mask_allowed_pairs(pairs, request.rules).astype(np.float32)
        if molecule.circular:
            # A view counts for a pair only if it was opened outside the shorter of the pair's two arcs.
            is_intact = [np.ptp((pairs - each[0]) % length, axis=1) <= length // 2 for each in views]
            weights *= (np.ptp(view_pairs, axis=1) <= length // 2) / np.sum(is_intact, axis=0).clip(min=1)
        matrix[pairs[:, 1], pairs[:, 0]] += weights * values
    totals = np.maximum(matrix.sum(axis=0) + matrix.sum(axis=1), 1)
    return matrix / np.maximum.outer(totals, totals)


def _extract_linear_request(request: FoldRequest, indices: Indices) -> FoldRequest:
    """Return the bases at `indices` as a linear strand, without the constraints that name no partner."""
    fragment, empty = extract_fragment(request, indices), create_empty_indices()
    evidence = fragment.evidence
    if evidence.has_partnerless_constraints:
        evidence = replace(evidence, forced_paired=empty, forced_opening=empty, forced_closing=empty)
    return FoldRequest(Molecule(fragment.molecule.sequence), evidence, request.rules)


def _find_pseudoknot_pairs(matrix: ProbabilityArray) -> Pairs:
    """Return the probable pairs that cross the best nested structure and share no base with it."""
    pairs = np.ascontiguousarray(np.argwhere(matrix.T > MIN_KNOT_PROBABILITY))
    costs = -matrix[pairs[:, 1], pairs[:, 0]].astype(np.float64)
    nested_pairs = pairs[nested.solve(pairs, costs, np.ones(len(matrix), np.int64))]
    others = pairs[~np.isin(pairs, nested_pairs).any(axis=1)]
    return others[np.array([mask_crossing_pairs(nested_pairs, i, j).any() for i, j in others], bool)]


def _compute_unpaired(matrix: ProbabilityArray) -> ProbabilityArray:
    """Return each base's probability of being in none of the pairs of `matrix`."""
    return np.maximum(1 - matrix.sum(axis=0) - matrix.sum(axis=1), 0)

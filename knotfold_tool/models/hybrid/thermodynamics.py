"""The partition functions of one RNA, under its probing data and constraints."""

from typing import NamedTuple

import numpy as np

from knotfold_tool.core.alphabet import CANONICAL
from knotfold_tool.core.arrays import Codes, Floats
from knotfold_tool.core.pairs import Pairs
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.energy.partition import compute_pair_probabilities_for_sets
from knotfold_tool.energy.restraints import Restraints, build_restraints
from knotfold_tool.models.hybrid.cascade import Proposal
from knotfold_tool.models.hybrid.features import Features
from knotfold_tool.models.hybrid.probing import compute_log_factors, normalize_reactivities
from knotfold_tool.models.hybrid.repeats import select_repeat_register

TURNER_SHARE = 0.35
"""The Turner weights' share in the mean of the two partition functions."""
MIN_GUIDE_PROBABILITY = 0.6
"""A pair guides the partition functions if the specialist gives both of its bases this probability."""
GUIDE_FACTOR = np.exp(3.0)
"""The Boltzmann factor of each base of a guiding pair."""


class Thermodynamics(NamedTuple):
    """Pair probabilities, at ``[j, i]``, under each weight set and in the mean, with their inputs."""

    codes: Codes
    factors: Floats
    learned: Features
    turner: Features
    mean: Features
    reactivities: Floats
    log_factors: Floats
    restraints: Restraints


def compute_thermodynamics(
    request: FoldRequest, factors: Floats, probing_weights: Floats, select_register: bool = True
) -> Thermodynamics:
    """Run the partition functions.

    Args:
        request: The molecule and its evidence.
        factors: The Boltzmann factors of the learned and the Turner weight set, shape (2, ``SIZE``).
        probing_weights: See ``probing.compute_log_factors``.
        select_register: Whether tandem repeats are restricted to one register; see ``repeats``.
    """
    codes = request.molecule.codes
    reactivities, log_factors, restraints = apply_evidence(request, probing_weights)
    matrices = _compute_matrices(codes, factors, restraints)
    if select_register and (
        restricted := select_repeat_register(codes, factors[-1], restraints, matrices[2])
    ):
        restraints, matrices = restricted, _compute_matrices(codes, factors, restricted)
    return Thermodynamics(codes, factors, *matrices, reactivities, log_factors, restraints)


def apply_evidence(request: FoldRequest, probing_weights: Floats) -> tuple[Floats, Floats, Restraints]:
    """Return the normalized reactivities, their log Boltzmann factors, and the restraints with those."""
    codes = request.molecule.codes
    reactivities = normalize_reactivities(codes, request.evidence)
    if not request.evidence.has_reactivities:
        return reactivities, np.zeros(len(codes)), build_restraints(request)
    log_factors = compute_log_factors(codes, reactivities, probing_weights)
    return reactivities, log_factors, build_restraints(request, np.exp(log_factors))


def compute_conditional_probabilities(
    codes: Codes, factors: Floats, restraints: Restraints, pairs: Pairs
) -> Features:
    """Return the mean probabilities, at ``[j, i]``, in the ensemble that completes ``pairs``.

    The bases of ``pairs`` can take no other partner, so a pseudoknot's stem stays unpaired and inaccessible.
    A pair that conflicts with ``restraints`` is ignored.
    """
    pairs = pairs[(restraints.partner[pairs] < 0).all(1)]
    factor, partner = restraints.factor.copy(), restraints.partner.copy()
    factor[pairs] *= GUIDE_FACTOR
    partner[pairs] = pairs[:, ::-1]
    return _compute_matrices(codes, factors, restraints._replace(factor=factor, partner=partner))[2]


def compute_guided_probabilities(thermodynamics: Thermodynamics, proposal: Proposal) -> Features | None:
    """Return the probabilities given the specialist's confident pairs, or None if there are no such pairs."""
    if not proposal.specialized.any():
        return None
    codes, best = thermodynamics.codes, proposal.partners[:, 0]
    confident = (proposal.probabilities[:, 0] * proposal.specialized > MIN_GUIDE_PROBABILITY) & (
        best < len(best)
    )
    i = np.flatnonzero(confident & (best > np.arange(len(best))))
    j = best[i]
    pairs = np.column_stack((i, j))[confident[j] & (best[j] == i) & CANONICAL[codes[i], codes[j]]]
    if not len(pairs):
        return None
    return compute_conditional_probabilities(codes, thermodynamics.factors, thermodynamics.restraints, pairs)


def average_weight_sets(matrices: Features) -> Features:
    """Return the mean of the learned and the Turner set's probabilities, given with shape (sets, L, L)."""
    return (1 - TURNER_SHARE) * matrices[0] + TURNER_SHARE * matrices[-1]


def _compute_matrices(
    codes: Codes, factors: Floats, restraints: Restraints
) -> tuple[Features, Features, Features]:
    """Return the learned set's, the Turner set's and the mean probabilities."""
    learned, turner = compute_pair_probabilities_for_sets(codes, factors, restraints)
    mean = turner - learned
    mean *= TURNER_SHARE
    mean += learned
    return learned, turner, mean

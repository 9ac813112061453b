"""Partition functions of one member, alone or with Boltzmann factors from its references."""

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.alphabet import CANONICAL
from knotfold_tool.energy.partition import compute_pair_probabilities_for_sets
from knotfold_tool.energy.restraints import build_restraints
from knotfold_tool.models.hybrid.model import Hybrid
from knotfold_tool.prediction.consensus.conservation import Conservation
from knotfold_tool.prediction.consensus.members import (
    MIN_PAIR_PROBABILITY,
    Member,
    compute_paired_probabilities,
)
from knotfold_tool.prediction.consensus.sparse import Floats, SparseMatrix

BONUS_FEATURE_COUNT = 9
GATE_COUNT = 3

_MIN_LOG_BONUS = -2.5
"""Pairs with a lower log Boltzmann factor are excluded, which speeds up the partition function."""
_MAX_ENERGY_DISCOUNT = 0.55
"""A member's own energies are reduced by up to this fraction as its references add information."""
_CROSSING_INCONSISTENCY, _CROSSING_COVARIATION, _CROSSING_BIAS = -3.0, 3.0, 0.5
"""The log Boltzmann factor of a pair in the second partition function, which only proposes candidates."""


def fold_alone(member: Member, model: Hybrid) -> None:
    """Set ``member.single`` and ``member.nested`` to the mean under the model's sets of energy weights."""
    thermodynamics = model.compute_thermodynamics(member.request)
    member.single = member.nested = SparseMatrix.from_dense(thermodynamics.mean, MIN_PAIR_PROBABILITY)
    member.base_factors = np.exp(thermodynamics.log_factors)


def project_root_probabilities(member: Member) -> Floats:
    """Project the square roots of the references' own probabilities, which reward agreement more."""
    return member.project_pairs(lambda other: other.single.replace_values(np.sqrt(other.single.values)))


def compute_bonus_features(member: Member, conservation: Conservation) -> tuple[Floats, Floats]:
    """Return the gates and features of each pair. Its log Boltzmann factor is bilinear in the two.

    Returns:
        Arrays of shape (``GATE_COUNT``, length²) and (``BONUS_FEATURE_COUNT``, length²). The gates are zero
        where no reference adds information, and grow with the number of references and the alignment's trust.
    """
    depth = conservation.depth
    features = np.empty((BONUS_FEATURE_COUNT, *depth.shape), np.float32)
    extrinsic = member.project_pairs(lambda other: other.nested) / depth
    features[0] = 1
    features[1] = np.log(extrinsic + 0.01) / 4 + 1
    features[2] = np.log(project_root_probabilities(member) / depth + 0.02) / 4 + 1
    features[3] = np.sqrt(conservation.covarying.clip(0))
    features[4] = conservation.canonical
    features[5] = conservation.covarying
    features[6] = conservation.inconsistent
    features[7] = conservation.strength
    features[8] = extrinsic
    gates = np.empty((GATE_COUNT, *depth.shape), np.float32)
    gates[0] = depth / (depth + 0.3)
    gates[1] = depth / (depth + 4)
    gates[2] = gates[1] * member.trust
    return gates.reshape(GATE_COUNT, -1), features.reshape(BONUS_FEATURE_COUNT, -1)


def compute_bonus_probabilities(
    member: Member, factors: NDArray[np.float64], log_bonus: Floats, blocking: Floats | float = 1.0
) -> Floats:
    """Return the dense pair probabilities under a log factor per pair and a factor per nucleotide.

    They are the mean over the sets of energy weights, which are the rows of ``factors``.
    """
    restraints = build_restraints(member.request, member.base_factors)
    restraints = restraints._replace(factor=restraints.factor * blocking)
    bonus = np.exp(log_bonus.clip(_MIN_LOG_BONUS, 6)) * (log_bonus > _MIN_LOG_BONUS)
    bonus = bonus.astype(np.float64).reshape(len(member), -1)
    depth = float(member.link_weights.sum())
    exponent = 1 - _MAX_ENERGY_DISCOUNT * depth / (depth + 0.7)
    return compute_pair_probabilities_for_sets(member.codes, factors**exponent, restraints, bonus).mean(
        axis=0
    )


def refold_member(
    member: Member, conservation: Conservation, factors: NDArray[np.float64], bonus_weights: Floats
) -> SparseMatrix:
    """Return the nested pair probabilities of ``member``, given those of its references."""
    gates, features = compute_bonus_features(member, conservation)
    log_bonus = np.einsum("gp,gp->p", bonus_weights @ features, gates)
    return SparseMatrix.from_dense(
        compute_bonus_probabilities(member, factors, log_bonus), MIN_PAIR_PROBABILITY
    )


def fold_unpaired_regions(
    member: Member, nested: SparseMatrix, conservation: Conservation, factors: NDArray[np.float64]
) -> SparseMatrix:
    """Return the probabilities of a second layer of pairs, which may cross ``nested``."""
    unpaired = 1 - compute_paired_probabilities(nested)
    log_bonus = (
        _CROSSING_BIAS
        + _CROSSING_INCONSISTENCY * (1 - conservation.canonical)
        + _CROSSING_COVARIATION * conservation.covarying
    )
    blocking = np.where(unpaired > 0.05, unpaired, 0)
    return SparseMatrix.from_dense(compute_bonus_probabilities(member, factors, log_bonus, blocking), 0.01)


def adopt_reference_pairs(member: Member) -> None:
    """Set ``nested`` and ``crossing`` of a non-reference member by projection instead of refolding."""
    depth, is_canonical = member.compute_depth(), CANONICAL[member.codes][:, member.codes]
    member.nested, member.crossing = (
        SparseMatrix.from_dense(np.tril(projected / depth * is_canonical), MIN_PAIR_PROBABILITY)
        for projected in (
            member.project_pairs(lambda other: other.nested),
            member.project_pairs(lambda other: other.crossing),
        )
    )

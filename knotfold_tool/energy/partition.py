"""Base-pair probabilities and expected counts over all nested structures of a molecule."""

from typing import NamedTuple

import numpy as np

from knotfold_tool.core.arrays import Codes, Floats, ProbabilityArray
from knotfold_tool.energy.counts import sum_counts
from knotfold_tool.energy.cyclic import compute_cyclic_probabilities
from knotfold_tool.energy.inside import run_inside_pass
from knotfold_tool.energy.loops import USAGE_COLUMN_COUNT
from knotfold_tool.energy.outside import run_outside_pass
from knotfold_tool.energy.restraints import Restraints
from knotfold_tool.energy.simd import LANE_COUNT
from knotfold_tool.energy.tables import allocate_tables, build_fold_input

NO_BONUS = np.empty((0, 0))


class Ensembles(NamedTuple):
    """The Boltzmann ensemble under each of several weight sets.

    Attributes:
        log_z: Shape (sets,). The logarithm of the partition function.
        probabilities: Shape (sets, length, length). The probability of pair ``i < j`` is at ``[set, j, i]``.
    """

    log_z: Floats
    probabilities: ProbabilityArray


class Expectation(NamedTuple):
    """The Boltzmann ensemble under one weight set, with the gradient that training uses.

    Attributes:
        log_z: The logarithm of the partition function.
        probabilities: Shape (length, length). The probability of pair ``i < j`` is at ``[j, i]``.
        counts: The gradient of `log_z` with respect to the weights; 0 for `parameters.PER_BASE_TERMS`.
    """

    log_z: float
    probabilities: ProbabilityArray
    counts: Floats


def compute_ensembles(
    codes: Codes, factor_sets: Floats, restraints: Restraints, bonus: Floats = NO_BONUS
) -> Ensembles:
    """Return the ensemble of a strand, a complex or a circle. Two weight sets take as long as one.

    Args:
        codes: Shape (length,). The alphabet codes of all strands, concatenated.
        factor_sets: Shape (sets, `parameters.SIZE`). Each row is ``exp(weights)``.
        restraints: The molecule's topology and constraints, from `restraints.build_restraints`.
        bonus: Shape (length, length). ``bonus[j, i]`` multiplies the weight of each structure that contains
            the pair ``i < j``.
    """
    set_count, length = len(factor_sets), len(codes)
    log_z, probabilities = np.empty(set_count), np.zeros((set_count, length, length), np.float32)
    for first_set in range(0, set_count, LANE_COUNT):
        sets = slice(first_set, first_set + LANE_COUNT)
        if restraints.is_single_linear_strand:
            fold = build_fold_input(codes, factor_sets[sets], restraints, bonus)
            tables, d_multi = allocate_tables(fold, is_temporary=True)
            run_inside_pass(fold, tables)
            run_outside_pass(fold, tables, d_multi, probabilities[sets])
            lanes = tables.compute_log_prefixes()[-1]
        else:
            lanes = compute_cyclic_probabilities(
                codes, factor_sets[sets], restraints, bonus, probabilities[sets]
            )
        log_z[sets] = lanes[: set_count - first_set]
    return Ensembles(log_z, probabilities)


def compute_pair_probabilities_for_sets(
    codes: Codes, factor_sets: Floats, restraints: Restraints, bonus: Floats = NO_BONUS
) -> ProbabilityArray:
    """Return the probabilities of `compute_ensembles`: shape (sets, length, length), at ``[set, j, i]``."""
    return compute_ensembles(codes, factor_sets, restraints, bonus).probabilities


def compute_pair_probabilities(
    codes: Codes, factors: Floats, restraints: Restraints, bonus: Floats = NO_BONUS
) -> ProbabilityArray:
    """Return the probabilities under one set of `factors`: shape (length, length), at ``[j, i]``."""
    return compute_ensembles(codes, factors[None], restraints, bonus).probabilities[0]


def compute_expectation(
    codes: Codes, factors: Floats, restraints: Restraints, bonus: Floats = NO_BONUS
) -> Expectation:
    """Return the ensemble of a single linear strand under one set of `factors`, with expected counts.

    The other arguments are those of `compute_ensembles`.
    """
    if not restraints.is_single_linear_strand:
        raise ValueError("expected counts require `restraints` without `strand_starts` or `circular`")
    fold = build_fold_input(codes, factors[None], restraints, bonus)
    tables, d_multi = allocate_tables(fold, is_temporary=True)
    usage = np.empty((len(tables.pair_starts), USAGE_COLUMN_COUNT, LANE_COUNT))
    probabilities = np.zeros((1, len(codes), len(codes)), np.float32)
    run_inside_pass(fold, tables, usage=usage)
    run_outside_pass(fold, tables, d_multi, probabilities, usage)
    log_z = float(tables.compute_log_prefixes()[-1, 0])
    return Expectation(log_z, probabilities[0], sum_counts(fold, tables, usage))

"""The final pair probabilities of a member: the pair network's, combined with the single-sequence model's."""

from collections.abc import Sequence

import numpy as np

from knotfold_tool.core.alphabet import N
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.prediction.consensus.members import MIN_PAIR_PROBABILITY, Member
from knotfold_tool.prediction.consensus.sparse import SparseMatrix

_THRESHOLD = 0.3
_MODEL_WEIGHTS = 0.3, 0.9
_AGREEMENT_GAINS = 0.0, 0.15
"""The model's weight rises over `_MODEL_WEIGHTS` as its agreement gain rises over this range."""
_HALF_SATURATION_DEPTH = 0.05
"""The weight of aligned references at which the family and the member alone count equally."""
_COVERAGE_RANGE = 0.2, 0.6
"""A nucleotide goes from an insertion to a family position over this fraction of matching references."""


def compute_reference_probability(default_penalty: float) -> float:
    """Return the reference under which a decoder with ``default_penalty`` cuts at ``_THRESHOLD``."""
    return float(1 / (1 + np.exp(default_penalty) * (1 - _THRESHOLD) / _THRESHOLD))


def convert_to_sparse(probabilities: PairProbabilities) -> SparseMatrix:
    """Return the pairs above ``MIN_PAIR_PROBABILITY`` at ``[j, i]``."""
    kept = probabilities.values > MIN_PAIR_PROBABILITY
    i, j = probabilities.pairs[kept].T
    return SparseMatrix.from_entries((probabilities.length,) * 2, j, i, probabilities.values[kept])


def compute_agreement_gain(references: Sequence[Member]) -> float:
    """Return how much more the references agree under the model than under the energy model alone.

    It is large for a family that the model knows, where the model is the more accurate.
    """
    shared, totals = np.zeros(2), np.full(2, 1e-6)
    for member in references:
        depth = member.compute_depth()
        for index, get_pairs in enumerate((lambda each: each.modeled, lambda each: each.single)):
            own = get_pairs(member)
            cells = own.rows, own.columns
            shared[index] += own.values @ member.project_pairs(get_pairs)[cells]
            totals[index] += own.values @ depth[cells]
    agreements = shared / totals
    return float(agreements[0] - agreements[1])


def blend_probabilities(member: Member, agreement_gain: float, reference: float) -> PairProbabilities:
    """Return the probabilities of ``member``, which approach its own where no reference is aligned.

    Args:
        member: A member whose references, like itself, have ``refined`` and ``modeled``.
        agreement_gain: The result of ``compute_agreement_gain`` for the family.
        reference: The result of ``compute_reference_probability``.
    """
    depth, own = member.compute_depth(), member.modeled.to_dense()
    modeled = (member.project_pairs(lambda each: each.modeled) + own) / (depth + 1)
    single = (member.project_pairs(lambda each: each.single) + member.single.to_dense()) / (depth + 1)
    model_weight = float(np.interp(agreement_gain, _AGREEMENT_GAINS, _MODEL_WEIGHTS))
    # What the model adds to the partition functions across the family is mostly pseudoknots.
    refined = member.refined.to_dense() + (modeled - single).clip(0)
    family = (1 - model_weight) * refined + model_weight * modeled
    spanning = depth.diagonal()
    coverage = member.link_weights @ member.compute_coverage() / spanning
    gates = spanning / (spanning + _HALF_SATURATION_DEPTH) * np.interp(coverage, _COVERAGE_RANGE, (0, 1))
    gates = gates.astype(np.float32)
    blended = own + np.maximum(gates, gates[:, None]) * (family - own)
    j, i = np.nonzero(blended > MIN_PAIR_PROBABILITY)
    pairs, (molecule, rules) = np.column_stack((i, j)), (member.request.molecule, member.request.rules)
    allowed = molecule.mask_allowed_pairs(pairs, rules) & (molecule.codes[pairs] != N).all(axis=1)
    values = blended[j, i][allowed].clip(max=1).astype(np.float64)
    probabilities = PairProbabilities(len(member), pairs[allowed], values, np.full(len(values), reference))
    return probabilities.normalize(rules.max_partners)

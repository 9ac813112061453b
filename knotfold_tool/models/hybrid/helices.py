"""The stable-helix rule, which models of formats 1 and 2 depend on.

Those models were trained on consensus labels, in which a helix that only one family member has is unpaired.
They drop such a helix even if it is a designed hairpin, and this rule restores it.
"""

import numpy as np
from numba.extending import register_jitable

from knotfold_tool.core.alphabet import G, U
from knotfold_tool.core.arrays import Codes, Floats, Indices
from knotfold_tool.core.pairs import Pairs
from knotfold_tool.energy import parameters
from knotfold_tool.models.hybrid.features import Features, get_stack_score
from knotfold_tool.models.hybrid.graph import Graph
from knotfold_tool.models.hybrid.thermodynamics import Thermodynamics
from knotfold_tool.runtime.jit import kernel

_FILLING_STABILITY = 12.0, 20.0
"""The stabilities in kT (about 3 per pair) from which a helix takes unpaired bases in part and in full."""
_DISPLACING_STABILITY = 24.0, 32.0
"""The same for the bases of other pairs."""
_MIN_LONG_LOOP_SPAN, _LONG_LOOP_PENALTY = 9, 9.0
_WOBBLE_PENALTY = 1.5
"""Replaces the score of a stack with a G-U pair, since random helices are rich in those."""
_MAJORITY = 0.5


def restore_stable_helices(thermodynamics: Thermodynamics, graph: Graph, refined: Features) -> Features:
    """Return ``refined`` with the pairs of stable helices raised toward their thermodynamic probabilities."""
    stack_scores = np.log(thermodynamics.factors[-1, parameters.STACK : parameters.SMALL_LOOP])
    base_factors, thermodynamic = thermodynamics.restraints.factor, graph.thermodynamic_probabilities
    return _restore_stable_helices(
        thermodynamics.codes, stack_scores, base_factors, graph.pairs, graph.stacked, thermodynamic, refined
    )


@kernel
def _restore_stable_helices(
    codes: Codes,
    stack_scores: Floats,
    base_factors: Floats,
    pairs: Pairs,
    stacked: Indices,
    thermodynamic: Features,
    refined: Features,
) -> Features:
    stability = _compute_stability(codes, stack_scores, base_factors, pairs, stacked, thermodynamic)
    values, gained = refined.copy(), np.zeros(len(codes))
    for row in range(len(pairs)):
        raised = _interpolate(stability[row], _DISPLACING_STABILITY) * thermodynamic[row]
        if raised > values[row]:
            # Conflicting pairs lose only the share that this pair gains, so a triple on a kept helix stays.
            gained[pairs[row, 0]] = gained[pairs[row, 1]] = raised - values[row]
            values[row] = raised
    paired, partner = np.zeros(len(codes)), np.arange(len(codes))
    for row in range(len(pairs)):
        i, j = pairs[row, 0], pairs[row, 1]
        if thermodynamic[row] <= _MAJORITY:
            values[row] *= 1 - max(gained[i], gained[j])
        paired[i] += values[row]
        paired[j] += values[row]
        if values[row] > _MAJORITY:
            partner[i], partner[j] = j, i
    for row in range(len(pairs)):
        i, j = pairs[row, 0], pairs[row, 1]
        available = 1 + values[row] - max(paired[i], paired[j])
        # The fourth power keeps the consensus where the partition functions are uncertain.
        raised = _interpolate(stability[row], _FILLING_STABILITY) * thermodynamic[row] ** 4 * available
        if raised > values[row] and not _is_crossed(partner, i, j):
            values[row] = raised
    return values


@register_jitable
def _interpolate(stability: float, bounds: tuple[float, float]) -> float:
    return min(max((stability - bounds[0]) / (bounds[1] - bounds[0]), 0.0), 1.0)


@register_jitable
def _compute_stability(
    codes: Codes,
    stack_scores: Floats,
    base_factors: Floats,
    pairs: Pairs,
    stacked: Indices,
    thermodynamic: Features,
) -> Floats:
    """For each candidate, sum the stacking of its run of probable pairs, less probing penalties."""
    sums, innermost = np.zeros(len(pairs)), np.arange(len(pairs))
    for row in range(len(pairs)):  # in order of the 3' base, so from the inside out
        i, j, inner = pairs[row, 0], pairs[row, 1], stacked[row, 0]
        if inner != row and min(thermodynamic[row], thermodynamic[inner]) > _MAJORITY:
            innermost[row] = innermost[inner]
            has_wobble = G + U in (codes[i] + codes[j], codes[i + 1] + codes[j - 1])
            sums[innermost[row]] += (
                -_WOBBLE_PENALTY if has_wobble else get_stack_score(codes, stack_scores, i, j)
            )
        elif j - i >= _MIN_LONG_LOOP_SPAN:
            sums[row] = -_LONG_LOOP_PENALTY
        sums[innermost[row]] += np.log(min(base_factors[i] * base_factors[j], 1.0))
    return sums[innermost]


@register_jitable
def _is_crossed(partner: Indices, i: int, j: int) -> bool:
    for k in range(i + 1, j):  # noqa: SIM110 (numba has no generator expressions)
        if not i <= partner[k] <= j:
            return True
    return False

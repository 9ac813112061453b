"""Selection of one register for the helices of tandem repeats.

A repeat such as (CAG)n forms a hairpin that can slip by any number of units. No single pair is then probable,
and a decoder would report none. So the ensemble is restricted to one register, and the probabilities that the
model reports there are conditional on that register.
"""

import re

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.arrays import Codes, Floats
from knotfold_tool.core.pairs import Pairs
from knotfold_tool.decode import nested
from knotfold_tool.energy import parameters
from knotfold_tool.energy.partition import compute_pair_probabilities
from knotfold_tool.energy.restraints import Restraints
from knotfold_tool.models.hybrid.features import Features
from knotfold_tool.runtime.jit import kernel

MAX_UNIT_LENGTH = 12
_MIN_MATCH_COUNT = 12
"""In a repeat, at least this many consecutive bases equal the base one unit upstream."""
_MAX_INTERRUPTION = 8
"""Repeats that are at most this many bases apart are one tract."""
_MIN_RESOLVED_SHARE = 0.7
"""A tract needs no selection if probable pairs cover this share of its expected number of paired bases."""
_INVERSE_TEMPERATURE = 3
_MAX_SLIP_PENALTY = 0.9
"""The most that a pair's log weight loses in a register that does not join the centers of its tracts."""
_MIN_PROBABILITY = 0.004
_MIN_REGISTER_PROBABILITY = 0.2


def find_repeat_tracts(codes: Codes) -> list[range]:
    """Return the disjoint ranges of ``codes`` that are tandem repeats."""
    tracts: list[range] = []
    for run in re.finditer(b"\1+", _mask_repeats(codes).tobytes()):
        if tracts and run.start() <= tracts[-1].stop + _MAX_INTERRUPTION:
            tracts[-1] = range(tracts[-1].start, run.end())
        else:
            tracts.append(range(*run.span()))
    return tracts


def select_repeat_register(
    codes: Codes, factors: Floats, restraints: Restraints, probabilities: Features
) -> Restraints | None:
    """Return restraints that allow one register in each repeat that slips, or None if no repeat does.

    ``probabilities``, at ``[j, i]``, are those under ``restraints``.
    """
    tracts = find_repeat_tracts(codes)
    if not tracts:
        return None
    tract_index, center_offset = np.full(len(codes), -1), np.zeros(len(codes))
    for index, tract in enumerate(tracts):
        tract_index[tract], center_offset[tract] = index, np.array(tract) - (tract[0] + tract[-1]) / 2
    in_repeat = tract_index >= 0
    rows = np.flatnonzero(in_repeat)
    within = probabilities[np.ix_(rows, rows)]
    expected = np.bincount(tract_index[rows], within.sum(0) + within.sum(1))
    best = np.maximum(probabilities[rows].max(1), probabilities[:, rows].max(0))
    resolved = np.bincount(tract_index[rows], best > 0.6)
    slipping = np.flatnonzero((expected > 2) & (resolved < _MIN_RESOLVED_SHARE * expected))
    if not len(slipping):
        return None
    pairs = _fold_central_register(codes, factors, restraints, in_repeat, center_offset)
    pairs = pairs[np.isin(tract_index[pairs], slipping).any(1)]
    partner = restraints.partner.copy()
    partner[pairs] = pairs[:, ::-1]
    return restraints._replace(partner=partner)


def exclude_other_registers(
    codes: Codes, pairs: Pairs, refined: Features, thermodynamic: Features
) -> Features:
    """Return ``refined`` without the pairs within repeats that the nested ensemble lacks.

    Such a pair belongs to another register, and would look like a pseudoknot.
    """
    in_repeat = _mask_repeats(codes)
    if not in_repeat.any():
        return refined
    return np.where(in_repeat[pairs].all(1) & (thermodynamic < _MIN_REGISTER_PROBABILITY), 0, refined)


@kernel
def _mask_repeats(codes: Codes) -> NDArray[np.bool_]:
    in_repeat = np.zeros(len(codes), np.bool_)
    for unit in range(1, MAX_UNIT_LENGTH + 1):
        match_count = 0
        for i in range(unit, len(codes)):
            match_count = match_count + 1 if codes[i] == codes[i - unit] else 0
            if match_count >= _MIN_MATCH_COUNT:
                for k in range(i + 1 - _MIN_MATCH_COUNT - unit, i + 1):
                    in_repeat[k] = True
    return in_repeat


def _fold_central_register(
    codes: Codes, factors: Floats, restraints: Restraints, in_repeat: NDArray[np.bool_], center_offset: Floats
) -> Pairs:
    """Return the most probable nested pairs among the repeats, at a low temperature."""
    bonus = np.ones((len(codes), len(codes)))
    is_register_forced = (restraints.partner[in_repeat] >= 0).any()
    for j in () if is_register_forced else np.flatnonzero(in_repeat):
        slip = np.abs(center_offset[in_repeat] + center_offset[j] - 0.3)  # 0.3 breaks mirror-image ties
        bonus[j, in_repeat] = np.exp(-_MAX_SLIP_PENALTY * slip / (slip + 4))
    factors = factors**_INVERSE_TEMPERATURE
    # A cost for long spans would break a long hairpin into many short ones.
    first_long_span = parameters.SPAN + parameters.SPAN_BUCKET[30]
    factors[first_long_span : parameters.SPAN + parameters.SPAN_BUCKETS] = factors[first_long_span]
    restraints = restraints._replace(factor=restraints.factor**_INVERSE_TEMPERATURE)
    probabilities = compute_pair_probabilities(codes, factors, restraints, bonus).T
    pairs = np.argwhere(probabilities > _MIN_PROBABILITY)
    pairs = pairs[in_repeat[pairs].all(1)]
    costs = _MIN_PROBABILITY - probabilities[tuple(pairs.T)].astype(np.float64)
    return pairs[nested.solve(pairs, costs, np.ones(len(codes), np.int64))]

"""The choice of a partner for each base that must pair but has none specified (``|``, ``<`` and ``>``)."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.arrays import Indices
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.pairs import Mask, Pairs, encode_pair_keys, find_keys
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.core.topology import compute_topology
from knotfold_tool.decode import flow, nested
from knotfold_tool.decode.candidates import Candidates, add_pairs, build_candidates
from knotfold_tool.decode.potential import compute_pair_costs
from knotfold_tool.decode.settings import Decoding, Solver
from knotfold_tool.decode.stems import extend_lone_pairs, find_stacked_groups

_COVERAGE_BONUS = 1e5
"""Subtracted from a pair's cost for each constrained base in it. It outweighs any rearrangement."""

_UNSTACKABLE_COST = 200.0
"""The cost of the stacked neighbor of a pair that has none: above that of any listed pair."""

_SEARCH_SIZE = 500_000
_MIN_SEARCH_RADIUS = 50
"""The search for unlisted partners covers ``_SEARCH_SIZE / base count`` nucleotides, and at least this."""


def assign_partners(
    request: FoldRequest, candidates: Candidates, decoding: Decoding, initial_rows: Indices
) -> Candidates:
    """Return ``candidates`` with a fixed pair for each base that must pair.

    If ``initial_rows``, the structure without that requirement, leaves such a base unpaired, the partners
    come from the best nested structure that pairs all of them, beside the initial pseudoknotted pairs. Only
    if there is none may they form new pseudoknots. A partner may be one that the model did not list.

    Raises:
        InputError: If no structure pairs all the bases.
    """
    is_required = np.zeros(len(request.molecule), np.bool_)
    is_required[request.evidence.partnerless_bases] = True
    initial_pairs = candidates.probabilities.pairs[initial_rows]
    is_covering = is_required[initial_pairs].any(axis=1)
    extended, pairs = candidates, initial_pairs[is_covering]
    if len(_find_unpaired_bases(pairs, is_required)):
        extended = _add_unlisted_pairs(request, candidates, decoding)
        knotted_pairs = pairs[:0]
        if decoding.decoder != "nested":
            knotted_pairs = initial_pairs[is_covering & compute_topology(initial_pairs).pseudoknotted]
        pairs = _select_covering_pairs(extended, decoding, is_required, knotted_pairs, nested.solve)
        if decoding.decoder != "nested" and len(_find_unpaired_bases(pairs, is_required)):
            pairs = _select_covering_pairs(extended, decoding, is_required, pairs[:0], flow.solve)
    for base in _find_unpaired_bases(pairs, is_required):
        raise InputError(
            f"the constraints cannot be satisfied: base {base + 1} must pair, but no partner is available"
            " under `pairs`, `min_hairpin` and the other constraints"
        )
    if not decoding.lone_pairs:
        pairs = _add_stacked_pairs(extended, decoding, pairs, initial_pairs)
    candidates = build_candidates(request, add_pairs(candidates.probabilities, pairs), decoding)
    return candidates.fix_rows(_find_rows(candidates, pairs), decoding.decoder)


def _find_unpaired_bases(pairs: Pairs, is_required: Mask) -> Indices:
    return np.setdiff1d(np.flatnonzero(is_required), pairs)


def _find_rows(candidates: Candidates, pairs: Pairs) -> Indices:
    """Return the row of each of ``pairs`` among the candidates, or -1."""
    length = len(candidates.molecule)
    return find_keys(
        encode_pair_keys(candidates.probabilities.pairs, length), encode_pair_keys(pairs, length)
    )


def _add_unlisted_pairs(request: FoldRequest, candidates: Candidates, decoding: Decoding) -> Candidates:
    """Return ``candidates`` with the other pairs of the constrained bases, and their stacked neighbors."""
    molecule, length, bases = request.molecule, len(request.molecule), request.evidence.partnerless_bases
    radius = min(max(_MIN_SEARCH_RADIUS, _SEARCH_SIZE // len(bases)), length)
    partners = bases[:, None] + np.arange(-radius, radius + 1)
    if molecule.circular:
        partners %= length
    pairs = np.sort(np.column_stack((bases.repeat(partners.shape[1]), partners.ravel())))
    pairs = pairs[(pairs[:, 0] >= 0) & (pairs[:, 1] < length)]
    pairs = pairs[molecule.mask_allowed_pairs(pairs, replace(decoding, lone_pairs=True).build_rules())]
    if not decoding.lone_pairs:
        pairs = np.concatenate((pairs, *molecule.find_stacked_pairs(pairs)))
    return build_candidates(request, add_pairs(candidates.probabilities, pairs[pairs[:, 0] >= 0]), decoding)


def _select_covering_pairs(
    candidates: Candidates, decoding: Decoding, is_required: Mask, kept_pairs: Pairs, solve: Solver
) -> Pairs:
    """Return ``kept_pairs`` and the pairs that ``solve`` chooses to cover most other required bases."""
    pairs = candidates.probabilities.pairs
    costs = compute_pair_costs(candidates.probabilities, decoding.penalty)
    required_counts = is_required[pairs].sum(axis=1)
    if not decoding.lone_pairs:
        costs += np.where(required_counts > 0, np.maximum(_compute_stacking_costs(candidates, costs), 0), 0)
    costs -= _COVERAGE_BONUS * required_counts

    rows = np.flatnonzero(candidates.is_free & (costs < 0) & ~np.isin(pairs, kept_pairs).any(axis=1))
    rows = rows[solve(pairs[rows], costs[rows], np.minimum(candidates.capacity, 1))]
    return np.concatenate((kept_pairs, pairs[rows[required_counts[rows] > 0]]))


def _compute_stacking_costs(candidates: Candidates, costs: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return, for each pair, the cost of its cheaper stacked neighbor."""
    padded_costs = np.append(costs, _UNSTACKABLE_COST)
    inner, outer = candidates.molecule.find_stacked_pairs(candidates.probabilities.pairs)
    return np.minimum(
        padded_costs[_find_rows(candidates, inner)], padded_costs[_find_rows(candidates, outer)]
    )


def _add_stacked_pairs(
    candidates: Candidates, decoding: Decoding, pairs: Pairs, initial_pairs: Pairs
) -> Pairs:
    """Return ``pairs`` with a stacked neighbor for each lone one, preferably from ``initial_pairs``."""
    all_pairs = candidates.probabilities.pairs
    costs = compute_pair_costs(candidates.probabilities, decoding.penalty)
    costs[_find_rows(candidates, initial_pairs)] -= _UNSTACKABLE_COST
    rows = np.union1d(_find_rows(candidates, pairs), candidates.fixed_rows)
    stems = find_stacked_groups(candidates.molecule, all_pairs[rows])
    lone_rows = [int(rows[stem[0]]) for stem in stems if len(stem) == 1 and candidates.is_free[rows[stem[0]]]]
    rows = extend_lone_pairs(candidates, costs, rows, lone_rows, max_total_cost=np.inf)
    return all_pairs[np.setdiff1d(rows, candidates.fixed_rows)]

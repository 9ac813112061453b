"""A variant's pair probabilities: the reference's, changed as the partition function's are.

The networks run only on the reference. Its probabilities guide the partition function of both sequences, so
the difference between the two is due to the variant alone and is free of the networks' rounding noise.
"""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np

from knotfold_tool.core.arrays import Floats, Indices, ProbabilityArray
from knotfold_tool.core.evidence import NO_EVIDENCE
from knotfold_tool.core.fragments import extract_fragment
from knotfold_tool.core.pairs import Mask, Pairs, decode_pair_keys, encode_pair_keys, find_stem_rows
from knotfold_tool.core.probabilities import DEFAULT_REFERENCE, MIN_PROBABILITY, PairProbabilities
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.energy.partition import compute_pair_probabilities_for_sets
from knotfold_tool.energy.restraints import build_restraints
from knotfold_tool.models.hybrid.model import Hybrid
from knotfold_tool.models.hybrid.thermodynamics import average_weight_sets
from knotfold_tool.models.registry import load_model
from knotfold_tool.prediction.result import Prediction
from knotfold_tool.prediction.variants.mutant import Mutant

BONUS_OFFSET, BONUS_SCALE, BONUS_EXPONENT = 0.02, 0.5, 0.35
"""A pair of reference probability p has the factor ``((p + offset) / scale) ** exponent``."""
SMOOTHING = 0.02
"""Added to both terms of a ratio of probabilities, so that a ratio of two negligible ones is near 1."""
MAX_WHOLE_LENGTH = 600
"""A longer RNA is refolded only around each change, and around the predicted partners of that site."""
FLANK_LENGTH, PARTNER_FLANK_LENGTH, REGION_GRID = 200, 25, 25
"""Regions are aligned to the grid, so that nearby variants share the reference's fold."""

_MIN_BASE_FACTOR = 0.01
_MAX_KNOT_PROBABILITY = 0.99
_KNOT_EXTENSION = 3
"""The number of pairs by which a variant may extend either end of a pseudoknot stem."""
_CALIBRATION_STEPS, _MAX_LOG_KNOT_BONUS = 4, 8.0


class _Knots(NamedTuple):
    """The pairs that the pseudoknot stems of one bracket level may form, and each pair's factor."""

    pairs: Pairs
    factors: Floats


class ProbabilityTransfer:
    """Estimates the pair probabilities of the variants of one prediction. An instance is thread-safe."""

    def __init__(self, prediction: Prediction, request: FoldRequest) -> None:
        self._prediction, self._request = prediction, request
        self._factor_sets = cast(Hybrid, load_model("hybrid")).factors
        self._prepare_region = lru_cache(maxsize=16)(self._fold_reference)

    def estimate_probabilities(self, mutant: Mutant) -> PairProbabilities:
        """Return the probabilities of `mutant`. Without a change in the sequence they are the reference's."""
        region, knots, guided = self._prepare_region(self._select_region(mutant))
        reference = mutant.map_probabilities(self._prediction.pair_probabilities)
        mapped_knots = []
        for level in knots:
            pairs, is_kept = mutant.map_pairs(level.pairs)
            mapped_knots.append(_Knots(pairs, level.factors[is_kept]))
        is_in_region = mutant.sources < 0
        is_in_region[mutant.targets[region[mutant.targets[region] >= 0]]] = True
        changed = self._fold(mutant.request, np.flatnonzero(is_in_region), reference, mapped_knots)
        return _apply_difference(mutant.request, reference, mutant.map_probabilities(guided), changed)

    def _select_region(self, mutant: Mutant) -> tuple[int, ...]:
        """Return the indices of the grid cells to refold."""
        length, pairs = len(mutant.targets), self._prediction.pairs
        cell_count = -(-length // REGION_GRID)
        if length <= MAX_WHOLE_LENGTH:
            return tuple(range(cell_count))
        cells: set[int] = set()
        for start, stop, _, _ in mutant.variant.changes:
            first, last = start // REGION_GRID, stop // REGION_GRID
            site_cells = pairs // REGION_GRID
            partner_cells = np.unique(site_cells[:, ::-1][(first <= site_cells) & (site_cells <= last)])
            ranges = [(cell, cell, PARTNER_FLANK_LENGTH) for cell in partner_cells.tolist()]
            for low, high, flank in ((first, last, FLANK_LENGTH), *ranges):
                cells.update(range(low - flank // REGION_GRID, high + flank // REGION_GRID + 1))
        if self._prediction.circular:
            cells = {cell % cell_count for cell in cells}
        return tuple(sorted(cell for cell in cells if 0 <= cell < cell_count))

    def _fold_reference(self, cells: tuple[int, ...]) -> tuple[Indices, list[_Knots], PairProbabilities]:
        """Return the bases of `cells`, their pseudoknots, and the reference's guided probabilities."""
        prediction = self._prediction
        region = (REGION_GRID * np.array(cells)[:, None] + np.arange(REGION_GRID)).ravel()
        region = region[region < len(prediction.sequence)]
        levels = np.where(np.isin(prediction.pairs, region).all(axis=1), prediction.topology.levels, 0)
        knots = [
            self._calibrate_knots(region, prediction.pairs[levels == level])
            for level in np.unique(levels[levels > 0])
        ]
        return region, knots, self._fold(self._request, region, prediction.pair_probabilities, knots)

    def _calibrate_knots(self, region: Indices, pairs: Pairs) -> _Knots:
        """Return factors under which each stem of `pairs`, folded alone, is as probable as predicted."""
        prediction = self._prediction
        stems = [pairs[rows] for rows in find_stem_rows(pairs, prediction.strand_starts)]
        free_bases = np.setdiff1d(region, prediction.pairs)
        extended = []
        for stem in stems:
            offsets = np.arange(-_KNOT_EXTENSION, len(stem) + _KNOT_EXTENSION)
            diagonal = stem[0] + offsets[:, None] * (1, -1)
            is_usable = np.isin(diagonal, np.append(free_bases, stem)).all(axis=1)
            extended.append(diagonal[is_usable & (diagonal[:, 0] < diagonal[:, 1])])
        sizes = np.array([len(stem) for stem in stems])
        targets = np.array([prediction.pair_probabilities.get_values(stem).max() for stem in stems])
        fragment = _extract_unconstrained(self._request, region)

        def build_knots(log_factors: Floats) -> _Knots:
            factors = [
                np.where(np.isin(diagonal[:, 0], stem[:, 0]), np.exp(log_factor), 1.0)
                for stem, diagonal, log_factor in zip(stems, extended, log_factors, strict=True)
            ]
            return _Knots(np.concatenate(extended), np.concatenate(factors))

        log_factors = np.zeros(len(stems))
        for _ in range(_CALIBRATION_STEPS):
            matrix = self._fold_knots(fragment, region, build_knots(log_factors))
            peaks = np.array([matrix[tuple(region.searchsorted(stem).T[::-1])].max() for stem in stems])
            log_factors += (_compute_log_odds(targets) - _compute_log_odds(peaks)) / sizes
            log_factors = log_factors.clip(0, _MAX_LOG_KNOT_BONUS)
        return build_knots(log_factors)

    def _fold(
        self, request: FoldRequest, region: Indices, guide: PairProbabilities, knots: list[_Knots]
    ) -> PairProbabilities:
        """Fold each level of `knots`, and then the bases of `region` that they leave, under `guide`."""
        is_whole = len(region) == len(request.molecule)
        size, local_indices = len(region), np.full(len(request.molecule), -1)
        local_indices[region] = np.arange(size)
        local_pairs = local_indices[guide.pairs]
        is_inside = (local_pairs[:, 0] | local_pairs[:, 1]) >= 0
        # A base whose partner is outside the region stays as paired as it is predicted to be.
        leaving = local_pairs[~is_inside].max(axis=1, initial=-1) + 1
        available = 1.0 - np.bincount(leaving, guide.values[~is_inside], size + 1)[1:]

        matrix = np.zeros((size, size), np.float32)
        for level in knots:
            matrix += self._fold_knots(_extract_unconstrained(request, region), region, level)
        available -= matrix.sum(axis=0) + matrix.sum(axis=1)
        bonus = np.full((size, size), (BONUS_OFFSET / BONUS_SCALE) ** BONUS_EXPONENT)
        i, j = local_pairs[is_inside].T
        bonus[j, i] = ((guide.values[is_inside] + BONUS_OFFSET) / BONUS_SCALE) ** BONUS_EXPONENT
        for level in knots:
            i, j = local_indices[level.pairs].T
            bonus[j, i] = 0
        fragment = request if is_whole else extract_fragment(request, region)
        matrix += self._compute_matrix(fragment, np.maximum(available, _MIN_BASE_FACTOR), bonus)
        i, j = np.nonzero(matrix.T >= MIN_PROBABILITY / 10)
        pairs = region[np.column_stack((i, j))]
        values = matrix[j, i].astype(np.float64)
        return PairProbabilities(guide.length, pairs, values, np.full(len(i), DEFAULT_REFERENCE))

    def _fold_knots(self, fragment: FoldRequest, region: Indices, knots: _Knots) -> ProbabilityArray:
        bonus = np.zeros((len(region), len(region)))
        i, j = region.searchsorted(knots.pairs).T
        bonus[j, i] = knots.factors
        return self._compute_matrix(fragment, np.any(bonus, axis=0) | np.any(bonus, axis=1), bonus)

    def _compute_matrix(self, fragment: FoldRequest, base_factors: Floats, bonus: Floats) -> ProbabilityArray:
        """Return the mean probabilities of the two weight sets, with the pair ``i < j`` at ``[j, i]``."""
        restraints = build_restraints(fragment, base_factors)
        codes = fragment.molecule.codes
        matrices = compute_pair_probabilities_for_sets(codes, self._factor_sets, restraints, bonus)
        return average_weight_sets(matrices)


def _extract_unconstrained(request: FoldRequest, region: Indices) -> FoldRequest:
    return extract_fragment(replace(request, evidence=NO_EVIDENCE), region)


def _compute_log_odds(probabilities: Floats) -> Floats:
    clipped = probabilities.astype(np.float64).clip(1e-12, _MAX_KNOT_PROBABILITY)
    return np.log(clipped / (1 - clipped))


def _mask_allowed_pairs(request: FoldRequest, pairs: Pairs) -> Mask:
    """Apply the pair rules. A forced pair is exempt, and a base that must pair may be in a lone pair."""
    molecule, evidence = request.molecule, request.evidence
    is_allowed = molecule.mask_allowed_pairs(pairs, request.rules)
    if evidence.has_constraints:
        is_pairable = molecule.mask_allowed_pairs(pairs, replace(request.rules, lone_pairs=True))
        is_allowed |= is_pairable & np.isin(pairs, evidence.partnerless_bases).any(axis=1)
        is_allowed |= np.isin(pairs, evidence.forced_pairs).any(axis=1)
    return is_allowed


def _apply_difference(
    request: FoldRequest, reference: PairProbabilities, before: PairProbabilities, after: PairProbabilities
) -> PairProbabilities:
    """Return `reference` with the relative change from `before` to `after`.

    A pair that becomes less probable loses the same fraction. One that becomes more probable gains the same
    fraction of the rest, as far as its bases are unpaired. A pair that the pair rules now exclude is removed.
    """
    length, sources = reference.length, (reference, before, after)
    key_arrays = [encode_pair_keys(each.pairs, length) for each in sources]
    keys = np.unique(np.concatenate(key_arrays))
    columns = np.zeros((3, len(keys)))
    for column, source, source_keys in zip(columns, sources, key_arrays, strict=True):
        column[keys.searchsorted(source_keys)] = source.values
    values, old, new = columns
    references = np.full(
        len(keys), np.median(reference.reference) if len(key_arrays[0]) else DEFAULT_REFERENCE
    )
    references[keys.searchsorted(key_arrays[0])] = reference.reference
    pairs = decode_pair_keys(keys, length)
    is_allowed = _mask_allowed_pairs(request, pairs)

    values *= is_allowed * np.minimum((new + SMOOTHING) / (old + SMOOTHING), 1)
    gains = is_allowed * (1 - values) * np.maximum(new - old, 0) / (np.maximum(1 - old, 0) + SMOOTHING)
    paired, gained = (np.bincount(pairs.ravel(), each.repeat(2), length) for each in (values, gains))
    scales = (np.maximum(1 - paired, 0) / np.maximum(gained, 1e-12)).clip(max=1)[pairs]
    values += gains * np.minimum(scales[:, 0], scales[:, 1])
    return PairProbabilities(length, pairs, values, references).select(values > 0)

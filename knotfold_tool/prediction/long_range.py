"""Long-range helices in an RNA that is folded in windows.

The two sides of each candidate duplex are folded together with their flanks, as two strands, so that the
duplex competes with the local structure. The result is mixed into the windows' probabilities.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.arrays import Indices
from knotfold_tool.core.fragments import map_probabilities
from knotfold_tool.core.molecule import Molecule, PairRules
from knotfold_tool.core.pairs import Pairs, decode_pair_keys, encode_pair_keys
from knotfold_tool.core.probabilities import MIN_PROBABILITY, PairProbabilities
from knotfold_tool.prediction.duplex_search import find_distant_duplexes, mask_distant_pairs

_FLANK_LENGTH = 100
_MAX_CORE_LENGTH = 600
"""A duplex with more nucleotides, on both sides together, is folded in several pieces."""
_EXTENSION_LENGTH = 25
"""How far beyond the ends of a candidate the model may extend it."""


class DuplexFragment(NamedTuple):
    """One piece of a candidate duplex.

    Attributes:
        indices: The nucleotides to fold: both sides with their flanks.
        opening: The 5′ indices of the long-range pairs that this piece decides.
        closing: Their 3′ indices.
    """

    indices: Indices
    opening: range
    closing: range


def plan_duplex_fragments(
    molecule: Molecule, window_span: int, max_span: int | None, max_fragment_length: int
) -> list[DuplexFragment]:
    """Return the fragments that test the duplexes whose span exceeds `window_span`, up to `max_span`."""
    flank_length = min(_FLANK_LENGTH, max_fragment_length // 8)
    core_length = min(_MAX_CORE_LENGTH, max_fragment_length // 2)
    return [
        fragment
        for pairs in find_distant_duplexes(molecule, window_span, max_span)
        for fragment in _split_duplex(pairs, len(molecule), flank_length, core_length)
    ]


def add_long_range_pairs(
    molecule: Molecule,
    rules: PairRules,
    window_span: int,
    local: PairProbabilities,
    fragments: Sequence[DuplexFragment],
    results: Sequence[PairProbabilities],
) -> PairProbabilities:
    """Return the windows' probabilities, `local`, combined with the `results` of the duplex `fragments`.

    A local pair conflicts with a long-range pair if it encloses or shares one of its bases. With m as the
    largest long-range probability among those bases, it gets (1 - m) × its value in the windows plus
    m × its value in the fragment.
    """
    length = len(molecule)
    selected = []
    for fragment, result in zip(fragments, results, strict=True):
        mapped = map_probabilities(result, fragment.indices, length)
        i, j = mapped.pairs.T
        is_decided = (fragment.opening.start <= i) & (i < fragment.opening.stop)
        is_decided &= (fragment.closing.start <= j) & (j < fragment.closing.stop)
        is_near = ~mask_distant_pairs(molecule, mapped.pairs, window_span)
        selected.append(
            mapped.select((is_decided | is_near) & molecule.mask_allowed_pairs(mapped.pairs, rules))
        )
    duplex = _merge_probabilities(selected, np.maximum)
    is_distant = mask_distant_pairs(molecule, duplex.pairs, window_span)
    distant, near = duplex.select(is_distant), duplex.select(~is_distant)
    paired = distant.compute_paired_probabilities()
    local_weights = 1 - _compute_enclosed_maxima(paired, local.pairs, molecule.circular)
    near_weights = _compute_enclosed_maxima(paired, near.pairs, molecule.circular)
    parts = [_scale_values(local, local_weights), _scale_values(near, near_weights), distant]
    combined = _merge_probabilities(parts, np.add)
    return combined.select(combined.values >= MIN_PROBABILITY)


def _split_duplex(pairs: Pairs, length: int, flank_length: int, core_length: int) -> Iterator[DuplexFragment]:
    spans = pairs[:, 1] - pairs[:, 0]
    consumed = np.maximum.accumulate(spans[0] - spans)
    piece_count = consumed[-1] // core_length + 1
    piece_indices = consumed * piece_count // (consumed[-1] + 1)
    pieces = np.split(pairs, np.flatnonzero(np.diff(piece_indices)) + 1)
    # The pieces partition the 5′ indices, so that no two of them decide the same pair.
    bounds = [pairs[0, 0] - _EXTENSION_LENGTH, *(piece[0, 0] for piece in pieces[1:])]
    bounds.append(pairs[-1, 0] + _EXTENSION_LENGTH + 1)
    closing = range(pairs[-1, 1] - _EXTENSION_LENGTH, pairs[0, 1] + _EXTENSION_LENGTH + 1)
    for number, piece in enumerate(pieces):
        sides = [
            np.arange(max(side.min() - flank_length, 0), min(side.max() + flank_length + 1, length))
            for side in piece.T
        ]
        yield DuplexFragment(np.union1d(*sides), range(bounds[number], bounds[number + 1]), closing)


def _compute_enclosed_maxima(
    values: NDArray[np.float64], pairs: Pairs, circular: bool
) -> NDArray[np.float64]:
    """Return the maximum of `values` from each pair's i to its j; on a circle, along the shorter arc."""
    length = len(values)
    bounds = pairs.copy()
    if circular:
        wraps = 2 * (pairs[:, 1] - pairs[:, 0]) > length
        bounds[wraps] = pairs[wraps, ::-1] + (0, length)
    bounds[:, 1] += 1
    doubled = np.concatenate((values, values, [0.0]))
    nonzero_counts = np.concatenate(([0], np.cumsum(doubled > 0)))
    rows = np.flatnonzero(nonzero_counts[bounds[:, 1]] > nonzero_counts[bounds[:, 0]])
    maxima = np.zeros(len(pairs))
    if len(rows):
        maxima[rows] = np.maximum.reduceat(doubled, bounds[rows].ravel())[::2]
    return maxima


def _scale_values(probabilities: PairProbabilities, factors: NDArray[np.float64]) -> PairProbabilities:
    values = probabilities.values * factors
    return PairProbabilities(probabilities.length, probabilities.pairs, values, probabilities.reference)


def _merge_probabilities(parts: Sequence[PairProbabilities], operation: np.ufunc) -> PairProbabilities:
    """Return the union of `parts`. `operation` combines the values of a pair that several of them list."""
    length = parts[0].length
    all_keys = np.concatenate([encode_pair_keys(part.pairs, length) for part in parts])
    keys, first_rows, rows = np.unique(all_keys, return_index=True, return_inverse=True)
    values = np.zeros(len(keys))
    operation.at(values, rows, np.concatenate([part.values for part in parts]))
    reference = np.concatenate([part.reference for part in parts])[first_rows]
    return PairProbabilities(length, decode_pair_keys(keys, length), values, reference)

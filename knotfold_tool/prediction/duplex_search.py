"""A seed-and-extend search for distant regions that are more complementary than chance allows.

Seeds are exact Watson-Crick matches. Each is extended without gaps, and nearby helices are chained across
bulges, internal loops and hairpins. Scores are log-odds in bits against the molecule's base composition.
"""

import math

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.alphabet import A, C, G, N, U
from knotfold_tool.core.arrays import Indices
from knotfold_tool.core.molecule import Molecule, PairRules
from knotfold_tool.core.pairs import Mask, Pairs, mask_crossing_pairs
from knotfold_tool.runtime.jit import kernel

_PAIR_FREQUENCIES = {(G, C): 0.27, (A, U): 0.18, (G, U): 0.035}
"""The frequency of each pair in a helix, per orientation."""
_MISMATCH_SCORE = -4.0
_MAX_SCORE_DROP = 9.0
"""An extension ends when its score has fallen this far below its maximum."""

_MIN_SEED_LENGTH = 6
_MAX_SEED_OCCURRENCES = 32
"""A more frequent k-mer is a repeat and gives no seeds, which keeps their number linear in the length."""

_MAX_GAP = 50
"""The maximum number of nucleotides on either strand between two chained helices."""
_MAX_OVERLAP = 4
_GAP_OPENING_COST = 4.5
_OVERLAP_COST = 2.0

_SEARCH_SPACE_PER_NUCLEOTIDE = 10_000
"""Up to this many partners per nucleotide, chance duplexes are limited per molecule; beyond it, per kb."""
_TERMINAL_LENGTH = 200
"""The two ends often pair, as in viral genomes, so they count as a separate, smaller search space."""
_SIGNIFICANCE_MARGIN = 2.0
_CROSSING_COST = 8.0
"""The additional score that a duplex needs to form a pseudoknot with a better one."""


def find_distant_duplexes(molecule: Molecule, min_span: int, max_span: int | None) -> list[Pairs]:
    """Return the significant duplexes whose pairs span more than `min_span` and at most `max_span`.

    Returns:
        For each duplex, from the highest score down, its pairs from the outermost inwards. They may include
        mismatches. A duplex is omitted if a better one has used most of its nucleotides.
    """
    seeds = _find_seeds(molecule.codes, min_span)
    rules = PairRules("any", 0, True, max_span)
    seeds = seeds[mask_distant_pairs(molecule, seeds, min_span) & molecule.mask_allowed_pairs(seeds, rules)]
    helices, scores = _extend_seeds(molecule.codes, seeds)
    chain_scores, predecessors = scores.copy(), np.full(len(helices), -1)
    _chain_helices(helices, scores, chain_scores, predecessors)

    thresholds = _compute_score_thresholds(molecule, helices[:, :2])
    significant = np.flatnonzero(chain_scores >= thresholds)
    is_helix_used, is_base_used = np.zeros(len(helices), bool), np.zeros(len(molecule), bool)
    duplexes: list[Pairs] = []
    for last_row in significant[np.argsort(-chain_scores[significant], kind="stable")].tolist():
        rows, row = [], last_row
        while row >= 0 and not is_helix_used[row]:
            is_helix_used[row] = True
            rows.append(row)
            row = predecessors[row]
        excess_score = chain_scores[last_row] - (chain_scores[row] if row >= 0 else 0) - thresholds[last_row]
        if excess_score < 0:
            continue
        if excess_score < _CROSSING_COST and duplexes:
            outer_pairs = np.array([duplex[0] for duplex in duplexes])
            if any(mask_crossing_pairs(outer_pairs, i, j).any() for i, j in helices[rows, :2]):
                continue
        pairs = np.concatenate([_list_helix_pairs(*helices[row]) for row in reversed(rows)])
        pairs = pairs[
            mask_distant_pairs(molecule, pairs, min_span) & molecule.mask_allowed_pairs(pairs, rules)
        ]
        if 2 * np.count_nonzero(is_base_used[pairs].any(axis=1)) < len(pairs):
            is_base_used[pairs] = True
            duplexes.append(pairs)
    return duplexes


def mask_distant_pairs(molecule: Molecule, pairs: Pairs, min_span: int) -> Mask:
    """Return which of `pairs` span more than `min_span`; on a circle, in both directions."""
    spans = pairs[:, 1] - pairs[:, 0]
    return (np.minimum(spans, len(molecule) - spans) if molecule.circular else spans) > min_span


def _list_helix_pairs(i: int, j: int, pair_count: int) -> Pairs:
    offsets = np.arange(pair_count)
    return np.column_stack((i + offsets, j - offsets))


def _find_seeds(codes: NDArray[np.uint8], min_span: int) -> Pairs:
    """Return the outer pair of every two complementary k-mers, sorted. k grows with log(length)."""
    length = len(codes)
    k = max(_MIN_SEED_LENGTH, math.ceil(math.log(length, 4)) - 1)
    kmers = np.lib.stride_tricks.sliding_window_view(codes, k)
    starts = np.flatnonzero((kmers != N).all(axis=1))
    digits, powers = kmers[starts].astype(np.int64), 4 ** np.arange(k)
    forward, reverse_complement = digits @ powers, (U - digits[:, ::-1]) @ powers
    keys = np.sort(forward * length + starts + k - 1)  # Each k-mer with the index of its last nucleotide.
    first, first_distant, end = (
        keys.searchsorted(reverse_complement * length + index)
        for index in (0, np.minimum(starts + min_span + 1, length), length)
    )
    is_repeat = np.maximum(end - first, np.bincount(forward)[forward]) > _MAX_SEED_OCCURRENCES
    counts = np.where(is_repeat, 0, end - first_distant)
    rows = np.repeat(first_distant - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
    return np.column_stack((np.repeat(starts, counts), keys[rows] % length))


def _extend_seeds(codes: NDArray[np.uint8], seeds: Pairs) -> tuple[Indices, NDArray[np.float64]]:
    """Return helices as sorted rows ``(i, j, pair_count)`` with the outer pair first, and their scores."""
    base_counts = np.bincount(codes, minlength=N + 1)[:N] + 0.05 * len(codes)  # With pseudocounts.
    base_frequencies = base_counts / base_counts.sum()
    pair_scores = np.full((N + 1, N + 1), _MISMATCH_SCORE)
    for (first, second), frequency in _PAIR_FREQUENCIES.items():
        odds = frequency / (base_frequencies[first] * base_frequencies[second])
        pair_scores[first, second] = pair_scores[second, first] = math.log2(odds)
    helices, scores = np.zeros((len(seeds), 3), np.int64), np.zeros(len(seeds))
    _extend_without_gaps(codes, pair_scores, seeds, np.zeros(2 * len(codes), np.int64), helices, scores)
    rows = np.flatnonzero(helices[:, 2])
    rows = rows[np.argsort(helices[rows, 0], kind="stable")]
    return helices[rows], scores[rows]


def _compute_score_thresholds(molecule: Molecule, pairs: Pairs) -> NDArray[np.float64]:
    """Return the minimum score of a chain that ends at each of `pairs`, from the size of its search space."""
    length = len(molecule)
    search_space = np.full(len(pairs), length * min(length / 2, _SEARCH_SPACE_PER_NUCLEOTIDE))
    if molecule.strand_starts:
        strand_lengths = np.bincount(molecule.strand_indices)[molecule.strand_indices[pairs]]
        search_space = np.minimum(search_space, strand_lengths.prod(axis=1))
    elif not molecule.circular:
        is_terminal = (pairs[:, 0] < _TERMINAL_LENGTH) & (pairs[:, 1] >= length - _TERMINAL_LENGTH)
        search_space[is_terminal] = _TERMINAL_LENGTH**2
    return np.log2(search_space) + _SIGNIFICANCE_MARGIN


@kernel
def _extend_without_gaps(
    codes: NDArray[np.uint8],
    pair_scores: NDArray[np.float64],
    seeds: Pairs,
    first_free_index: Indices,
    helices: Indices,
    scores: NDArray[np.float64],
) -> None:
    """Fill a row of `helices` and `scores` for each seed that is not part of an earlier seed's helix.

    ``first_free_index[i + j]`` is the first 5′ index on that antidiagonal that no helix has reached.
    """
    for row in range(len(seeds)):
        diagonal = seeds[row, 0] + seeds[row, 1]
        seed_start = seeds[row, 0]
        if seed_start < first_free_index[diagonal]:
            continue
        start, end, score, best_score = seed_start, seed_start, 0.0, 0.0
        i = seed_start
        while 2 * i < diagonal and score > best_score - _MAX_SCORE_DROP:
            score += pair_scores[codes[i], codes[diagonal - i]]
            i += 1
            if score > best_score:
                end, best_score = i, score
        i, score = seed_start - 1, best_score
        while i >= first_free_index[diagonal] and diagonal - i < len(codes):
            score += pair_scores[codes[i], codes[diagonal - i]]
            if score > best_score:
                start, best_score = i, score
            elif score <= best_score - _MAX_SCORE_DROP:
                break
            i -= 1
        first_free_index[diagonal] = end
        helices[row, 0], helices[row, 1], helices[row, 2] = start, diagonal - start, end - start
        scores[row] = best_score


@kernel
def _chain_helices(
    helices: Indices, scores: NDArray[np.float64], chain_scores: NDArray[np.float64], predecessors: Indices
) -> None:
    """Raise each of `chain_scores` to that of the best chain that ends in the helix, from the outside in."""
    for outer in range(len(helices)):
        next_i, next_j = helices[outer, 0] + helices[outer, 2], helices[outer, 1] - helices[outer, 2]
        for inner in range(outer + 1, len(helices)):
            gap_5, gap_3 = helices[inner, 0] - next_i, next_j - helices[inner, 1]
            if gap_5 > _MAX_GAP:
                break
            overlap = max(-min(gap_5, gap_3), 0)
            if gap_3 > _MAX_GAP or overlap > _MAX_OVERLAP:
                continue
            gap_cost = _GAP_OPENING_COST + math.log2((gap_5 + overlap + 1.0) * (gap_3 + overlap + 1.0))
            score = chain_scores[outer] + scores[inner] - gap_cost - _OVERLAP_COST * overlap
            if score > chain_scores[inner]:
                chain_scores[inner], predecessors[inner] = score, outer

"""The rules for stems: no lone pairs, and no pseudoknot between stems that exclude each other."""

from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.arrays import Indices
from knotfold_tool.core.molecule import Molecule
from knotfold_tool.core.pairs import Pairs, find_stem_rows
from knotfold_tool.decode.candidates import Candidates

MIN_KNOT_PROBABILITY_SUM = 1.2
"""Two stems may cross only if their probabilities, each that of its most probable pair, sum to more.

Events that exclude each other sum to at most 1. The margin allows for the error of a model's estimates.
"""

MIN_KNOT_STEM_SIZE = 3
MIN_SHORT_KNOT_STEM_PROBABILITY = 0.6
"""A stem of fewer than ``MIN_KNOT_STEM_SIZE`` pairs needs this probability to cross another stem."""


def apply_stem_rules(candidates: Candidates, costs: NDArray[np.float64], rows: Indices) -> Indices:
    """Return the structure ``rows`` without its lone pairs and unsupported pseudoknots.

    A lone pair is first extended by a stacked pair if their total cost is negative. Of two stems that may
    not cross, the one with the higher cost is removed. Stems that contain a fixed pair are always kept.
    """
    all_pairs, molecule = candidates.probabilities.pairs, candidates.molecule
    fixed_rows = set(candidates.fixed_rows.tolist())
    pairs = all_pairs.take(rows, axis=0)
    stems = find_stacked_groups(molecule, pairs)
    if lone_indices := [stem[0] for stem in stems if len(stem) == 1]:
        lone_rows = [row for row in rows[lone_indices].tolist() if row not in fixed_rows]
        rows = extend_lone_pairs(candidates, costs, rows, lone_rows, max_total_cost=0.0)
        pairs = all_pairs.take(rows, axis=0)
        stems = find_stacked_groups(molecule, pairs)
        stems = [stem for stem in stems if len(stem) > 1 or rows[stem[0]] in fixed_rows]

    crossing_stems = _find_crossings(pairs, stems) if len(stems) > 1 else {}
    if not (crossing_stems or lone_indices):
        return rows
    row_list, pair_costs = rows.tolist(), costs[rows].tolist()
    values = candidates.probabilities.values[rows].tolist()
    ranking = []
    for stem_index in crossing_stems:
        stem = stems[stem_index]
        is_removable = fixed_rows.isdisjoint(row_list[index] for index in stem)
        ranking.append((is_removable, sum(pair_costs[index] for index in stem), stem_index))

    accepted_probabilities: dict[int, float] = {}
    for is_removable, _, stem_index in sorted(ranking):
        probability = max(values[index] for index in stems[stem_index])
        if len(stems[stem_index]) < MIN_KNOT_STEM_SIZE and probability < MIN_SHORT_KNOT_STEM_PROBABILITY:
            probability = 0.0
        if is_removable and any(
            probability + accepted_probabilities[other] <= MIN_KNOT_PROBABILITY_SUM
            for other in crossing_stems[stem_index]
            if other in accepted_probabilities
        ):
            stems[stem_index] = []
        else:
            accepted_probabilities[stem_index] = probability
    return np.array(sorted(row_list[index] for stem in stems for index in stem), dtype=np.int64)


def find_stacked_groups(molecule: Molecule, pairs: Pairs) -> list[list[int]]:
    """Return the rows of each stem of sorted ``pairs``. On a circle, a stem continues across the origin."""
    stems = find_stem_rows(pairs, molecule.strand_starts)
    if molecule.circular:
        stem_by_outer_pair = {tuple(pairs[stem[0]].tolist()): stem for stem in stems}
        for (i, j), stem in stem_by_outer_pair.items():
            if i == 0 and (continuation := stem_by_outer_pair.get((j + 1, len(molecule) - 1))):
                stem += continuation
                continuation.clear()
        stems = [stem for stem in stems if stem]
    return stems


def extend_lone_pairs(
    candidates: Candidates,
    costs: NDArray[np.float64],
    rows: Indices,
    lone_rows: list[int],
    max_total_cost: float,
) -> Indices:
    """Return ``rows`` with, for each of ``lone_rows``, the cheapest stacked pair whose bases are available.

    A pair is added only if its cost and the lone pair's sum to less than ``max_total_cost``.
    """
    pairs = candidates.probabilities.pairs
    extensions = sorted(
        (total_cost, lone_row, row)
        for lone_row in lone_rows
        for row in _find_stacked_rows(candidates, lone_row)
        if candidates.is_free[row] and (total_cost := costs[row] + costs[lone_row]) < max_total_cost
    )
    if not extensions:
        return rows
    chosen_rows, extended_rows = set(rows.tolist()), set()
    partner_counts = Counter(pairs[rows[candidates.is_free[rows]]].ravel().tolist())
    for _, lone_row, row in extensions:
        bases = pairs[row].tolist()
        if lone_row in extended_rows:
            continue
        if row in chosen_rows:
            extended_rows.add(lone_row)
        elif all(partner_counts[base] < candidates.capacity[base] for base in bases):
            extended_rows.add(lone_row)
            chosen_rows.add(row)
            partner_counts.update(bases)
    return np.array(sorted(chosen_rows), dtype=np.int64)


def _find_stacked_rows(candidates: Candidates, row: int) -> Iterator[int]:
    """Yield the rows of the listed pairs that stack on the pair in ``row``."""
    pairs = candidates.probabilities.pairs
    previous, following = candidates.molecule.backbone_neighbors
    i, j = pairs[row].tolist()
    for bases in ((following[i], previous[j]), (previous[i], following[j])):
        neighbor = sorted(map(int, bases))
        index = bisect_left(pairs, neighbor, key=np.ndarray.tolist)
        if index < len(pairs) and pairs[index].tolist() == neighbor:
            yield index


def _find_crossings(pairs: Pairs, stems: list[list[int]]) -> dict[int, list[int]]:
    """Map the index of each stem that crosses others to their indices. ``stems`` are in 5′ to 3′ order."""
    crossing_stems: dict[int, list[int]] = defaultdict(list)
    pair_list = pairs.tolist()
    open_stems: list[tuple[int, int, int]] = []  # (-j, i, index), so the stem that closes first is last.
    for index, stem in enumerate(stems):
        i, j = pair_list[stem[0]]
        while open_stems and -open_stems[-1][0] <= i:
            open_stems.pop()
        for negated_j, other_i, other in reversed(open_stems):
            if -negated_j >= j:
                break
            if other_i < i:
                crossing_stems[index].append(other)
                crossing_stems[other].append(index)
        insort(open_stems, (-j, i, index))
    return crossing_stems

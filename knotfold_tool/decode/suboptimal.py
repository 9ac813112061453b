"""Alternatives to the best structure that differ from it, and from each other, by a stem."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from knotfold_tool.core.arrays import Indices
from knotfold_tool.core.pairs import encode_pair_keys, find_stem_rows
from knotfold_tool.decode.problem import Problem

MIN_STEM_SIZE = 3
"""Two structures differ by a stem if one has this many stacked pairs that the other lacks."""

_REQUIRED_COST = -1000.0
"""A cost with which a pair is chosen over any conflicting pairs."""
_ATTEMPTS_PER_ALTERNATIVE = 10
_EXTRA_ATTEMPTS = 40


@dataclass(frozen=True)
class _Change:
    """A stem to forbid or to require.

    Attributes:
        estimated_increase: An estimate of the resulting increase in potential.
        rows: The stem's pairs.
        cost: The cost to assign to each of them.
    """

    estimated_increase: float
    rows: Indices
    cost: float


def find_alternatives(problem: Problem, best_rows: Indices, count: int) -> list[Indices]:
    """Return up to ``count`` structures in order of potential, none below that of ``best_rows``.

    Each is the decoder's structure with some stems of ``best_rows`` forbidden and some other stems required.
    Only the cheapest sets of such changes are tried, so the list is not exhaustive.
    """
    changes = sorted(_list_changes(problem, best_rows), key=lambda change: change.estimated_increase)
    structures: dict[bytes, Indices] = {}
    for change_set in islice(
        _enumerate_subsets(changes), _ATTEMPTS_PER_ALTERNATIVE * count + _EXTRA_ATTEMPTS
    ):
        costs = problem.costs.copy()
        for change in change_set:
            costs[change.rows] = change.cost
        rows = problem.solve(costs)
        structures[rows.tobytes()] = rows

    probabilities = problem.candidates.probabilities
    length = probabilities.length
    keys = encode_pair_keys(probabilities.pairs, length)
    min_potential = problem.compute_potential(best_rows) - 1e-9
    alternatives: list[Indices] = []
    accepted_key_sets = [set(keys[best_rows].tolist())]
    for rows in sorted(structures.values(), key=problem.compute_potential):
        if len(alternatives) == count:
            break
        key_set = set(keys[rows].tolist())
        if problem.compute_potential(rows) >= min_potential and all(
            _contains_stem(key_set - other, length) or _contains_stem(other - key_set, length)
            for other in accepted_key_sets
        ):
            alternatives.append(rows)
            accepted_key_sets.append(key_set)
    return alternatives


def _contains_stem(keys: set[int], length: int) -> bool:
    stride = length - 1  # The key of (i + 1, j - 1) minus the key of (i, j).
    return any(all(key + offset * stride in keys for offset in range(1, MIN_STEM_SIZE)) for key in keys)


def _list_changes(problem: Problem, best_rows: Indices) -> Iterator[_Change]:
    candidates, costs = problem.candidates, problem.costs
    pairs, values = candidates.probabilities.pairs, candidates.probabilities.values
    chosen_rows = best_rows[candidates.is_free[best_rows]]
    for stem in _find_long_stems(problem, chosen_rows):
        yield _Change(-problem.compute_potential(stem), stem, np.inf)

    row_by_base = np.full(len(candidates.molecule), -1)
    row_by_base[pairs[chosen_rows]] = chosen_rows[:, None]
    for run in _find_long_stems(problem, np.setdiff1d(np.flatnonzero(candidates.is_free), best_rows)):
        # The ends of a run are often far less probable than its core, and would only add cost.
        begin = int(np.convolve(costs[run], np.ones(MIN_STEM_SIZE), "valid").argmin())
        end = begin + MIN_STEM_SIZE
        min_probability = values[run[begin:end]].mean() / 2
        while begin > 0 and values[run[begin - 1]] >= min_probability:
            begin -= 1
        while end < len(run) and values[run[end]] >= min_probability:
            end += 1
        stem = run[begin:end]
        displaced_rows = np.unique(row_by_base[pairs[stem]])
        displaced_potential = problem.compute_potential(displaced_rows[displaced_rows >= 0])
        yield _Change(problem.compute_potential(stem) - displaced_potential, stem, _REQUIRED_COST)


def _find_long_stems(problem: Problem, rows: Indices) -> Iterator[Indices]:
    """Return the rows of each stem of at least ``MIN_STEM_SIZE`` pairs among ``rows``."""
    candidates = problem.candidates
    stems = find_stem_rows(candidates.probabilities.pairs[rows], candidates.molecule.strand_starts)
    return (rows[stem] for stem in stems if len(stem) >= MIN_STEM_SIZE)


def _enumerate_subsets(changes: list[_Change]) -> Iterator[list[_Change]]:
    """Yield every non-empty subset of the sorted ``changes``, by ascending total estimate."""
    heap: list[tuple[float, tuple[int, ...]]] = [(changes[0].estimated_increase, (0,))] if changes else []
    while heap:
        total, indices = heapq.heappop(heap)
        yield [changes[index] for index in indices]
        last = indices[-1]
        if last + 1 < len(changes):
            total += changes[last + 1].estimated_increase
            heapq.heappush(heap, (total, (*indices, last + 1)))
            heapq.heappush(heap, (total - changes[last].estimated_increase, (*indices[:-1], last + 1)))

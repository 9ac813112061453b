"""A reference partition function, which enumerates the nested structures and scores them loop by loop."""

from functools import cache

import numpy as np

from knotfold_tool.core.alphabet import N
from knotfold_tool.energy import cyclic
from knotfold_tool.energy import parameters as p
from knotfold_tool.energy.restraints import CLOSING, OPENING


def draw_factors(seed, set_count=1):
    """Return random Boltzmann factors, shape (set_count, SIZE)."""
    return np.exp(np.random.default_rng(seed).normal(0, 0.5, (set_count, p.SIZE)))


def sum_structures(codes, factors, restraints, bonus=None):
    """Return the log partition function, and the probability of each pair at ``[j, i]``."""
    total, weights = 0.0, np.zeros((len(codes), len(codes)))
    for pairs, weight in enumerate_structures(codes, factors, restraints, bonus):
        total += weight
        for i, j in pairs:
            weights[j, i] += weight
    return np.log(total), weights / total


def enumerate_structures(codes, factors, restraints, bonus=None):
    """Yield each nested structure, as a sorted tuple of pairs, with its Boltzmann weight."""
    model = _LoopModel(codes, factors, restraints, bonus)

    @cache
    def list_structures(start, stop):
        if stop - start < 2:
            return [()]
        return list_structures(start + 1, stop) + [
            ((start, j), *inner, *downstream)
            for j in range(start + 1, stop)
            if model.get_pair_factor(start, j)
            for inner in list_structures(start + 1, j)
            for downstream in list_structures(j + 1, stop)
        ]

    for pairs in list_structures(0, len(codes)):
        yield pairs, model.compute_weight(pairs)


class _LoopModel:
    def __init__(self, codes, factors, restraints, bonus):
        self.codes, self.restraints, self.bonus = codes.astype(int), restraints, bonus
        self.length = len(codes)
        self.factors = factors
        if not restraints.is_single_linear_strand:
            self.factors = cyclic.symmetrize_factors(factors[None])[0]
        self.strands = np.searchsorted(restraints.strand_starts, np.arange(self.length), side="right")
        # The bases that have no 5′ neighbor.
        self.first_bases = set() if restraints.circular else {0, *restraints.strand_starts}

    def get_pair_factor(self, i, j):
        restraints, span = self.restraints, j - i
        if p.PAIR_TYPE[self.codes[i], self.codes[j]] < 0:
            return 0
        if restraints.partner[i] not in (-1, j) or restraints.partner[j] not in (-1, i):
            return 0
        if restraints.direction is not None and (restraints.direction[[i, j]] == (CLOSING, OPENING)).any():
            return 0
        factor = restraints.factor[i] * restraints.factor[j] * (1 if self.bonus is None else self.bonus[j, i])
        if self.strands[i] != self.strands[j]:
            return factor * np.exp(np.log(self.factors[cyclic.INTERMOLECULAR_SPAN_TERMS]).mean())
        if restraints.circular:
            span = min(span, self.length - span)
        is_allowed = restraints.min_hairpin < span <= restraints.max_span
        return factor * self.factors[p.SPAN + p.SPAN_BUCKET[span]] * is_allowed

    def compute_weight(self, pairs):
        partners = dict(pairs)
        weight = np.prod([self.get_pair_factor(i, j) for i, j in pairs])
        closed_loops = [((i, j), self._list_branches(partners, i + 1, j)) for i, j in pairs]
        outermost = self._list_branches(partners, 0, self.length)
        if self.restraints.circular and pairs:
            closed_loops.append(((outermost[0][1], outermost[0][0] + self.length), outermost[1:]))
        else:
            weight *= np.prod([self._get_mismatch(p.EXTERIOR, j, i) for i, j in outermost])
        stacked_bases = set()
        for (i, j), branches in closed_loops:
            ends = [i, *(end for branch in branches for end in branch), j]
            sides = [
                range(end + 1, next_start + 1) for end, next_start in zip(ends[::2], ends[1::2], strict=True)
            ]
            sizes = tuple(len(side) - 1 for side in sides)
            if any(base in self.first_bases for side in sides for base in side):
                weight *= self.restraints.association_factor * self._get_mismatches(
                    p.EXTERIOR, i, j, branches
                )
            else:
                weight *= self._get_loop_factor(i, j, branches, sizes)
                stacked_bases |= {end % self.length for end in ends} if sizes == (0, 0) else set()
        return weight * self.factors[p.LONE_PAIR] ** sum(i not in stacked_bases for i, _ in pairs)

    @staticmethod
    def _list_branches(partners, start, stop):
        branches = []
        while start < stop:
            if start in partners:
                branches.append((start, partners[start]))
            start = partners.get(start, start) + 1
        return branches

    def _get_pair_type(self, first, second):
        return p.PAIR_TYPE[self.codes[first % self.length], self.codes[second % self.length]]

    def _get_mismatch(self, table, first, second):
        """Return the factor of a pair whose loop starts after `first` and ends before `second`."""
        following = (first + 1) % self.length
        after = N if following in self.first_bases else self.codes[following]
        before = N if second % self.length in self.first_bases else self.codes[(second - 1) % self.length]
        return self.factors[table + self._get_pair_type(first, second) * 25 + after * 5 + before]

    def _get_mismatches(self, table, i, j, branches):
        inner = [self._get_mismatch(table, end, start) for start, end in branches]
        return self._get_mismatch(table, i, j) * np.prod(inner)

    def _get_loop_factor(self, i, j, branches, sizes):
        factors, size = self.factors, sum(sizes)
        if sizes == (0, 0):
            return factors[p.STACK + self._get_pair_type(i, j) * 6 + self._get_pair_type(j - 1, i + 1)]
        if not branches:
            motif = self.codes.take(range(i + 1, i + 5), mode="wrap") @ (125, 25, 5, 1)
            factor = factors[p.SHORT_HAIRPIN + (size - 3) * 625 + motif] if size <= 6 else 1
            return (
                factor
                * factors[p.HAIRPIN_LENGTH + p.LENGTH_BUCKET[size]]
                * self._get_mismatch(p.HAIRPIN, i, j)
            )
        if len(branches) > 1:
            factor = factors[p.MULTI_CLOSING] * factors[p.MULTI_UNPAIRED] ** size
            return factor * self._get_mismatches(p.MULTI, i, j, branches)
        if min(sizes):
            factor = factors[p.LOOP_GROWTH] ** (min(sizes) - 1) * factors[p.LOOP_ASYMMETRY] ** np.ptp(sizes)
            factor *= self._get_mismatches(p.INTERIOR, i, j, branches)
        else:
            factor = factors[p.BULGE_GROWTH] ** size * self._get_mismatches(p.BULGE, i, j, branches)
        for row, (left, right, table) in enumerate(p.SMALL_LOOPS):
            if (left, right) == sizes:
                factor += factors[p.SMALL_LOOP + row] * self._get_mismatches(table, i, j, branches)
        return factor

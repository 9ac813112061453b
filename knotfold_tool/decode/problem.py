"""One decoding problem: candidate pairs, their costs and the decoder that chooses among them."""

from functools import cache
from importlib import import_module

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.arrays import Indices
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.evidence import NO_EVIDENCE, Evidence
from knotfold_tool.core.molecule import Molecule
from knotfold_tool.core.pairs import Pairs
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.decode.candidates import Candidates, build_candidates
from knotfold_tool.decode.potential import compute_pair_costs
from knotfold_tool.decode.settings import Decoding, Solver
from knotfold_tool.decode.stems import apply_stem_rules

MAX_PAIRS_PER_BASE = 50
MIN_PAIR_LIMIT = 50_000
"""At most ``max(MIN_PAIR_LIMIT, MAX_PAIRS_PER_BASE * length)`` pairs may have a negative cost.

Probabilities that sum to at most 1 per base give at most 2 such pairs per base at the default λ.
"""


@cache
def _load_solver(decoder: str) -> Solver:
    """Import a decoder's ``solve`` on first use, since that loads numba."""
    solve: Solver = import_module(f"knotfold_tool.decode.{decoder}").solve
    return solve


class Problem:
    """Candidate pairs with their costs. A structure is an ascending array of rows of these pairs.

    Attributes:
        candidates: The pairs, and which of them are free or fixed.
        decoding: The decoder settings.
        costs: The cost of each candidate pair, shape (n,).
    """

    def __init__(self, candidates: Candidates, decoding: Decoding) -> None:
        self.candidates, self.decoding = candidates, decoding
        self.costs = compute_pair_costs(candidates.probabilities, decoding.penalty)

    def solve(self, costs: NDArray[np.float64] | None = None) -> Indices:
        """Return the rows of the decoder's structure, under ``costs`` instead of its own if given."""
        candidates = self.candidates
        costs = self.costs if costs is None else costs
        rows = (candidates.is_free & (costs < 0.0)).nonzero()[0]
        limit = max(MIN_PAIR_LIMIT, MAX_PAIRS_PER_BASE * len(candidates.capacity))
        if len(rows) > limit:
            raise InputError(
                f"{len(rows):,} pairs pass the probability threshold, which exceeds the limit of {limit:,}"
                f" for {len(candidates.capacity):,} bases; check the probabilities, or raise `penalty`"
            )
        solve = _load_solver(self.decoding.decoder)
        rows = rows[
            solve(candidates.probabilities.pairs.take(rows, axis=0), costs[rows], candidates.capacity)
        ]
        if len(candidates.fixed_rows):
            rows = np.union1d(rows, candidates.fixed_rows)
        return rows if self.decoding.lone_pairs else apply_stem_rules(candidates, costs, rows)

    def compute_potential(self, rows: Indices) -> float:
        """Return the total cost of the pairs in ``rows``."""
        return float(np.add.reduce(self.costs[rows]))


def build_problem(request: FoldRequest, probabilities: PairProbabilities, decoding: Decoding) -> Problem:
    """Return the problem of decoding ``probabilities`` under the constraints of ``request``.

    Raises:
        InputError: If the constraints do not fit the molecule, or no structure satisfies them.
    """
    problem = Problem(build_candidates(request, probabilities, decoding), decoding)
    if not request.evidence.has_partnerless_constraints:
        return problem
    from knotfold_tool.decode.partners import assign_partners  # It loads the kernels of two decoders.

    return Problem(assign_partners(request, problem.candidates, decoding, problem.solve()), decoding)


def decode_pairs(
    rna: str | Molecule,
    probabilities: PairProbabilities,
    decoding: Decoding | None = None,
    evidence: Evidence | None = None,
) -> Pairs:
    """Return the pairs, shape (n, 2), that the decoder chooses under the constraints in ``evidence``."""
    request = FoldRequest(Molecule(rna) if isinstance(rna, str) else rna, evidence or NO_EVIDENCE)
    problem = build_problem(request, probabilities, decoding or Decoding())
    return problem.candidates.probabilities.pairs[problem.solve()]

"""Canonical strand orders and rotations, which make a result independent of how a molecule was written."""

from dataclasses import replace
from itertools import pairwise, permutations

import numpy as np

from knotfold_tool.core.arrays import Indices
from knotfold_tool.core.fragments import map_probabilities
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.prediction.result import Prediction

MAX_PERMUTED_STRANDS = 4
"""n strands have (n - 1)! cyclic orders. With more strands, only the given cyclic order is folded."""


def list_canonical_orders(request: FoldRequest, keep_cyclic_order: bool = False) -> list[Indices]:
    """Return the permutations of the nucleotides to fold, or none if the given order is to be used.

    A circle starts at its lexicographically smallest rotation. Strands start at the smallest strand, in
    every cyclic order, because a structure that is nested in one cyclic order crosses in the others.
    The constraints ``<`` and ``>`` refer to the given order, so they disable the reordering.
    """
    molecule, evidence = request.molecule, request.evidence
    is_reorderable = molecule.circular or molecule.strand_starts
    if not is_reorderable or len(evidence.forced_opening) or len(evidence.forced_closing):
        return []
    if molecule.circular:
        return [np.roll(np.arange(len(molecule)), -_find_minimal_rotation(molecule.sequence))]
    bounds = list(pairwise((0, *molecule.strand_starts, len(molecule))))
    strands = [molecule.sequence[start:end] for start, end in bounds]
    if keep_cyclic_order or len(strands) > MAX_PERMUTED_STRANDS:
        first = _find_minimal_rotation(strands)
        orders = [(*range(first, len(strands)), *range(first))]
    else:
        first, *others = sorted(range(len(strands)), key=strands.__getitem__)
        orders = [(first, *permutation) for permutation in permutations(others)]
    return [np.concatenate([np.arange(*bounds[strand]) for strand in order]) for order in orders]


def restore_order(prediction: Prediction, indices: Indices, request: FoldRequest) -> Prediction:
    """Return a `prediction` for the permutation `indices` in the coordinates of the original `request`."""
    molecule = request.molecule
    return replace(
        prediction,
        sequence=molecule.sequence,
        strand_starts=molecule.strand_starts,
        pairs=indices[prediction.pairs],
        pair_probabilities=map_probabilities(prediction.pair_probabilities, indices, len(molecule)),
        evidence=prediction.evidence and request.evidence,
        suboptimal=tuple(restore_order(each, indices, request) for each in prediction.suboptimal),
    )


def _find_minimal_rotation(items: str | list[str]) -> int:
    """Return the start of the lexicographically smallest rotation of `items`, in linear time."""
    length, best, candidate, offset = len(items), 0, 1, 0
    while candidate < length and offset < length:
        best_item, candidate_item = items[(best + offset) % length], items[(candidate + offset) % length]
        if best_item == candidate_item:
            offset += 1
            continue
        # No rotation that starts within the matched prefix of the larger one can be minimal.
        if candidate_item < best_item:
            best = max(best + offset + 1, candidate)
            candidate = best + 1
        else:
            candidate += offset + 1
        offset = 0
    return best

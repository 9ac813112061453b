"""Removal of the pairs that other programs do not accept."""

import numpy as np

from knotfold_tool.core.molecule import DEFAULT_MIN_HAIRPIN, PairRules
from knotfold_tool.core.pairs import Mask, Pairs
from knotfold_tool.core.structure import Structure

_CANONICAL_ONLY = PairRules("canonical", min_hairpin=0, lone_pairs=True)


def simplify(
    structure: Structure,
    *,
    remove_pseudoknots: bool = False,
    remove_noncanonical: bool = False,
    remove_triples: bool = False,
    min_hairpin: int = 0,
) -> Structure:
    """Return ``structure`` without the given kinds of pair.

    Args:
        structure: The structure to simplify.
        remove_pseudoknots: Remove the fewest pairs that leave it nested. This is done last.
        remove_noncanonical: Remove pairs other than A-U, G-C and G-U.
        remove_triples: Keep one partner per base.
        min_hairpin: Remove intramolecular pairs that enclose fewer nucleotides.
    """
    if remove_noncanonical or min_hairpin:
        rules = PairRules("canonical" if remove_noncanonical else "any", min_hairpin, lone_pairs=True)
        structure = structure.select_pairs(structure.molecule.mask_allowed_pairs(structure.pairs, rules))
    if remove_triples:
        structure = structure.select_pairs(_mask_primary_pairs(structure))
    if remove_pseudoknots:
        structure = structure.select_pairs(~structure.pseudoknotted)
    return structure


def extract_nested_canonical_part(structure: Structure) -> Structure:
    """Return the part of ``structure`` that a nearest-neighbor energy model can evaluate."""
    return simplify(
        structure,
        remove_pseudoknots=True,
        remove_noncanonical=True,
        remove_triples=True,
        min_hairpin=DEFAULT_MIN_HAIRPIN,
    )


def split_layers(structure: Structure) -> tuple[Structure, Pairs, Pairs]:
    """Return the nested part of ``structure``, the pairs that cross it, and the pairs that form triples."""
    is_primary = _mask_primary_pairs(structure)
    primary = structure.select_pairs(is_primary)
    is_pseudoknotted = primary.pseudoknotted
    return (
        primary.select_pairs(~is_pseudoknotted),
        primary.pairs[is_pseudoknotted],
        structure.pairs[~is_primary],
    )


def mask_canonical_pairs(structure: Structure) -> Mask:
    """Return which pairs of ``structure`` are A-U, G-C or G-U."""
    return structure.molecule.mask_allowed_pairs(structure.pairs, _CANONICAL_ONLY)


def _mask_primary_pairs(structure: Structure) -> Mask:
    """Return a mask with one pair per base, preferring probable, then canonical, stacked and 5′ pairs."""
    if not structure.has_triples:
        return np.ones(len(structure.pairs), dtype=np.bool_)
    pairs = [(i, j) for i, j in structure.pairs.tolist()]
    pair_set = set(pairs)
    stack_counts = np.array([((i - 1, j + 1) in pair_set) + ((i + 1, j - 1) in pair_set) for i, j in pairs])
    probabilities = np.zeros(len(pairs)) if structure.probabilities is None else structure.probabilities
    is_primary = np.zeros(len(pairs), dtype=np.bool_)
    paired_bases: set[int] = set()
    for row in np.lexsort((-stack_counts, ~mask_canonical_pairs(structure), -probabilities)):
        if paired_bases.isdisjoint(pairs[row]):
            paired_bases.update(pairs[row])
            is_primary[row] = True
    return is_primary

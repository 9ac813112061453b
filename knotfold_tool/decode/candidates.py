"""The pairs among which a decoder chooses, after the pair rules and constraints are applied."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.arrays import Indices
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.evidence import Evidence
from knotfold_tool.core.molecule import DEFAULT_MIN_HAIRPIN, Molecule, PairRules
from knotfold_tool.core.pairs import (
    Mask,
    Pairs,
    create_empty_indices,
    decode_pair_keys,
    encode_pair_keys,
    mask_crossing_pairs,
)
from knotfold_tool.core.probabilities import DEFAULT_REFERENCE, PairProbabilities
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.decode.settings import Decoding


class Candidates(NamedTuple):
    """The input of a decoder, except for the costs.

    Attributes:
        molecule: The molecule to fold.
        probabilities: The pairs that satisfy the pair rules and constraints, and the forced pairs.
        is_free: For each listed pair, whether the decoder may choose it.
        fixed_rows: The ascending rows of the pairs that are in every structure.
        capacity: The number of pairs that each base can form besides the fixed ones, shape (length,).
    """

    molecule: Molecule
    probabilities: PairProbabilities
    is_free: Mask
    fixed_rows: Indices
    capacity: NDArray[np.int64]

    def fix_rows(self, rows: Indices, decoder: str) -> "Candidates":
        """Return these candidates with the pairs in ``rows`` fixed, and conflicting pairs no longer free."""
        pairs = self.probabilities.pairs
        capacity = self.capacity - np.bincount(pairs[rows].ravel(), minlength=len(self.capacity))
        is_free = self.is_free & capacity[pairs].all(axis=1)
        is_free[rows] = False
        if decoder == "nested":
            for i, j in pairs[rows].tolist():
                is_free &= ~mask_crossing_pairs(pairs, i, j)
        return self._replace(is_free=is_free, fixed_rows=np.union1d(self.fixed_rows, rows), capacity=capacity)


def build_candidates(
    request: FoldRequest, probabilities: PairProbabilities, decoding: Decoding
) -> Candidates:
    """Apply the pair rules and constraints to ``probabilities``. A forced pair gets probability 1."""
    molecule, evidence = request.molecule, request.evidence
    length = len(molecule)
    if probabilities.length != length:
        raise InputError(f"the probabilities are for {probabilities.length} bases, not {length}")
    rules = _get_decoder_rules(request, decoding)
    capacity = np.full(length, rules.max_partners, dtype=np.int64)
    if not evidence.has_constraints:
        probabilities = probabilities.select_allowed(molecule, rules)
        is_free = np.ones(len(probabilities.values), np.bool_)
        return Candidates(molecule, probabilities, is_free, create_empty_indices(), capacity)

    evidence.validate(molecule)
    capacity[evidence.forced_unpaired] = 0
    spare_capacity = capacity.copy()
    spare_capacity[evidence.forced_pairs] -= 1
    is_allowed = molecule.mask_allowed_pairs(probabilities.pairs, rules)
    if evidence.has_partnerless_constraints:  # Such a base may need a lone pair.
        is_pairable = molecule.mask_allowed_pairs(probabilities.pairs, replace(rules, lone_pairs=True))
        is_allowed |= is_pairable & np.isin(probabilities.pairs, evidence.partnerless_bases).any(axis=1)
    is_allowed &= spare_capacity[probabilities.pairs].all(axis=1)
    is_allowed &= _mask_allowed_directions(probabilities.pairs, evidence)
    forced_keys = encode_pair_keys(evidence.forced_pairs, length)
    is_allowed |= np.isin(encode_pair_keys(probabilities.pairs, length), forced_keys)
    probabilities = add_pairs(probabilities.select(is_allowed), evidence.forced_pairs)
    forced_rows = encode_pair_keys(probabilities.pairs, length).searchsorted(forced_keys)
    probabilities.values[forced_rows] = 1.0
    is_free = np.ones(len(probabilities.values), np.bool_)
    candidates = Candidates(molecule, probabilities, is_free, create_empty_indices(), capacity)
    return candidates.fix_rows(forced_rows, decoding.decoder)


def _get_decoder_rules(request: FoldRequest, decoding: Decoding) -> PairRules:
    """Return the pair rules of a decoder. The Lagrangian method always requires 3-nt hairpin loops."""
    if decoding.decoder == "lagrangian" and decoding.min_hairpin < DEFAULT_MIN_HAIRPIN:
        decoding = replace(decoding, min_hairpin=DEFAULT_MIN_HAIRPIN)
    return decoding.build_rules(request.rules.max_span)


def add_pairs(probabilities: PairProbabilities, pairs: Pairs) -> PairProbabilities:
    """Return a copy of ``probabilities`` that also lists ``pairs``. A new pair has probability 0."""
    length = probabilities.length
    listed_keys = encode_pair_keys(probabilities.pairs, length)
    keys = np.union1d(listed_keys, encode_pair_keys(pairs, length))
    values, reference = np.zeros(len(keys)), np.full(len(keys), DEFAULT_REFERENCE)
    listed_rows = keys.searchsorted(listed_keys)
    values[listed_rows], reference[listed_rows] = probabilities.values, probabilities.reference
    return PairProbabilities(length, decode_pair_keys(keys, length), values, reference)


def _mask_allowed_directions(pairs: Pairs, evidence: Evidence) -> Mask:
    """Return which pairs neither open at a ``>`` base nor close at a ``<`` base."""
    return ~(np.isin(pairs[:, 0], evidence.forced_closing) | np.isin(pairs[:, 1], evidence.forced_opening))

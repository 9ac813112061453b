"""Sparse base-pair probabilities: the output of a model and the input of a decoder."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.molecule import Molecule, PairRules
from knotfold_tool.core.pairs import Mask, Pairs, encode_pair_keys, find_keys

MIN_PROBABILITY = 1e-3
"""Models omit pairs with a lower probability."""

DEFAULT_REFERENCE = 0.005
"""The reference probability of a pair for which none is given."""

_VALUE_SCALE, _REFERENCE_SCALE = 1e6, 1e9


@dataclass(frozen=True, eq=False)
class PairProbabilities:
    """The probability of each listed pair of one RNA. Unlisted pairs have probability 0.

    Attributes:
        length: The number of nucleotides.
        pairs: Distinct pairs with ``i < j``, shape (n, 2). They are sorted on construction.
        values: The probability of each pair, shape (n,).
        reference: The probability of each pair given only the sequence length, shape (n,).
    """

    length: int
    pairs: Pairs
    values: NDArray[np.float64]
    reference: NDArray[np.float64]
    _applied_rules: tuple[Molecule, PairRules] | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        pairs = np.ascontiguousarray(self.pairs, dtype=np.int64)
        values, reference = np.asarray(self.values, np.float64), np.asarray(self.reference, np.float64)
        keys = encode_pair_keys(pairs, self.length)
        if np.count_nonzero(keys[1:] < keys[:-1]):
            order = keys.argsort()
            pairs, values, reference = pairs.take(order, axis=0), values[order], reference[order]
        vars(self).update(pairs=pairs, values=values, reference=reference)

    @classmethod
    def from_matrix(cls, matrix: ArrayLike, reference: ArrayLike = DEFAULT_REFERENCE) -> "PairProbabilities":
        """Construct from an L×L ``matrix`` and a constant or L×L ``reference``. Rows may sum to more than 1.

        A matrix may fill either triangle. If it fills both, a pair gets the mean of its two entries.
        """
        upper = _extract_upper_triangle(matrix, "probabilities")
        i, j = np.nonzero(upper)
        if np.ndim(reference) == 0:
            pair_reference = np.full(len(i), validate_probabilities(np.asarray(reference), "the reference"))
        elif np.shape(reference) == upper.shape:
            pair_reference = _extract_upper_triangle(reference, "the reference")[i, j]
        else:
            raise InputError(
                f"the reference has shape {np.shape(reference)}, but the probabilities have {upper.shape}"
            )
        return cls(len(upper), np.column_stack((i, j)), upper[i, j], pair_reference)

    def matrix(self) -> NDArray[np.float64]:
        """Return the symmetric L×L matrix."""
        matrix = np.zeros((self.length, self.length))
        i, j = self.pairs.T
        matrix[i, j] = matrix[j, i] = self.values
        return matrix

    def compute_paired_probabilities(self) -> NDArray[np.float64]:
        """Return each base's probability of being paired: the sum over its pairs, capped at 1."""
        return np.minimum(self._sum_by_base(self.values), 1.0)

    def compute_entropy(self) -> NDArray[np.float64]:
        """Return each base's positional entropy in bits, shape (length,).

        It is ``-Σ p log2 p`` over the base's partners and its unpaired state. Probabilities that sum to
        more than 1 for a base are first scaled to sum to 1.
        """
        totals = self._sum_by_base(self.values)
        shares = self.values[:, None] / np.maximum(totals, 1.0)[self.pairs]
        paired_terms = np.bincount(self.pairs.ravel(), _compute_entropy_terms(shares).ravel(), self.length)
        return paired_terms + _compute_entropy_terms(np.maximum(1.0 - totals, 0.0))

    def get_values(self, pairs: Pairs) -> NDArray[np.float64]:
        """Return the probability of each of ``pairs``, shape (n, 2)."""
        rows = find_keys(encode_pair_keys(self.pairs, self.length), encode_pair_keys(pairs, self.length))
        return np.append(self.values, 0.0)[rows]

    def select(self, mask: Mask) -> "PairProbabilities":
        """Return only the pairs in ``mask``."""
        return self._replace_unchecked(
            pairs=self.pairs.compress(mask, axis=0), values=self.values[mask], reference=self.reference[mask]
        )

    def select_allowed(self, molecule: Molecule, rules: PairRules) -> "PairProbabilities":
        """Return only the pairs that ``rules`` allow in ``molecule``. Repeating the call costs nothing."""
        if self._applied_rules == (molecule, rules):
            return self
        selected = self.select(molecule.mask_allowed_pairs(self.pairs, rules))
        vars(selected)["_applied_rules"] = molecule, rules
        return selected

    def normalize(self, max_partners: int = 1) -> "PairProbabilities":
        """Return probabilities that sum to at most ``max_partners`` for each base.

        Each pair is scaled by the larger excess of its two bases. Values are then rounded down to 6
        decimals, and references rounded to 9, so that a text table stores them exactly.
        """
        # The margin absorbs the rounding error of any order of summation.
        limit = max_partners - 1e-9
        totals = np.maximum(self._sum_by_base(self.values), limit).take(self.pairs)
        scale = (limit * _VALUE_SCALE) / np.maximum(totals[:, 0], totals[:, 1])
        return self._replace_unchecked(
            values=np.floor(self.values * scale + 1e-7) / _VALUE_SCALE,
            reference=np.rint(self.reference * _REFERENCE_SCALE) / _REFERENCE_SCALE,
        )

    def exclude_lone_pairs(self, molecule: Molecule) -> "PairProbabilities":
        """Return normalized probabilities with each pair limited to the sum of its two stacked neighbors.

        This bound holds in any ensemble without lone pairs. A pair without a listed neighbor is removed.
        """
        neighbor_values = self.get_values(np.concatenate(molecule.find_stacked_pairs(self.pairs)))
        bounds = np.rint(np.add.reduce(neighbor_values.reshape(2, -1)) * _VALUE_SCALE) / _VALUE_SCALE
        return self._replace_unchecked(values=np.minimum(self.values, bounds)).select(bounds > 0)

    def split(self, molecules: Sequence[Molecule]) -> list["PairProbabilities"]:
        """Return the probabilities of each of ``molecules``, given those of their concatenation.

        No pair may join two of the molecules.
        """
        starts = np.cumsum([0, *map(len, molecules)])
        bounds = self.pairs[:, 0].searchsorted(starts)
        pairs = self.pairs - starts[:-1].repeat(np.diff(bounds))[:, None]
        return [
            self._replace_unchecked(
                length=len(molecule.sequence),
                pairs=pairs[begin:end],
                values=self.values[begin:end],
                reference=self.reference[begin:end],
                _applied_rules=self._applied_rules and (molecule, self._applied_rules[1]),
            )
            for molecule, (begin, end) in zip(molecules, pairwise(bounds.tolist()), strict=True)
        ]

    def _sum_by_base(self, weights: NDArray[np.float64]) -> NDArray[Any]:
        return np.bincount(self.pairs.ravel(), weights.repeat(2), self.length)

    def _replace_unchecked(self, **changes: object) -> "PairProbabilities":
        copy = object.__new__(PairProbabilities)
        vars(copy).update(vars(self), **changes)
        return copy


def validate_probabilities(values: NDArray[Any], description: str) -> NDArray[np.float64]:
    """Return ``values`` as float64, or raise ``InputError`` unless all are between 0 and 1.

    A value that single-precision rounding left just above 1 becomes 1.
    """
    if values.dtype.kind not in "biuf":
        raise InputError(f"{description} must be numbers, not {values.dtype}")
    is_invalid = ~((values >= 0) & (values <= 1 + 1e-6))
    if is_invalid.any():
        raise InputError(f"{description} must be between 0 and 1, but one value is {values[is_invalid][0]:g}")
    return np.minimum(values, 1.0, dtype=np.float64)


def _compute_entropy_terms(probabilities: NDArray[np.float64]) -> NDArray[np.float64]:
    return probabilities * np.log2(1.0 / np.maximum(probabilities, 1e-300))


def _extract_upper_triangle(matrix: ArrayLike, description: str) -> NDArray[np.float64]:
    square = np.asarray(matrix)
    if square.ndim != 2 or square.shape[0] != square.shape[1]:
        raise InputError(f"{description} must be a square matrix, not of shape {square.shape}")
    square = validate_probabilities(square, description)
    upper, lower = np.triu(square, 1), np.triu(square.T, 1)
    return (upper + lower) / (2 if upper.any() and lower.any() else 1)

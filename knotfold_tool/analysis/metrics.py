"""Accuracy of predicted base pairs against reference base pairs."""

from dataclasses import dataclass, replace
from math import sqrt
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knotfold_tool.analysis.simplify import simplify
from knotfold_tool.core.dot_bracket import parse_dot_bracket
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.molecule import DEFAULT_MIN_HAIRPIN, PAIR_SETS
from knotfold_tool.core.pairs import Pairs, convert_to_pairs, encode_pair_keys
from knotfold_tool.core.sequence import describe_sequence_difference
from knotfold_tool.core.structure import Structure

_KEY_STRIDE = 1 << 32
_BASES = "ACGU"


@dataclass(frozen=True)
class Accuracy:
    """Base-pair counts and the metrics derived from them. Two structures without pairs score 1.

    Attributes:
        predicted: The number of predicted pairs.
        correct: The number of predicted pairs that are in the reference.
        reference: The number of reference pairs.
        recovered: The number of reference pairs that were predicted. It differs from ``correct`` only
            with ``slip``.
        compatible: The number of incorrect predicted pairs that neither share a nucleotide with a reference
            pair nor cross one.
    """

    predicted: int
    correct: int
    reference: int
    recovered: int
    compatible: int = 0

    @classmethod
    def from_masks(
        cls, correct: NDArray[np.bool_], recovered: NDArray[np.bool_], compatible: int = 0
    ) -> Self:
        """Count a mask over the predicted pairs and a mask over the reference pairs."""
        correct_count, recovered_count = int(np.count_nonzero(correct)), int(np.count_nonzero(recovered))
        return cls(len(correct), correct_count, len(recovered), recovered_count, compatible)

    @property
    def precision(self) -> float:
        """The positive predictive value (PPV)."""
        return self.correct / self.predicted if self.predicted else float(not self.reference)

    @property
    def recall(self) -> float:
        """The sensitivity."""
        return self.recovered / self.reference if self.reference else float(not self.predicted)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        precision, recall = self.precision, self.recall
        return 2 * precision * recall / (precision + recall) if precision + recall else 0.0

    @property
    def compatible_f1(self) -> float:
        """The F1 with compatible pairs not counted as false positives (Gardner and Giegerich 2004)."""
        return replace(self, predicted=self.predicted - self.compatible, compatible=0).f1

    def mcc(self, length: int) -> float:
        """Return the Matthews correlation over all ``length * (length - 1) / 2`` possible pairs."""
        true_positives = self.recovered
        false_positives = self.predicted - self.correct
        false_negatives = self.reference - self.recovered
        true_negatives = length * (length - 1) // 2 - true_positives - false_positives - false_negatives
        variance_product = (
            (true_positives + false_positives)
            * (true_positives + false_negatives)
            * (true_negatives + false_positives)
            * (true_negatives + false_negatives)
        )
        if variance_product <= 0:
            return float(not false_positives and not false_negatives)
        return (true_positives * true_negatives - false_positives * false_negatives) / sqrt(variance_product)


def accuracy(
    predicted: Structure | str | ArrayLike,
    reference: Structure | str | ArrayLike,
    *,
    slip: bool = False,
    pairs: str = "canonical",
) -> Accuracy:
    """Score one predicted structure against a reference structure of the same RNA.

    Args:
        predicted: A ``Structure``, a dot-bracket string, or zero-based pairs of shape (n, 2).
        reference: The reference, in any of the same forms.
        slip: Whether a pair also matches if one of its two ends is off by one nucleotide.
        pairs: ``"canonical"`` scores only the A-U, G-C and G-U pairs that enclose at least 3 nt, on both
            sides; ``"any"`` scores all pairs. If neither argument is a ``Structure``, the sequence is
            unknown and all pairs are scored.

    Returns:
        The counts, with ``precision``, ``recall``, ``f1`` and ``compatible_f1``.

    Raises:
        InputError: If the two sequences or lengths differ.

    >>> accuracy("((.....)).", "(((...))).").recall
    0.6666666666666666
    """
    check_pair_set(pairs)
    record = next((each for each in (reference, predicted) if isinstance(each, Structure)), None)
    if record is None:
        if isinstance(predicted, str) and isinstance(reference, str):
            _check_length(predicted, len(reference.replace("&", "")))
        return count_matches(_convert_to_pairs(predicted), _convert_to_pairs(reference), slip=slip)
    predicted, reference = (_convert_to_structure(each, record) for each in (predicted, reference))
    if difference := describe_sequence_difference(predicted.sequence, reference.sequence):
        raise InputError(f"the sequences differ: the prediction has {difference}")
    predicted, reference = select_scored_pairs(predicted, reference, pairs)
    return count_matches(predicted.pairs, reference.pairs, slip=slip)


def check_pair_set(pairs: str) -> None:
    """Raise ``InputError`` unless ``pairs`` is one of ``PAIR_SETS``."""
    if pairs not in PAIR_SETS:
        raise InputError(f"`pairs` must be one of {', '.join(PAIR_SETS)}, not {pairs!r}")


def select_scored_pairs(
    predicted: Structure, reference: Structure, pairs: str = "canonical"
) -> tuple[Structure, Structure]:
    """Reduce two structures of one RNA to the pairs that are scored under ``pairs``.

    Both are filtered on the same sequence, in which an ambiguous letter of the reference is replaced by
    the prediction's letter.
    """
    if pairs == "any":
        return predicted, reference
    if predicted.sequence != reference.sequence:
        letters = zip(reference.sequence, predicted.sequence, strict=True)
        sequence = "".join([letter if letter in _BASES else fallback for letter, fallback in letters])
        predicted, reference = replace(predicted, sequence=sequence), replace(reference, sequence=sequence)
    return select_canonical_pairs(predicted), select_canonical_pairs(reference)


def select_canonical_pairs(structure: Structure) -> Structure:
    """Return ``structure`` with only its A-U, G-C and G-U pairs that enclose at least 3 nt."""
    return simplify(structure, remove_noncanonical=True, min_hairpin=DEFAULT_MIN_HAIRPIN)


def count_matches(predicted: Pairs, reference: Pairs, *, slip: bool = False) -> Accuracy:
    """Compare two zero-based arrays of shape (n, 2), scoring every pair."""
    return compare_pairs(predicted, reference, slip=slip)[0]


def compare_pairs(
    predicted: Pairs, reference: Pairs, *, slip: bool = False
) -> tuple[Accuracy, NDArray[np.bool_], NDArray[np.bool_]]:
    """Return the counts, a mask of the correct predicted pairs and one of the recovered reference pairs."""
    correct = match_pairs(predicted, reference, slip=slip)
    recovered = match_pairs(reference, predicted, slip=slip)
    compatible_count = int(np.count_nonzero(mask_compatible_pairs(predicted[~correct], reference)))
    return Accuracy.from_masks(correct, recovered, compatible_count), correct, recovered


def match_pairs(pairs: Pairs, others: Pairs, *, slip: bool = False) -> NDArray[np.bool_]:
    """Return a mask of the ``pairs`` that are in ``others``. With ``slip``, one end may be off by one."""
    other_keys = set(_encode_keys(others))
    if slip:
        other_keys |= {key + step for key in other_keys for step in (-_KEY_STRIDE, -1, 1, _KEY_STRIDE)}
    return np.array([key in other_keys for key in _encode_keys(pairs)], dtype=np.bool_)


def mask_compatible_pairs(pairs: Pairs, reference: Pairs) -> NDArray[np.bool_]:
    """Return a mask of the ``pairs`` that neither share a nucleotide with a reference pair nor cross one.

    The test takes linear time. For a pair (i, j), g(x) = (x - i)(x - j) is negative between i and j and
    positive outside. In the sum of g(partner) - g(end) over the reference's ends between i and j, an
    enclosed pair cancels and a crossing pair adds a positive term, so two prefix sums decide.
    """
    if not len(pairs) or not len(reference):
        return np.ones(len(pairs), dtype=np.bool_)
    length = int(max(pairs.max(), reference.max())) + 1
    ends, partners = reference.ravel(), reference[:, ::-1].ravel()
    terms = np.zeros((length, 2), dtype=np.int64)
    np.add.at(terms, ends, np.column_stack((partners**2 - ends**2, partners - ends)))
    prefix_sums = terms.cumsum(axis=0)
    i, j = pairs.T
    quadratic, linear = (prefix_sums[j] - prefix_sums[i]).T
    is_paired = np.bincount(ends, minlength=length) > 0
    return ~is_paired[i] & ~is_paired[j] & (quadratic == (i + j) * linear)


def _encode_keys(pairs: Pairs) -> list[int]:
    return encode_pair_keys(pairs, _KEY_STRIDE).tolist()


def _check_length(dot_bracket: str, length: int) -> None:
    if (symbol_count := len(dot_bracket.replace("&", ""))) != length:
        raise InputError(f"the dot-bracket string has {symbol_count} symbols, expected {length}")


def _convert_to_pairs(value: Any) -> Pairs:
    if isinstance(value, str):
        return parse_dot_bracket(value.replace("&", ""))
    return convert_to_pairs(value)


def _convert_to_structure(value: Any, record: Structure) -> Structure:
    """Return ``value`` as a structure without gaps, on the sequence of ``record`` if it has none."""
    if isinstance(value, Structure):
        return value.remove_gaps()
    if isinstance(value, str):
        _check_length(value, len(record.sequence))
    return Structure(
        record.name,
        record.sequence,
        _convert_to_pairs(value),
        strand_starts=record.strand_starts,
        circular=record.circular,
    ).remove_gaps()

"""An RNA molecule and the rules that decide which of its bases may pair."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.alphabet import CANONICAL, encode
from knotfold_tool.core.arrays import Indices
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.pairs import Mask, Pairs

STRAND_SEPARATOR = "&"
PAIR_SETS = ("canonical", "any")
DEFAULT_MIN_HAIRPIN = 3
"""The smallest hairpin loop, in nucleotides, that nearest-neighbor energy models allow."""


@dataclass(frozen=True)
class PairRules:
    """Restrictions on the base pairs of a prediction.

    Attributes:
        pairs: ``"canonical"`` for A-U, G-C and G-U only, or ``"any"``.
        min_hairpin: The minimum number of nucleotides in a hairpin loop.
        lone_pairs: Whether a pair may have no stacked neighbor.
        max_span: The maximum distance along the backbone between the bases of an intramolecular pair,
            or None for no limit.
        triples: Whether a base may have two partners.
    """

    pairs: str = "canonical"
    min_hairpin: int = DEFAULT_MIN_HAIRPIN
    lone_pairs: bool = False
    max_span: int | None = None
    triples: bool = False

    def __post_init__(self) -> None:
        if self.pairs not in PAIR_SETS:
            raise InputError(f"`pairs` must be one of {', '.join(PAIR_SETS)}, not {self.pairs!r}")
        if not isinstance(self.min_hairpin, int | Integral) or not 0 <= self.min_hairpin < 2**31:
            raise InputError(f"`min_hairpin` must be a non-negative 32-bit integer, not {self.min_hairpin!r}")

    @property
    def max_partners(self) -> int:
        """The maximum number of pairs per base."""
        return 2 if self.triples else 1


@dataclass(frozen=True)
class Molecule:
    """One or more RNA strands, concatenated from 5′ to 3′.

    Attributes:
        sequence: Upper-case RNA, without separators between strands.
        strand_starts: The zero-based index of the first nucleotide of each strand after the first.
        circular: Whether the 3′ end is joined to the 5′ end.
    """

    sequence: str
    strand_starts: tuple[int, ...] = ()
    circular: bool = False

    def __post_init__(self) -> None:
        if self.strand_starts:
            validate_strand_starts(self.strand_starts, len(self.sequence), self.circular)

    def __len__(self) -> int:
        return len(self.sequence)

    @cached_property
    def codes(self) -> NDArray[np.uint8]:
        """The alphabet code of each nucleotide, shape (length,)."""
        return encode(self.sequence)

    @cached_property
    def strand_indices(self) -> Indices:
        """The zero-based strand of each nucleotide, shape (length,)."""
        return np.searchsorted(self.strand_starts, np.arange(len(self)), side="right")

    @cached_property
    def backbone_neighbors(self) -> tuple[Indices, Indices]:
        """The indices of each nucleotide's 5′ and 3′ neighbors, each shape (length,); -1 at a strand end."""
        length = len(self.sequence)
        previous, following = np.arange(-1, length - 1), np.arange(1, length + 1)
        following[-1:] = 0 if self.circular else -1
        if self.circular:
            previous[:1] = length - 1
        if self.strand_starts:
            starts = np.array(self.strand_starts)
            previous[starts] = following[starts - 1] = -1
        return previous, following

    def mask_intermolecular_pairs(self, pairs: Pairs) -> Mask:
        """Return which of ``pairs`` join two different strands."""
        return self.strand_indices[pairs[:, 0]] != self.strand_indices[pairs[:, 1]]

    def find_stacked_pairs(self, pairs: Pairs) -> tuple[Pairs, Pairs]:
        """Return the inner and the outer neighbor of each of ``pairs``. A missing one has ``i == -1``."""
        previous, following = self.backbone_neighbors
        i, j = pairs[:, 0], pairs[:, 1]
        first, second = np.array((following[i], previous[i])), np.array((previous[j], following[j]))
        inner, outer = np.stack((np.minimum(first, second), np.maximum(first, second)), axis=2)
        return inner, outer

    def mask_allowed_pairs(self, pairs: Pairs, rules: PairRules) -> Mask:
        """Return which of ``pairs``, shape (n, 2) with ``i < j``, can occur in a structure under ``rules``.

        ``min_hairpin`` and ``max_span`` do not apply between strands. On a circle they apply to the shorter
        of the two arcs. Without ``lone_pairs``, a pair is allowed only if it can stack on an allowed pair.
        """
        i, j = pairs[:, 0], pairs[:, 1]
        if rules.lone_pairs:
            return self._mask_pairable(i, j, rules)
        previous, following = self.backbone_neighbors
        # Row 0 is the pair itself, row 1 its inner neighbor and row 2 its outer neighbor.
        first, second = np.array((i, following[i], previous[i])), np.array((j, previous[j], following[j]))
        pairable = self._mask_pairable(first, second, rules) & ((first | second) >= 0)
        return pairable[0] & (pairable[1] | pairable[2])

    def _mask_pairable(self, i: Indices, j: Indices, rules: PairRules) -> Mask:
        """Apply the rules that concern a single pair."""
        span = j - i
        if self.circular:
            span = np.minimum(np.abs(span), len(self.sequence) - np.abs(span))
        allowed = span > rules.min_hairpin
        if rules.max_span is not None:
            allowed &= span <= rules.max_span
        if self.strand_starts:
            allowed |= self.strand_indices[i] != self.strand_indices[j]
        if rules.pairs == "canonical":
            allowed &= CANONICAL.take((self.codes * len(CANONICAL))[i] + self.codes[j])
        return allowed


def validate_strand_starts(strand_starts: tuple[int, ...], length: int, circular: bool) -> None:
    """Raise ``InputError`` if a strand is empty, or if several strands are marked as circular."""
    if any(start >= end for start, end in pairwise((0, *strand_starts, length))):
        raise InputError(
            f"a strand is empty: `strand_starts` {strand_starts} must increase from 1 to at most {length - 1}"
        )
    if circular:
        raise InputError(f"`circular` requires a single strand, but there are {len(strand_starts) + 1}")


def split_strands(text: str) -> tuple[str, tuple[int, ...]]:
    """Remove the separators from a sequence or dot-bracket string. Return it and its strand starts.

    >>> split_strands("GGG&CCC")
    ('GGGCCC', (3,))
    """
    strands = text.split(STRAND_SEPARATOR)
    return "".join(strands), tuple(accumulate(map(len, strands[:-1])))


def join_strands(text: str, strand_starts: tuple[int, ...]) -> str:
    """Insert a separator before each of ``strand_starts``: the inverse of ``split_strands``."""
    return STRAND_SEPARATOR.join(text[start:end] for start, end in pairwise((0, *strand_starts, len(text))))

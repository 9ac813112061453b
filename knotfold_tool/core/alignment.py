"""Multiple alignments, and the support that an alignment gives to consensus base pairs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.alphabet import CANONICAL, N, encode
from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.pairs import Pairs
from knotfold_tool.core.structure import GAP, Structure

SUPPORT_CLASSES = ("conserved", "compatible", "covarying", "inconsistent", "missing")
"""The columns of a support array. For one consensus pair, each alignment row is in exactly one class.

conserved: the row has the most frequent canonical pair of those two columns.
compatible: it has a canonical pair that differs from that one in one nucleotide, as G-U from G-C.
covarying: it has a canonical pair that differs in both nucleotides.
inconsistent: it has a non-canonical pair, or a nucleotide opposite an internal gap.
missing: it has two gaps, an ambiguity code, or a terminal gap (the row is a fragment).
"""


@dataclass(frozen=True, eq=False)
class Alignment:
    """Named rows of equal length.

    Attributes:
        names: The header of each row.
        rows: Upper-case RNA, with ``-`` for gaps.
    """

    names: tuple[str, ...]
    rows: tuple[str, ...]

    def __post_init__(self) -> None:
        if not self.rows or len(self.names) != len(self.rows):
            raise InputError(f"an alignment has {len(self.names)} names for {len(self.rows)} rows")
        for name, row in zip(self.names, self.rows, strict=True):
            if len(row) != self.column_count:
                raise InputError(
                    f"alignment row {quote_text(name)} has {len(row):,} columns,"
                    f" but {quote_text(self.names[0])} has {self.column_count:,}"
                )

    @property
    def column_count(self) -> int:
        return len(self.rows[0])

    @cached_property
    def codes(self) -> NDArray[np.uint8]:
        """The alphabet codes, shape (rows, columns). A gap is encoded as N."""
        return encode("".join(self.rows)).reshape(len(self.rows), -1)

    @cached_property
    def occupied(self) -> NDArray[np.bool_]:
        """Whether each cell holds a nucleotide, shape (rows, columns)."""
        characters = np.frombuffer("".join(self.rows).encode("ascii"), dtype=np.uint8)
        return characters.reshape(len(self.rows), -1) != ord(GAP)

    @cached_property
    def spanned(self) -> NDArray[np.bool_]:
        """Whether each cell lies between its row's first and last nucleotides, shape (rows, columns)."""
        after_first = np.logical_or.accumulate(self.occupied, axis=1)
        return after_first & np.logical_or.accumulate(self.occupied[:, ::-1], axis=1)[:, ::-1]

    @cached_property
    def distinct_row_indices(self) -> list[int]:
        """The index of one row for each distinct aligned sequence."""
        return list({row: index for index, row in enumerate(self.rows)}.values())

    @classmethod
    def from_columns(
        cls, names: Sequence[str], sequences: Sequence[str], columns: Sequence[NDArray[np.int64]]
    ) -> Self:
        """Build an alignment from the ascending column index of each nucleotide of each sequence.

        Columns that hold no nucleotide are removed.
        """
        used_columns = np.unique(np.concatenate(columns))
        rows = []
        for sequence, indices in zip(sequences, columns, strict=True):
            row = np.full(len(used_columns), ord(GAP), dtype=np.uint8)
            row[used_columns.searchsorted(indices)] = np.frombuffer(sequence.encode("ascii"), dtype=np.uint8)
            rows.append(row.tobytes().decode("ascii"))
        return cls(tuple(names), tuple(rows))

    def compute_consensus_sequence(self) -> str:
        """Return the most frequent nucleotide of each column among the distinct rows, or N if it has none."""
        codes = self.codes[self.distinct_row_indices]
        counts = np.stack([(codes == code).sum(axis=0) for code in range(N)])
        return "".join(np.array(list("ACGUN"))[np.where(counts.any(axis=0), counts.argmax(axis=0), N)])

    def find_consensus_columns(self) -> NDArray[np.bool_]:
        """Return whether each column has a nucleotide in at least half of the distinct rows that span it."""
        indices = self.distinct_row_indices
        nucleotide_counts = self.occupied[indices].sum(axis=0)
        return (nucleotide_counts > 0) & (2 * nucleotide_counts >= self.spanned[indices].sum(axis=0))

    def count_support(self, pairs: Pairs) -> NDArray[np.int64]:
        """Return the number of rows in each of ``SUPPORT_CLASSES`` for (n, 2) column pairs, shape (n, 5)."""
        codes, occupied = self.codes[:, pairs], self.occupied[:, pairs]
        canonical = CANONICAL[codes[..., 0], codes[..., 1]]
        pair_types = np.argwhere(CANONICAL)
        distinct_codes = codes[self.distinct_row_indices]
        type_counts = [(distinct_codes == pair_type).all(axis=2).sum(axis=0) for pair_type in pair_types]
        substitution_counts = (codes != pair_types[np.argmax(type_counts, axis=0)]).sum(axis=2)
        unknown = ~self.spanned[:, pairs] | (occupied & (codes == N))
        missing = unknown.any(axis=2) | ~occupied.any(axis=2)
        class_masks = [canonical & (substitution_counts == count) for count in range(3)]
        return np.stack([*class_masks, ~canonical & ~missing, missing], axis=2).sum(axis=0, dtype=np.int64)


@dataclass(frozen=True, eq=False, kw_only=True)
class ConsensusStructure(Structure):
    """The consensus sequence and structure of an alignment, over its consensus columns only."""

    columns: NDArray[np.int64]
    """The zero-based alignment column of each position of ``sequence``."""
    support: NDArray[np.int64]
    """For each row of ``pairs``, the number of alignment rows in each of ``SUPPORT_CLASSES``."""

    def select_pairs(self, mask: NDArray[np.bool_]) -> Self:
        """Return this consensus with only the pairs in ``mask``, and their support."""
        probabilities = None if self.probabilities is None else self.probabilities[mask]
        return replace(self, pairs=self.pairs[mask], probabilities=probabilities, support=self.support[mask])


def build_consensus_structure(
    name: str, alignment: Alignment, column_pairs: Pairs, probabilities: NDArray[np.float64] | None = None
) -> ConsensusStructure:
    """Describe the sorted ``column_pairs`` of ``alignment`` over its consensus columns and paired columns.

    >>> alignment = Alignment(("a", "b", "c"), ("G-AAAC", "A-AAAU", "GUAAAC"))
    >>> consensus = build_consensus_structure("family", alignment, np.array([[0, 5]]))
    >>> consensus.sequence, consensus.dot_bracket, consensus.support.tolist()
    ('GAAAC', '(...)', [[2, 0, 1, 0, 0]])
    """
    columns = np.union1d(np.flatnonzero(alignment.find_consensus_columns()), column_pairs)
    sequence = alignment.compute_consensus_sequence()
    return ConsensusStructure(
        name,
        "".join(sequence[column] for column in columns),
        columns.searchsorted(column_pairs),
        probabilities=probabilities,
        columns=columns,
        support=alignment.count_support(column_pairs),
    )

"""Sparse matrices of pair and match probabilities, and their products."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.runtime.jit import kernel

Floats = NDArray[np.float32]
Indices = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class SparseMatrix:
    """A matrix in coordinate form, with its entries in ascending order of ``rows``."""

    shape: tuple[int, int]
    rows: Indices
    columns: Indices
    values: Floats

    @classmethod
    def from_entries(cls, shape: tuple[int, int], rows: NDArray, columns: NDArray, values: NDArray) -> Self:
        """Build a matrix from entries in any order."""
        order = np.argsort(rows, kind="stable")
        return cls(
            shape,
            rows[order].astype(np.int32),
            columns[order].astype(np.int32),
            values[order].astype(np.float32),
        )

    @classmethod
    def from_dense(cls, matrix: Floats, threshold: float) -> Self:
        """Keep the entries of ``matrix`` that exceed ``threshold``."""
        flat_indices = np.flatnonzero(matrix > threshold).astype(np.int32)
        rows, columns = np.divmod(flat_indices, np.int32(matrix.shape[1]))
        return cls((matrix.shape[0], matrix.shape[1]), rows, columns, matrix.take(flat_indices))

    @cached_property
    def row_offsets(self) -> Indices:
        """The index of each row's first entry, then the entry count."""
        return self.rows.searchsorted(np.arange(self.shape[0] + 1, dtype=np.int32)).astype(np.int32)

    def transpose(self) -> Self:
        return self.from_entries((self.shape[1], self.shape[0]), self.columns, self.rows, self.values)

    def replace_values(self, values: Floats) -> Self:
        return replace(self, values=values)

    def to_dense(self) -> Floats:
        matrix = np.zeros(self.shape, np.float32)
        matrix[self.rows, self.columns] = self.values
        return matrix

    def sum_rows(self) -> NDArray[np.float64]:
        """Return the sum of each row."""
        return np.bincount(self.rows, self.values, self.shape[0]).astype(np.float64, copy=False)

    def sum_columns(self) -> NDArray[np.float64]:
        """Return the sum of each column."""
        return np.bincount(self.columns, self.values, self.shape[1]).astype(np.float64, copy=False)


def add_triple_product(
    total: Floats, left: SparseMatrix, middle: SparseMatrix, right: SparseMatrix, weight: float = 1.0
) -> None:
    """Add ``weight * left.T @ middle @ right`` to the dense matrix ``total``."""
    # The kernel does not check its indices.
    assert (middle.shape, total.shape) == tuple(zip(left.shape, right.shape, strict=True))
    _add_triple_product(
        total,
        *(left.row_offsets, left.columns, left.values),
        *(middle.rows, middle.columns, middle.values),
        *(right.row_offsets, right.columns, right.values),
        float(weight),
    )


@kernel
def _add_triple_product(
    total: Floats,
    left_offsets: Indices,
    left_columns: Indices,
    left_values: Floats,
    rows: Indices,
    columns: Indices,
    values: Floats,
    right_offsets: Indices,
    right_columns: Indices,
    right_values: Floats,
    weight: float,
) -> None:
    for entry in range(len(values)):
        row, column = rows[entry], columns[entry]
        for left in range(left_offsets[row], left_offsets[row + 1]):
            factor = weight * values[entry] * left_values[left]
            for right in range(right_offsets[column], right_offsets[column + 1]):
                total[left_columns[left], right_columns[right]] += factor * right_values[right]

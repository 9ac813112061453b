"""The state of each family member while the family is folded."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.request import FoldRequest
from knotfold_tool.prediction.consensus.sparse import Floats, SparseMatrix, add_triple_product

MIN_PAIR_PROBABILITY = 0.003
"""Less probable pairs are neither stored nor projected."""

_WEIGHT_EPSILON = 1e-3


@dataclass(eq=False)
class Link:
    """The probabilistic alignment of a member to one reference member."""

    reference: "Member"
    matches: SparseMatrix
    """The probability that ``[reference position, member position]`` are aligned."""
    identity: float
    """Expected identical matches per nucleotide of the shorter sequence."""
    homology_features: Floats
    """The statistics of the first alignment; see `homology.compute_homology_features`."""
    trust: float = 0.0
    """How far the given alignment of the two is followed, from 0 to 1."""
    weight: float = 0.0
    """The information that the reference adds, from 0 for a copy to 1 for an independent homolog."""


@dataclass(eq=False)
class Member:
    """One distinct sequence. Pair matrices are indexed ``[j, i]`` with ``i < j``, as in `energy`."""

    request: FoldRequest
    given_columns: NDArray[np.int64] | None = None
    """The column of each nucleotide in the given alignment."""
    record_indices: list[int] = field(default_factory=list)
    """The input records that have this sequence and evidence."""
    links: list[Link] = field(default_factory=list)
    base_factors: NDArray[np.float64] = field(init=False)
    """The Boltzmann factor of pairing each nucleotide, from probing data."""
    single: SparseMatrix = field(init=False)
    """Nested pair probabilities of the sequence alone."""
    nested: SparseMatrix = field(init=False)
    """Nested pair probabilities of the latest iteration."""
    crossing: SparseMatrix = field(init=False)
    """Pair probabilities among the nucleotides that ``nested`` leaves unpaired."""
    refined: SparseMatrix = field(init=False)
    """The output of the pair network."""
    modeled: SparseMatrix = field(init=False)
    """The single-sequence model's probabilities."""

    def __len__(self) -> int:
        return len(self.request.molecule)

    @property
    def codes(self) -> NDArray[np.uint8]:
        return self.request.molecule.codes

    @property
    def link_weights(self) -> Floats:
        return np.array([link.weight for link in self.links], np.float32)

    @property
    def trust(self) -> float:
        """The mean trust in the given alignment over the links."""
        return sum(link.trust for link in self.links) / len(self.links)

    def get_link(self, reference: "Member") -> Link:
        return next(link for link in self.links if link.reference is reference)

    def compute_coverage(self) -> Floats:
        """Return the probability that each nucleotide is matched in each link, shape (links, length)."""
        return np.array([link.matches.sum_columns() for link in self.links], np.float32)

    def compute_depth(self) -> Floats:
        """Return the total weight of the references that span both ends of each pair, shape (length, length).

        A terminal gap in a reference is missing data, whereas an internal gap is evidence against a pair.
        """
        coverage = self.compute_coverage()
        from_start = np.maximum.accumulate(coverage, axis=1)
        spanned = np.minimum(from_start, np.maximum.accumulate(coverage[:, ::-1], axis=1)[:, ::-1])
        return (spanned.T * self.link_weights) @ spanned + np.float32(_WEIGHT_EPSILON)

    def project_pairs(self, get_pairs: Callable[["Member"], SparseMatrix]) -> Floats:
        """Return the weighted sum of ``get_pairs(reference)``, mapped onto this member's positions."""
        total = np.zeros((len(self), len(self)), np.float32)
        for link in self.links:
            add_triple_product(total, link.matches, get_pairs(link.reference), link.matches, link.weight)
        return total


Mapper = Callable[[Callable[[Member], Any], Sequence[Member]], Iterable[Any]]
"""``map``, or an equivalent that runs on threads."""


def compute_paired_probabilities(pairs: SparseMatrix) -> Floats:
    """Return the probability that each nucleotide is paired."""
    return np.minimum(pairs.sum_rows() + pairs.sum_columns(), 1).astype(np.float32)

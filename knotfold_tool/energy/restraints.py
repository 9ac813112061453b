"""The topology, pair rules and constraints of a request, in the form that the partition function takes."""

from typing import NamedTuple

import numpy as np

from knotfold_tool.core.arrays import Floats, Indices
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.energy.parameters import MIN_HAIRPIN

FORCED_PAIR_FACTOR = np.exp(6.0)
"""The Boltzmann factor of each base of a forced pair."""
FORCED_BASE_FACTOR = FORCED_PAIR_FACTOR**2
"""The Boltzmann factor of a base that must pair with an unspecified partner."""

OPENING, CLOSING = 1, -1
"""The values of `Restraints.direction`."""


class Restraints(NamedTuple):
    """The set of structures that a partition function sums over, and each base's preference for pairing.

    Attributes:
        factor: Shape (length,). Multiplies the weight of each structure in which the base is paired.
            0 forbids pairing.
        partner: Shape (length,). The only partner that each base may have, or -1 for any.
        max_span: The maximum distance along the backbone between the bases of an intramolecular pair.
        direction: Shape (length,), or None. `OPENING` for a base that may pair only downstream, `CLOSING`
            for one that may pair only upstream, and 0 for the others.
        min_hairpin: The minimum size of a hairpin loop; at least `parameters.MIN_HAIRPIN`.
        strand_starts: The index of the first nucleotide of each strand after the first.
        circular: Whether the 3′ end is joined to the 5′ end.
        association_factor: The factor for joining two complexes into one. At 1, the cost of association is
            that of the two exterior ends of the joining helix.
    """

    factor: Floats
    partner: Indices
    max_span: int
    direction: Indices | None = None
    min_hairpin: int = MIN_HAIRPIN
    strand_starts: tuple[int, ...] = ()
    circular: bool = False
    association_factor: float = 1.0

    @classmethod
    def none(cls, length: int) -> "Restraints":
        """Return the restraints of an unconstrained linear strand of `length` nucleotides."""
        return cls(np.ones(length), np.full(length, -1), length)

    @property
    def is_single_linear_strand(self) -> bool:
        return not (self.strand_starts or self.circular)

    def split_factors(self) -> tuple[Floats, Floats]:
        """Return each base's factor as the 5′ base of a pair, and as the 3′ base."""
        if self.direction is None:
            return self.factor, self.factor
        return self.factor * (self.direction != CLOSING), self.factor * (self.direction != OPENING)


def build_restraints(request: FoldRequest, base_factors: Floats | None = None) -> Restraints:
    """Return the restraints of `request`.

    A pair that a constraint excludes has weight 0. A required pair or base gets a large finite factor, so
    that the ensemble is not empty when the energy model cannot satisfy it, as with a non-canonical pair.

    Args:
        request: The molecule with its constraints and pair rules.
        base_factors: Shape (length,). Each base's factor for being paired, such as from probing data.
    """
    molecule, evidence, rules = request.molecule, request.evidence, request.rules
    length = len(molecule)
    factor = np.ones(length) if base_factors is None else np.array(base_factors, dtype=np.float64)
    partner, direction = np.full(length, -1), None
    if evidence.has_constraints:
        factor[evidence.forced_unpaired] = 0
        factor[evidence.forced_pairs] = FORCED_PAIR_FACTOR
        partner[evidence.forced_pairs] = evidence.forced_pairs[:, ::-1]
        direction = np.zeros(length, np.int64)
        direction[evidence.forced_opening], direction[evidence.forced_closing] = OPENING, CLOSING
        factor[direction != 0] = factor[evidence.forced_paired] = FORCED_BASE_FACTOR
    max_span, min_hairpin = min(rules.max_span or length, length), max(rules.min_hairpin, MIN_HAIRPIN)
    return Restraints(
        factor, partner, max_span, direction, min_hairpin, molecule.strand_starts, molecule.circular
    )

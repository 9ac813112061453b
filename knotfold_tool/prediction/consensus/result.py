"""The result of folding a family."""

from dataclasses import dataclass

from knotfold_tool.core.alignment import Alignment, ConsensusStructure
from knotfold_tool.prediction.result import Prediction


@dataclass(frozen=True, eq=False, repr=False)
class Consensus:
    """The structures of a family's members, their alignment and their consensus.

    Attributes:
        members: The prediction for each input sequence, in input order.
        structure: The consensus sequence and structure, with each pair's probability and support.
        alignment: The rows of the homologous members, in input order and without all-gap columns.
        unrelated: The indices in ``members`` of the sequences that are not homologous to the rest. They are
            folded alone, and have no row in ``alignment``.
    """

    members: tuple[Prediction, ...]
    structure: ConsensusStructure
    alignment: Alignment
    unrelated: tuple[int, ...] = ()

    def __repr__(self) -> str:
        name, pair_count = self.structure.name, len(self.structure.pairs)
        return f"<Consensus {name!r}: {len(self.members)} members, {pair_count} pairs>"

"""Records with the alignment row and the evidence that their input file gives."""

from dataclasses import dataclass

from knotfold_tool.core.evidence import Evidence
from knotfold_tool.core.structure import Structure


@dataclass(frozen=True, eq=False)
class AlignedRecord(Structure):
    """A record that may be a row of an alignment. Its ``sequence`` has no gaps."""

    alignment_row: str = ""
    """The sequence with ``-`` for each gap. Empty for an unaligned record or a FASTA row without gaps."""
    alignment_index: int = 0
    """The zero-based index of the alignment in a file that has several."""

    @property
    def from_alignment(self) -> bool:
        """Whether the record is known to be a row of an alignment."""
        return bool(self.alignment_row)


@dataclass(frozen=True, eq=False)
class SequenceRecord(AlignedRecord):
    """A record without a known structure. Its ``pairs`` are empty."""

    evidence: Evidence | None = None
    """Reactivities or constraints that the file holds beside the sequence."""

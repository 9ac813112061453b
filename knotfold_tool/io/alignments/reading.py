"""Read the consensus structures of Stockholm alignments."""

from collections.abc import Iterator
from pathlib import Path

from knotfold_tool.core.alignment import Alignment, ConsensusStructure, build_consensus_structure
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.paths import StrPath
from knotfold_tool.io.streams import InvalidRecord, open_text, split_compression_extension
from knotfold_tool.io.structures import stockholm


def build_family_name(path: StrPath, alignment_index: int = 0) -> str:
    """Return the name of a family that has none: the stem of ``path``, numbered from the second alignment."""
    stem = "family" if path == "-" else Path(split_compression_extension(path)[0]).stem
    return f"{stem}_{alignment_index + 1}" if alignment_index else stem


def read_consensus_structures(path: StrPath) -> Iterator[ConsensusStructure]:
    """Yield the ``SS_cons`` structure of each alignment in a Stockholm file, with its support.

    Raises:
        InputError: The file is not Stockholm, or an alignment is invalid or has no ``SS_cons``.
    """
    with open_text(path) as text:
        if not stockholm.sniff(text):
            raise InputError(
                f"{text.name} is not a Stockholm alignment; 'consensus --save-alignment' writes one"
            )
        for index, parsed in enumerate(stockholm.read_alignments(text)):
            if isinstance(parsed, InvalidRecord):
                raise parsed
            if parsed.errors:
                raise parsed.errors[0]
            if parsed.consensus_pairs is None:
                raise text.error(parsed.line_number, "the alignment has no '#=GC SS_cons' line")
            alignment = Alignment(tuple(parsed.names), tuple(parsed.rows))
            name = parsed.name or build_family_name(path, index)
            yield build_consensus_structure(name, alignment, parsed.consensus_pairs)

"""Convert files from one format to others."""

import logging
import os
from collections.abc import Sequence

from knotfold_tool.analysis.simplify import simplify
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.paths import StrPath
from knotfold_tool.io.reading import OnInvalid, read_structures
from knotfold_tool.io.registry import get_output_format
from knotfold_tool.io.streams import DEFAULT_MAX_LENGTH
from knotfold_tool.io.writing import Destination, create_destination, open_writer

_log = logging.getLogger(__name__)


def convert(
    source: StrPath | Sequence[StrPath],
    output: StrPath | Sequence[Destination],
    *,
    remove_pseudoknots: bool = False,
    remove_noncanonical: bool = False,
    remove_triples: bool = False,
    min_hairpin: int = 0,
    input_format: str | None = None,
    max_length: int = DEFAULT_MAX_LENGTH,
    on_invalid: OnInvalid | None = None,
) -> int:
    """Stream the records of one or more inputs to one or more outputs.

    Args:
        source: A file, a directory, ``-`` for standard input, or a list of these.
        output: A file whose extension selects the format, or a list of destinations.
        remove_pseudoknots: Keep the largest nested subset of the pairs.
        remove_noncanonical: Keep only A-U, G-C and G-U pairs.
        remove_triples: Keep one partner per base.
        min_hairpin: Remove pairs that enclose fewer nucleotides than this.
        input_format: The format of every input. By default it is detected from the content.
        max_length: The maximum sequence length. A longer record is invalid.
        on_invalid: Called with the error of each invalid record, which is then skipped. By default the
            error is raised.

    Returns:
        The number of records written.
    """
    sources = [source] if isinstance(source, str | os.PathLike) else source
    destinations = [create_destination(output)] if isinstance(output, str | os.PathLike) else output
    has_pairs = has_circle = False
    with open_writer(destinations, sources) as writer:
        for path in sources:
            for structure in read_structures(
                path, on_invalid, need_pairs=False, input_format=input_format, max_length=max_length
            ):
                has_pairs |= len(structure.pairs) > 0
                has_circle |= structure.circular
                writer.write(
                    simplify(
                        structure,
                        remove_pseudoknots=remove_pseudoknots,
                        remove_noncanonical=remove_noncanonical,
                        remove_triples=remove_triples,
                        min_hairpin=min_hairpin,
                    )
                )
        if not writer.record_count:
            raise InputError("no record is valid")
    formats = [get_output_format(destination.format) for destination in destinations]
    if not has_pairs and any(format.name != "fasta" for format in formats):
        _log.warning(
            "the input gives no pairs, so every base is written as unpaired; 'predict' folds sequences"
        )
    if has_circle and not all(format.stores_circular for format in formats):
        _log.warning("only ct and json mark a molecule as circular; other formats store it as linear")
    return writer.record_count

"""Matching predictions to references and scoring them."""

import os
import stat
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from knotfold_tool.analysis.evaluation import Evaluation, UnscoredRecord, score_record
from knotfold_tool.analysis.metrics import check_pair_set
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.paths import StrPath
from knotfold_tool.core.sequence import describe_sequence_difference
from knotfold_tool.core.structure import Structure
from knotfold_tool.io.name_index import match_records
from knotfold_tool.io.reading import read_structures
from knotfold_tool.io.streams import DEFAULT_MAX_LENGTH, get_display_name, list_input_files

StructureSource = StrPath | Structure | Iterable[Structure]


def evaluate(
    predicted: StructureSource,
    reference: StructureSource,
    *,
    slip: bool = False,
    pairs: str = "canonical",
    input_format: str | None = None,
    reference_format: str | None = None,
    max_length: int = DEFAULT_MAX_LENGTH,
) -> Evaluation:
    """Match predictions to references by name and score each one.

    Args:
        predicted: A structure file, a directory of such files, ``-`` for standard input, or structures.
        reference: The known structures, in any of the same forms.
        slip: Whether a pair also matches if one of its two ends is off by one nucleotide.
        pairs: ``"canonical"`` scores only the A-U, G-C and G-U pairs that enclose at least 3 nt, on both
            sides; ``"any"`` scores all pairs.
        input_format: The format of the predicted files. By default it is detected.
        reference_format: The format of the reference files. By default it is detected.
        max_length: The maximum sequence length of a record in a file.

    Returns:
        The metrics of each record, their means, and the records that could not be scored.

    Raises:
        InputError: If one file is among both the predictions and the references.
    """
    check_pair_set(pairs)
    _check_disjoint_files(predicted, reference)
    predictions = _load_structures(predicted, input_format, max_length)
    references = _load_structures(reference, reference_format, max_length)
    reference_indices = match_records(predictions, references)
    matched = set(reference_indices)
    surplus = {index: record for index, record in enumerate(references) if index not in matched}
    alternatives = defaultdict(set)
    for record in surplus.values():
        alternatives[record.id, record.sequence].add(record.pairs.tobytes())
    records, unscored = [], []
    for prediction, index in zip(predictions, reference_indices, strict=True):
        if index is None:
            unscored.append(UnscoredRecord(prediction.name, "no reference"))
        elif difference := describe_sequence_difference(prediction.sequence, references[index].sequence):
            unscored.append(UnscoredRecord(prediction.name, "different sequence", difference))
        elif alternatives[references[index].id, references[index].sequence] - {
            references[index].pairs.tobytes()
        }:
            unscored.append(UnscoredRecord(prediction.name, "several different references"))
        else:
            records.append(score_record(prediction, references[index], slip=slip, pairs=pairs))
    unscored += [UnscoredRecord(record.name, "no prediction") for record in surplus.values()]
    return Evaluation(records, unscored)


def _load_structures(source: StructureSource, input_format: str | None, max_length: int) -> list[Structure]:
    if isinstance(source, str | os.PathLike):
        source = read_structures(source, input_format=input_format, max_length=max_length)
    return [record.remove_gaps() for record in ([source] if isinstance(source, Structure) else source)]


def _check_disjoint_files(predicted: StructureSource, reference: StructureSource) -> None:
    reference_files = dict(_identify_files(reference))
    for identity, path in _identify_files(predicted):
        if identity in reference_files:
            raise InputError(
                f"{get_display_name(path)} is both a prediction and a reference, so it would be scored"
                " against itself; give the known structures alone as the reference"
            )


def _identify_files(source: StructureSource) -> Iterator[tuple[tuple[int, int], StrPath]]:
    """Yield the (device, inode) and the path of each regular file of ``source``, following links."""
    if not isinstance(source, str | os.PathLike):
        return
    for path in list_input_files(source):
        with suppress(OSError):  # The reader reports a file that cannot be opened.
            status = os.stat(sys.stdin.fileno() if path == "-" else path)
            if stat.S_ISREG(status.st_mode):
                yield (status.st_dev, status.st_ino), path

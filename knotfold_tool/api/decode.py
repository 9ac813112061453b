"""Decoding of base-pair probabilities from any predictor."""

from collections.abc import Iterator
from typing import Any

from numpy.typing import ArrayLike

from knotfold_tool.analysis.free_energy import add_free_energy, require_viennarna
from knotfold_tool.api.joining import join_records
from knotfold_tool.api.predict import build_evidence
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.evidence import NO_EVIDENCE
from knotfold_tool.core.molecule import Molecule
from knotfold_tool.core.paths import StrPath
from knotfold_tool.core.probabilities import DEFAULT_REFERENCE, PairProbabilities
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.core.sequence_record import SequenceRecord
from knotfold_tool.decode import Decoding
from knotfold_tool.io.evidence.constraints import read_constraints
from knotfold_tool.io.evidence.probabilities import read_probabilities
from knotfold_tool.io.name_index import NamedRecordIndex
from knotfold_tool.io.reading import OnInvalid
from knotfold_tool.io.streams import DEFAULT_MAX_LENGTH
from knotfold_tool.prediction.records import Rna, convert_to_record, merge_evidence
from knotfold_tool.prediction.result import Prediction, decode_record


def decode_probabilities(
    rna: Rna,
    probabilities: ArrayLike | PairProbabilities,
    *,
    reference: ArrayLike = DEFAULT_REFERENCE,
    constraints: str | None = None,
    suboptimal: int = 0,
    circular: bool = False,
    energy: bool = False,
    **settings: Any,
) -> Prediction:
    """Return the optimal structure for a matrix of base-pair probabilities.

    Args:
        rna: The sequence, in any form that ``predict`` takes for one RNA.
        probabilities: An L×L matrix, or ``PairProbabilities``, which contain their own reference.
        reference: The probability of a pair given only the length: a constant or an L×L matrix.
        constraints: A line in RNAfold's constraint notation.
        suboptimal: The maximum number of alternative structures.
        circular: Whether the RNA is circular.
        energy: Whether to add the nested part's free energy to ``scores``.
        settings: Any of ``decoder``, ``penalty``, ``pairs``, ``triples``, ``min_hairpin`` and ``lone_pairs``.

    >>> import numpy
    >>> matrix = numpy.zeros((9, 9))
    >>> matrix[0, 8] = matrix[1, 7] = 0.9
    >>> decode_probabilities("GGGAAACCC", matrix).dot_bracket
    '((.....))'
    """
    record = convert_to_record(rna)
    if not isinstance(probabilities, PairProbabilities):
        probabilities = PairProbabilities.from_matrix(probabilities, reference)
    elif reference is not DEFAULT_REFERENCE:
        raise InputError("`reference` cannot be used with PairProbabilities, which contain their own")
    decoding = Decoding().override(**settings)
    evidence = merge_evidence(record.evidence, build_evidence(record, constraints=constraints))
    molecule = Molecule(record.sequence, record.strand_starts, circular or record.circular)
    request = FoldRequest(molecule, evidence or NO_EVIDENCE, decoding.build_rules())
    prediction = decode_record(
        request, probabilities, decoding, name=record.name, family=record.family, suboptimal=suboptimal
    )
    return add_free_energy(prediction) if energy else prediction


def decode_file(
    source: StrPath,
    probabilities: StrPath,
    *,
    reference: StrPath | float | None = None,
    constraints: StrPath | None = None,
    suboptimal: int = 0,
    circular: bool = False,
    energy: bool = False,
    input_format: str | None = None,
    max_length: int = DEFAULT_MAX_LENGTH,
    on_invalid: OnInvalid | None = None,
    **settings: Any,
) -> Iterator[Prediction]:
    """Stream the optimal structures for a file of sequences and a file of their base-pair probabilities.

    Args:
        source: The sequences: a file in any format, a directory, or ``-``.
        probabilities: A matrix or a table of pairs.
        reference: A constant, or a file in the same formats as `probabilities`.
        constraints: A file of constraints in RNAfold's notation.
        suboptimal: The maximum number of alternative structures per record.
        circular: Whether every RNA is circular.
        energy: Whether to add the nested part's free energy to ``scores``.
        input_format: The format of `source`. By default it is detected from the content.
        max_length: The maximum sequence length.
        on_invalid: Called for each invalid record, which is skipped. By default the error is raised.
        settings: As for ``decode_probabilities``. They override the settings that the file stores.
    """
    if energy:
        require_viennarna()
    required: dict[str, NamedRecordIndex[Any]] = {"probabilities": read_probabilities(probabilities)}
    if reference is not None and not isinstance(reference, float | int):
        required["reference"] = read_probabilities(reference)
    indexes = required if constraints is None else {**required, "constraints": read_constraints(constraints)}

    def decode_entry(record: SequenceRecord, data: dict[str, Any]) -> Prediction:
        for kind, index in required.items():
            if kind not in data:
                raise InputError(f"{index.file} has no record of this name")
        stored = data["probabilities"]
        if reference is not None:
            stored = stored.replace_reference(data.get("reference", reference))
        evidence = stored.evidence
        for other in (record.evidence, data.get("constraints")):
            evidence = merge_evidence(
                evidence, other if other is not None and other.has_constraints else None
            )
        decoding = stored.decoding.override(**settings)
        molecule = Molecule(record.sequence, record.strand_starts, record.circular or stored.circular)
        prediction = decode_record(
            FoldRequest(molecule, evidence, decoding.build_rules(stored.max_span)),
            stored.probabilities,
            decoding,
            name=record.name,
            family=record.family,
            suboptimal=suboptimal,
            calibrations=stored.calibrations,
        )
        return add_free_energy(prediction) if energy else prediction

    return join_records(
        source,
        indexes,
        decode_entry,
        on_invalid,
        circular=circular,
        input_format=input_format,
        max_length=max_length,
    )

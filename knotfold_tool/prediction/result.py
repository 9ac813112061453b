"""The result type of a fold, and its construction from base-pair probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.arrays import Indices
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.evidence import NO_EVIDENCE, Evidence
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.core.structure import Structure
from knotfold_tool.decode import Decoding
from knotfold_tool.decode.problem import build_problem
from knotfold_tool.decode.suboptimal import find_alternatives
from knotfold_tool.prediction.confidence import (
    compute_confidence_index,
    compute_expected_f1,
    compute_features_from_values,
)

Calibrations = Sequence[Sequence[float]]
"""The weights of ``compute_expected_f1`` for each model of an ensemble. Empty weights mean uncalibrated."""

UNCALIBRATED: Calibrations = ((),)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Prediction(Structure):
    """A structure with the inputs that it was decoded from.

    Attributes:
        pair_probabilities: All candidate pairs, whether or not they are in the structure.
        decoding: The decoder settings.
        evidence: The probing data and constraints that were used, or None.
        max_span: The maximum distance between paired bases, or None for no limit.
        suboptimal: Alternative structures in order of potential, if any were requested.
        calibrations: The weights that gave ``expected_f1``.
    """

    pair_probabilities: PairProbabilities
    decoding: Decoding
    evidence: Evidence | None = None
    max_span: int | None = None
    suboptimal: tuple["Prediction", ...] = ()
    calibrations: Calibrations = UNCALIBRATED

    @property
    def potential(self) -> float:
        """The sum of the pairs' costs: a log-odds score, not a free energy. Lower is better."""
        return self.scores["potential"]

    @property
    def confidence(self) -> float | None:
        """KnotFold's confidence index, or None for a structure without pairs."""
        return self.scores.get("confidence")

    @property
    def expected_f1(self) -> float:
        """An estimate, from 0 to 1, of the F1 against the true structure."""
        return self.scores["expected_f1"]

    @property
    def paired_probability(self) -> NDArray[np.float64]:
        """Each base's probability of being paired, shape (length,)."""
        return self.pair_probabilities.compute_paired_probabilities()

    @property
    def entropy(self) -> NDArray[np.float64]:
        """Each base's positional entropy in bits, shape (length,)."""
        return self.pair_probabilities.compute_entropy()

    def __repr__(self) -> str:
        return f"<Prediction {self.name!r}: {len(self.sequence)} nt, {len(self.pairs)} pairs>"


def decode_record(
    request: FoldRequest,
    probabilities: PairProbabilities,
    decoding: Decoding,
    *,
    name: str = "seq1",
    family: str = "",
    suboptimal: int = 0,
    calibrations: Calibrations = UNCALIBRATED,
) -> Prediction:
    """Decode and score one record.

    Args:
        request: The molecule, its evidence and the maximum span. The other pair rules come from ``decoding``.
        probabilities: The base-pair probabilities, which are used as given.
        decoding: The decoder settings.
        name: The record's name, without control characters.
        family: The record's family.
        suboptimal: The maximum number of alternative structures.
        calibrations: The expected F1 is the mean of the estimates under these weights.
    """
    if suboptimal < 0:
        raise InputError(f"`suboptimal` must be at least 0, not {suboptimal}")
    molecule = request.molecule
    problem = build_problem(request, probabilities, decoding)
    candidates = problem.candidates.probabilities

    def build_prediction(name: str, rows: Indices, alternatives: tuple[Prediction, ...] = ()) -> Prediction:
        values, potential = candidates.values[rows], problem.compute_potential(rows)
        features = compute_features_from_values(candidates, values.tolist())
        scores = {"potential": potential}
        if (confidence := compute_confidence_index(potential, len(rows))) is not None:
            scores["confidence"] = confidence
        estimates = [compute_expected_f1(features, weights) for weights in calibrations]
        scores["expected_f1"] = sum(estimates) / len(estimates)
        return Prediction.create_unchecked(
            name=name,
            sequence=molecule.sequence,
            pairs=candidates.pairs.take(rows, axis=0),
            family=family,
            probabilities=values,
            scores=scores,
            strand_starts=molecule.strand_starts,
            circular=molecule.circular,
            pair_probabilities=candidates,
            decoding=decoding,
            evidence=None if request.evidence is NO_EVIDENCE else request.evidence,
            max_span=request.rules.max_span,
            suboptimal=alternatives,
            calibrations=calibrations,
        )

    best_rows = problem.solve()
    if not suboptimal:
        return build_prediction(name, best_rows)
    identifier, separator, description = name.partition(" ")
    alternatives = tuple(
        build_prediction(f"{identifier}_suboptimal_{number}{separator}{description}", rows)
        for number, rows in enumerate(find_alternatives(problem, best_rows, suboptimal), 1)
    )
    return build_prediction(name, best_rows, alternatives)

"""One RNA's base-pair probabilities as read from a file."""

from dataclasses import dataclass, field, replace

import numpy as np

from knotfold_tool.core.evidence import NO_EVIDENCE, Evidence
from knotfold_tool.core.probabilities import PairProbabilities, validate_probabilities
from knotfold_tool.decode import Decoding
from knotfold_tool.prediction.result import UNCALIBRATED, Calibrations


@dataclass(frozen=True, eq=False)
class ProbabilityRecord:
    """Probabilities with the settings that ``predict`` stored beside them, or with ``decode``'s defaults.

    Attributes:
        probabilities: The pair probabilities and their reference probabilities.
        is_matrix: Whether the file gave a value for every pair.
        decoding: The decoder settings.
        evidence: The constraints.
        calibrations: The weights of the expected F1.
        max_span: The maximum distance between paired bases, or None.
        circular: Whether the RNA was folded as a circle.
    """

    probabilities: PairProbabilities
    is_matrix: bool = False
    decoding: Decoding = field(default_factory=Decoding)
    evidence: Evidence = NO_EVIDENCE
    calibrations: Calibrations = UNCALIBRATED
    max_span: int | None = None
    circular: bool = False

    def replace_reference(self, reference: "ProbabilityRecord | float") -> "ProbabilityRecord":
        """Return a copy with other reference probabilities. A pair that a list omits keeps its own."""
        own = self.probabilities
        if isinstance(reference, ProbabilityRecord):
            values = reference.probabilities.get_values(own.pairs)
            values = values if reference.is_matrix else np.where(values > 0, values, own.reference)
        else:
            values = np.full(len(own.values), validate_probabilities(np.asarray(reference), "the reference"))
        return replace(self, probabilities=replace(own, reference=values))

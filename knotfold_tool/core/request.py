"""The input of one fold, which is passed from the predictor through the model to the decoder."""

from dataclasses import dataclass, field

from knotfold_tool.core.evidence import NO_EVIDENCE, Evidence
from knotfold_tool.core.molecule import Molecule, PairRules


@dataclass(frozen=True, eq=False)
class FoldRequest:
    """A molecule with its probing data, constraints and pair rules."""

    molecule: Molecule
    evidence: Evidence = NO_EVIDENCE
    rules: PairRules = field(default_factory=PairRules)

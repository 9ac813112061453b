"""A variant's fold request, and the correspondence of its bases with the reference's."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from knotfold_tool.core.alphabet import MIN_SPAN
from knotfold_tool.core.arrays import Indices
from knotfold_tool.core.evidence import BASE_CONSTRAINTS, NO_EVIDENCE, PROBES, Evidence
from knotfold_tool.core.molecule import Molecule, PairRules
from knotfold_tool.core.pairs import Mask, Pairs
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.core.variants import Variant


class Mutant(NamedTuple):
    """A variant applied to a reference.

    Attributes:
        request: The changed molecule, with the reference's pair rules and the evidence of unchanged bases.
        sources: For each of its bases, the index in the reference, or -1 if it is inserted.
        targets: For each base of the reference, the index in the mutant, or -1 if it is deleted.
    """

    variant: Variant
    request: FoldRequest
    sources: Indices
    targets: Indices

    def map_pairs(self, pairs: Pairs) -> tuple[Pairs, Mask]:
        """Return the reference's `pairs` that keep both bases, in the mutant's indices, and their mask."""
        mapped = self.targets[pairs]
        is_kept = (mapped[:, 0] | mapped[:, 1]) >= 0
        return mapped[is_kept], is_kept

    def map_probabilities(self, probabilities: PairProbabilities) -> PairProbabilities:
        """Return the reference's `probabilities` in the mutant's indices, without those of deleted bases."""
        pairs, is_kept = self.map_pairs(probabilities.pairs)
        values, reference = probabilities.values[is_kept], probabilities.reference[is_kept]
        return PairProbabilities(len(self.sources), pairs, values, reference)


def build_mutant(reference: FoldRequest, variant: Variant) -> Mutant:
    """Apply a valid `variant` to `reference`."""
    molecule, sources = variant.apply(reference.molecule)
    targets = np.full(len(reference.molecule), -1)
    retained = np.flatnonzero(sources >= 0)
    targets[sources[retained]] = retained
    request = FoldRequest(molecule, NO_EVIDENCE, reference.rules)
    if reference.evidence is not NO_EVIDENCE:
        request = replace(request, evidence=_map_evidence(reference, molecule, targets))
    return Mutant(variant, request, sources, targets)


def _map_evidence(reference: FoldRequest, molecule: Molecule, all_targets: Indices) -> Evidence:
    """Return the reference's evidence for `molecule`. A substituted base keeps only the constraint ``x``."""
    evidence = reference.evidence
    targets = np.where(reference.molecule.codes == molecule.codes[all_targets], all_targets, -1)
    fields: dict[str, Any] = {}
    for name in BASE_CONSTRAINTS.values():
        indices = (all_targets if name == "forced_unpaired" else targets)[getattr(evidence, name)]
        fields[name] = indices[indices >= 0]
    for probe in PROBES:
        if (profile := getattr(evidence, probe)) is not None:
            fields[probe] = np.full(len(molecule), np.nan)
            fields[probe][targets[targets >= 0]] = profile[targets >= 0]
    pairs = targets[evidence.forced_pairs]
    pairs = pairs[(pairs >= 0).all(axis=1)]
    # A deletion can make a forced pair's loop too small.
    rules = PairRules("any", min_hairpin=MIN_SPAN - 1, lone_pairs=True)
    return Evidence(forced_pairs=pairs[molecule.mask_allowed_pairs(pairs, rules)], **fields)

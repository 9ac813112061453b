"""The base class of all models."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.alphabet import N
from knotfold_tool.core.evidence import NO_EVIDENCE, Evidence
from knotfold_tool.core.molecule import Molecule, PairRules
from knotfold_tool.core.pairs import Pairs, create_empty_pairs
from knotfold_tool.core.probabilities import MIN_PROBABILITY, PairProbabilities
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.core.structure import Structure
from knotfold_tool.models.metadata import ModelInfo
from knotfold_tool.models.onnx_session import Network

ScoredPairs = tuple[Pairs, NDArray[np.float32], NDArray[np.float32] | None]
"""Pairs, their probabilities and, if the model has its own, their reference probabilities."""

MIN_SEQUENCE_LENGTH = 5
_NO_PAIRS: ScoredPairs = create_empty_pairs(), np.empty(0, np.float32), None


class Model:
    """Computes base-pair probabilities. An instance is thread-safe."""

    def __init__(self, network: Network, info: ModelInfo) -> None:
        self.network, self.info = network, info

    def probabilities(
        self, sequence: str, evidence: Evidence | None = None, max_span: int | None = None, threads: int = 1
    ) -> PairProbabilities:
        """Return the base-pair probabilities of ``sequence`` under the default pair rules."""
        molecule = Structure("sequence", sequence).molecule
        evidence = evidence.select_usable(molecule, "sequence") if evidence else NO_EVIDENCE
        request = FoldRequest(molecule, evidence, PairRules(max_span=max_span))
        return self.compute_probabilities([request], threads)[0]

    def compute_probabilities(
        self, requests: Sequence[FoldRequest], threads: int = 1
    ) -> list[PairProbabilities]:
        """Return one result per request. A result depends neither on other requests nor on ``threads``.

        A result lists only the pairs that the request's rules allow, and is normalized.
        """
        foldable = [request for request in requests if len(request.molecule) >= MIN_SEQUENCE_LENGTH]
        scored = dict(zip(foldable, self._score_batch(foldable, threads), strict=True))
        scores = [scored.get(request, _NO_PAIRS) for request in requests]
        if len(requests) > 1 and all(_can_concatenate(request, requests[0].rules) for request in requests):
            return self._apply_rules_to_batch([each.molecule for each in requests], requests[0].rules, scores)
        return [
            self._apply_rules(request.molecule, request.rules, each)
            for request, each in zip(requests, scores, strict=True)
        ]

    def _apply_rules_to_batch(
        self, molecules: list[Molecule], rules: PairRules, scores: list[ScoredPairs]
    ) -> list[PairProbabilities]:
        """Treat linear ``molecules`` as the strands of one complex, which saves the overhead per record."""
        starts = [0, *accumulate(map(len, molecules[:-1]))]
        concatenation = Molecule("".join([molecule.sequence for molecule in molecules]), tuple(starts[1:]))
        pair_arrays, value_arrays, reference_arrays = zip(*scores, strict=True)
        offsets = np.repeat(starts, [len(values) for values in value_arrays])
        references = [reference for reference in reference_arrays if reference is not None]
        scored = (
            np.concatenate(pair_arrays) + offsets[:, None],
            np.concatenate(value_arrays),
            np.concatenate(references) if references else None,
        )
        return self._apply_rules(concatenation, rules, scored).split(molecules)

    def _apply_rules(self, molecule: Molecule, rules: PairRules, scored: ScoredPairs) -> PairProbabilities:
        pairs, values, reference = scored
        is_listed = values >= MIN_PROBABILITY
        if rules.pairs != "canonical":
            is_listed &= (molecule.codes[pairs] != N).all(axis=1)
        pair_values = values[is_listed].astype(np.float64)
        probabilities = PairProbabilities(
            len(molecule.sequence),
            pairs.compress(is_listed, axis=0),
            pair_values,
            np.full(len(pair_values), self.info.reference)
            if reference is None
            else reference[is_listed].astype(np.float64),
        )
        probabilities = probabilities.select_allowed(molecule, rules).normalize(rules.max_partners)
        return probabilities if rules.lone_pairs else probabilities.exclude_lone_pairs(molecule)

    def _score_batch(self, requests: Sequence[FoldRequest], threads: int) -> list[ScoredPairs]:
        """Return the unfiltered scores of each request. The default scores them one at a time."""
        return [self._score(request, threads) for request in requests]

    def _score(self, request: FoldRequest, threads: int) -> ScoredPairs:
        raise NotImplementedError


def _can_concatenate(request: FoldRequest, rules: PairRules) -> bool:
    molecule = request.molecule
    is_linear = bool(molecule.sequence) and not (molecule.strand_starts or molecule.circular)
    return is_linear and (request.rules is rules or request.rules == rules)

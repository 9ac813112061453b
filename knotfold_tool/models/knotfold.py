"""Inference with KnotFold's network (Gong et al. 2024), which reads the sequence alone."""

import numpy as np

from knotfold_tool.core.probabilities import MIN_PROBABILITY
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.models.base import Model, ScoredPairs


class KnotFold(Model):
    """One network call gives the probabilities and their reference probabilities."""

    def _score(self, request: FoldRequest, threads: int) -> ScoredPairs:
        codes = request.molecule.codes.astype(np.int64)
        pairs, values, reference = self.network(
            codes, np.full(1, MIN_PROBABILITY, np.float32), threads=threads
        )
        return pairs, values, reference

"""Inference with TransUFold's network (Wang et al. 2023), which reads the sequence alone."""

import numpy as np

from knotfold_tool.core.alphabet import N
from knotfold_tool.core.probabilities import MIN_PROBABILITY
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.models.base import Model, ScoredPairs

PAD = N + 1
"""The code of a padding position."""
PATCH = 16
"""The side of a Vision Transformer patch, in nucleotides."""


class TransUFold(Model):
    """The sequence is padded to a whole number of patches."""

    def _score(self, request: FoldRequest, threads: int) -> ScoredPairs:
        codes = request.molecule.codes.astype(np.int64)
        patches = np.pad(codes, (0, -len(codes) % PATCH), constant_values=PAD).reshape(-1, PATCH)
        pairs, values = self.network(patches, np.full(1, MIN_PROBABILITY, np.float32), threads=threads)
        return pairs, values, None

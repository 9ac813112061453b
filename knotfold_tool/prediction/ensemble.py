"""The mean of one or more models."""

from collections.abc import Sequence
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.molecule import Molecule
from knotfold_tool.core.pairs import decode_pair_keys, encode_pair_keys
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.decode import Decoding
from knotfold_tool.decode.potential import compute_log_odds

if TYPE_CHECKING:
    from knotfold_tool.models.base import Model

_CYCLIC_BYTES_PER_CELL = 120
"""What the partition function of a circle or a complex needs beyond that of a linear strand."""


class Ensemble:
    """Models whose probabilities are averaged.

    Attributes:
        max_length: The longest sequence that every model folds without windows.
        takes_evidence: Whether any model uses reactivities.
    """

    def __init__(self, models: Sequence["Model"]) -> None:
        if not models:
            raise InputError("`model` must name at least one model")
        self.models = models
        self.name = " + ".join(model.info.name for model in models)
        self.max_length = min(model.info.max_length for model in models)
        self.takes_evidence = any(model.info.takes_evidence for model in models)
        self._bytes_per_cell = max(model.info.bytes_per_cell for model in models)
        self.calibrations = tuple(model.info.calibration for model in models)

    def estimate_memory_bytes(self, molecule: Molecule) -> int:
        """Return the working memory of folding `molecule` whole."""
        is_linear_strand = not molecule.circular and not molecule.strand_starts
        extra_bytes_per_cell = 0 if is_linear_strand else _CYCLIC_BYTES_PER_CELL
        return (self._bytes_per_cell + extra_bytes_per_cell) * len(molecule) ** 2

    def get_default_decoding(self, length: int) -> Decoding:
        """Return the default pair rules, the first model's decoder, and the mean λ for `length`."""
        penalty = fmean([model.info.penalty(length) for model in self.models])
        return Decoding.create_default(self.models[0].info.decoder, penalty)

    def compute_probabilities(self, requests: Sequence[FoldRequest], threads: int) -> list[PairProbabilities]:
        """Return the mean base-pair probabilities of each request."""
        results_by_model = [model.compute_probabilities(requests, threads) for model in self.models]
        if len(self.models) == 1:
            return results_by_model[0]
        return [
            self._average_probabilities(results).normalize(request.rules.max_partners)
            for request, *results in zip(requests, *results_by_model, strict=True)
        ]

    def _average_probabilities(self, results: list[PairProbabilities]) -> PairProbabilities:
        """Reference probabilities are averaged as log-odds, the scale on which they add to λ."""
        length = results[0].length
        keys_by_model = [encode_pair_keys(result.pairs, length) for result in results]
        keys = np.unique(np.concatenate(keys_by_model))
        values, reference_log_odds = np.zeros(len(keys)), np.zeros(len(keys))
        for model, result, model_keys in zip(self.models, results, keys_by_model, strict=True):
            rows = keys.searchsorted(model_keys)
            reference = np.full(len(keys), model.info.reference)
            reference[rows] = result.reference
            values[rows] += result.values
            reference_log_odds += compute_log_odds(reference, epsilon=1e-300)
        reference = 1 / (1 + np.exp(-reference_log_odds / len(results)))
        return PairProbabilities(length, decode_pair_keys(keys, length), values / len(results), reference)

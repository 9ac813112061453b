"""The model calls that give one molecule's base-pair probabilities."""

from collections.abc import Sequence
from dataclasses import replace

from knotfold_tool.core.fragments import extract_fragment, release_distant_forced_pairs
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.prediction.windows import blend_windows, get_window_indices, plan_windows

DEFAULT_WINDOW_SPAN = 600
"""In an RNA that is too long to fold whole, only significant duplexes span more than this."""


class FoldPlan:
    """The model requests for a molecule: the molecule itself, or its windows and long-range duplexes.

    Args:
        request: The whole molecule.
        max_length: The longest sequence that the model folds whole.

    Attributes:
        model_requests: The requests whose results `merge_results` takes.
    """

    def __init__(self, request: FoldRequest, max_length: int) -> None:
        self.request = request
        molecule, max_span = request.molecule, request.rules.max_span
        if len(molecule) <= max_length:
            self._windows = []
            self.model_requests = [release_distant_forced_pairs(request)]
            return
        from knotfold_tool.prediction.long_range import plan_duplex_fragments  # It imports numba.

        if max_span is not None and max_span <= max_length // 2:
            self._window_span, self._duplexes = max_span, []
        else:
            self._window_span = min(DEFAULT_WINDOW_SPAN, max_length // 2)
            self._duplexes = plan_duplex_fragments(molecule, self._window_span, max_span, max_length)
        self._windows = plan_windows(molecule, self._window_span, max_length)
        window_rules = replace(request.rules, max_span=self._window_span)
        duplex_rules = replace(request.rules, max_span=None)
        windows = (get_window_indices(window, len(molecule)) for window in self._windows)
        self.model_requests = [
            *(
                release_distant_forced_pairs(extract_fragment(request, each, window_rules))
                for each in windows
            ),
            *(extract_fragment(request, duplex.indices, duplex_rules) for duplex in self._duplexes),
        ]

    def merge_results(self, results: Sequence[PairProbabilities]) -> PairProbabilities:
        """Return the molecule's probabilities, given one result for each of `model_requests`."""
        if not self._windows:
            return results[0]
        molecule, rules, window_count = self.request.molecule, self.request.rules, len(self._windows)
        probabilities = blend_windows(molecule, self._windows, results[:window_count])
        if self._duplexes:
            from knotfold_tool.prediction.long_range import add_long_range_pairs

            probabilities = add_long_range_pairs(
                molecule, rules, self._window_span, probabilities, self._duplexes, results[window_count:]
            )
        probabilities = probabilities.normalize(rules.max_partners)
        return probabilities if rules.lone_pairs else probabilities.exclude_lone_pairs(molecule)

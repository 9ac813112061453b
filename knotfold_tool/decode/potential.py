"""KnotFold's structural potential (Gong et al. 2024, doi:10.1038/s42003-024-05952-w, Eq. 1 and 4)."""

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.probabilities import PairProbabilities


def compute_log_odds(probability: NDArray[np.float64], epsilon: float = 1e-8) -> NDArray[np.float64]:
    """Return the logit, which ``epsilon`` keeps finite at 0 and 1 as in the authors' program."""
    return np.log((probability + epsilon) / (1.0 - probability + epsilon))


def compute_pair_costs(probabilities: PairProbabilities, penalty: float) -> NDArray[np.float64]:
    """Return the cost of each listed pair, shape (n,), with ``penalty`` as λ.

    A structure's potential, relative to the open chain, is the sum of its pairs' costs.
    """
    return compute_log_odds(probabilities.reference) - compute_log_odds(probabilities.values) + penalty

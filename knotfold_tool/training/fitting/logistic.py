"""Logistic regression with soft targets."""

import torch
from torch.nn import functional

from knotfold_tool.core.arrays import Floats


def fit_logistic_regression(features: Floats, targets: Floats, weights: Floats, ridge: float = 0.1) -> Floats:
    """Return the coefficients that minimize the weighted cross-entropy plus ``ridge`` × their squares / 2.

    ``features`` has shape (sample_count, feature_count), and ``targets`` are between 0 and 1.
    """
    x, y, sample_weights = (
        torch.tensor(array, dtype=torch.float64) for array in (features, targets, weights)
    )
    coefficients = torch.zeros(x.shape[1], dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([coefficients], max_iter=500, line_search_fn="strong_wolfe")

    def compute_loss() -> torch.Tensor:
        optimizer.zero_grad()
        loss = functional.binary_cross_entropy_with_logits(
            x @ coefficients, y, sample_weights, reduction="sum"
        )
        loss = loss + ridge / 2 * coefficients.square().sum()
        loss.backward()
        return loss

    optimizer.step(compute_loss)
    return coefficients.detach().numpy()

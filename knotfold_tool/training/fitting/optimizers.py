"""Muon for the matrices and AdamW for the rest."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalized (Jordan et al. 2024).

    Unlike `torch.optim.Muon` it takes convolutions, and treats all weights of one shape as one batch,
    without which launching its kernels takes longer than a small network's whole step.
    """

    def __init__(self, weights: list[nn.Parameter], lr: float, weight_decay: float) -> None:
        by_shape = defaultdict(list)
        for weight in weights:
            by_shape[weight.shape].append(weight)
        super().__init__(
            [{"params": group} for group in by_shape.values()], {"lr": lr, "decay": weight_decay}
        )

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            weights = group["params"]
            gradient = torch.stack([weight.grad for weight in weights])
            momentum = self.state[weights[0]].setdefault("momentum", torch.zeros_like(gradient))
            update = _orthogonalize(gradient.lerp(momentum.lerp_(gradient, 0.05), 0.95).flatten(2))
            # This size makes the step as large as AdamW's, so that both share a learning rate.
            size = 0.2 * max(update.shape[1:]) ** 0.5
            torch._foreach_mul_(weights, 1 - group["lr"] * group["decay"])
            updates = update.float().reshape(gradient.shape).unbind()
            torch._foreach_add_(weights, updates, alpha=-group["lr"] * size)


def _orthogonalize(matrices: Tensor) -> Tensor:
    """Five Newton-Schulz steps, which bring all singular values near 1."""
    tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if tall else matrices
    x = (x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)).to(torch.bfloat16 if x.is_cuda else torch.float32)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.mT if tall else x


def create_optimizers(network: nn.Module, rate: float, decay: float) -> list[torch.optim.Optimizer]:
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear | nn.Conv2d)]
    matrices = [w for layer in layers if min((w := layer.get_parameter("weight")).shape[:2]) >= 16]
    matrix_ids = set(map(id, matrices))
    rest = [weight for weight in network.parameters() if id(weight) not in matrix_ids]
    groups = [
        {"params": [weight for weight in rest if weight.ndim > 1], "weight_decay": decay},
        {"params": [weight for weight in rest if weight.ndim == 1], "weight_decay": 0.0},
    ]
    adam = torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), fused=True)
    return [Muon(matrices, rate, decay), adam] if matrices else [adam]

"""KnotFold's prior and reference networks (Gong et al. 2024)."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from knotfold_tool.models.transufold import PAD
from knotfold_tool.training.networks.layers import (
    Batch,
    DenseNetwork,
    TransformerBlock,
    build_padding_bias,
    require_setting,
)

BUCKETS, MAX_OFFSET = 64, 256


def _build_buckets() -> Tensor:
    """For offsets from -MAX_OFFSET to MAX_OFFSET: one bucket each when near, log-spaced ones further out."""
    offsets = torch.arange(-MAX_OFFSET, MAX_OFFSET + 1)
    distance, exact = offsets.abs(), BUCKETS // 4
    far = exact + exact * torch.log(distance.clamp(min=exact) / exact) / math.log(MAX_OFFSET / exact)
    return (
        torch.where(distance < exact, distance, far.long().clamp(max=2 * exact - 1))
        + (offsets > 0) * 2 * exact
    )


class Prior(nn.Module):
    """Transformer layers with a relative-position bias, and a linear layer on each pair's outer product."""

    buckets: Tensor

    def __init__(self, width: int, layers: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.embed = nn.Embedding(PAD + 1, width)
        self.buckets = nn.Buffer(_build_buckets(), persistent=False)
        # Each head initially attends to one neighbor, since a single base carries little information.
        offsets = torch.tensor([(h // 2 + 1) * (-1) ** h for h in range(heads)])
        self.position = nn.Parameter(
            functional.one_hot(self.buckets[offsets + MAX_OFFSET], BUCKETS).flatten() * 0.6
        )
        self.blocks = nn.ModuleList(TransformerBlock(width, heads, dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(width)
        self.bilinear = nn.Linear(width, width)

    def forward(self, codes: Tensor) -> Tensor:
        """Logits, (batch, length, length)."""
        steps = torch.arange(codes.shape[1], device=codes.device)
        by_offset = 8 * self.position.reshape(-1, BUCKETS)[:, self.buckets]
        offsets = (steps - steps[:, None]).clamp(-MAX_OFFSET, MAX_OFFSET) + MAX_OFFSET
        bias = by_offset.index_select(1, offsets.flatten()).reshape(1, -1, *offsets.shape)
        if (padding := build_padding_bias(codes != PAD)) is not None:
            bias = bias + padding
        x = self.embed(codes)
        for block in self.blocks:
            x = block(x, bias)
        x = self.norm(x)
        upper = (self.bilinear(x) * x.shape[-1] ** -0.5) @ x.mT
        return torch.where(steps > steps[:, None], upper, upper.mT) - 5


class Reference(nn.Module):
    """The logit that bases i and j pair, from i, j and the length alone."""

    def __init__(self) -> None:
        super().__init__()
        self.mlp = nn.Sequential(nn.Linear(5, 32), nn.Tanh(), nn.Linear(32, 32), nn.Tanh(), nn.Linear(32, 1))

    def forward(self, i: Tensor, j: Tensor, length: Tensor) -> Tensor:
        sizes = torch.stack([j - i, i, length - 1 - j, (i + j + 1 - length).abs(), length.expand_as(i)], -1)
        return self.mlp(sizes.float().log1p() - 3)[..., 0] - 5


class KnotFold(DenseNetwork):
    def __init__(self, width: int = 256, layers: int = 8, heads: int = 8, dropout: float = 0.0) -> None:
        super().__init__()
        require_setting(heads > 0 and width % heads == 0, "width must be a multiple of heads")
        self.prior = Prior(width, layers, heads, dropout)
        self.reference = Reference()

    def forward(self, codes: Tensor, min_probability: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The pairs above `min_probability`, with their prior and reference probabilities."""
        probabilities = self.prior(codes[None])[0].sigmoid()
        pairs = (probabilities.triu(1) > min_probability).nonzero()
        i, j = pairs.unbind(1)
        return pairs, probabilities[i, j], self.reference(i, j, torch.full((1,), codes.shape[0])).sigmoid()

    def compute_loss(self, batch: Batch) -> Tensor:
        targets, mask = batch.build_targets().float(), batch.mask_cells()
        losses = functional.binary_cross_entropy_with_logits(
            self.prior(batch.codes).float(), targets, reduction="none"
        )
        # The reference learns from a random draw of each sample's pairs.
        draws = torch.rand(2, len(targets), 512, device=targets.device) * batch.lengths[:, None]
        i, j = draws.long().aminmax(dim=0)
        reference_logits = self.reference(i, j, batch.lengths[:, None]).float()
        reference_targets = targets.flatten(1).gather(1, i * targets.shape[1] + j)
        return (losses * mask).sum() / batch.lengths.sum() + functional.binary_cross_entropy_with_logits(
            reference_logits, reference_targets
        )

    def compute_probabilities(self, batch: Batch) -> Tensor:
        return self.prior(batch.codes).sigmoid()

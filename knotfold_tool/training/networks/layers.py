"""The batch type and the layers that several networks share."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from knotfold_tool.core.errors import InputError
from knotfold_tool.models.transufold import PAD


class Batch(NamedTuple):
    """Samples padded to one length."""

    codes: Tensor
    """(batch, length); padding is `PAD`."""
    tokens: Tensor
    """(batch, length + 2, 5); see `models.hybrid.tokens`."""
    lengths: Tensor
    pairs: Tensor
    """(pairs, 3): sample, i and j."""
    origins: Tensor
    """(batch, length); see `data.samples`."""
    family: Tensor
    """The class index, or -1 where there is none."""

    def build_targets(self) -> Tensor:
        """(batch, length, length), true where two bases pair."""
        size, length = self.codes.shape
        matrix = torch.zeros(size, length, length, dtype=torch.bool, device=self.codes.device)
        sample, i, j = self.pairs.T
        matrix[sample, i, j] = matrix[sample, j, i] = matrix.new_ones(())
        return matrix

    def mask_bases(self) -> Tensor:
        """(batch, length), true outside the padding."""
        return self.codes != PAD

    def mask_cells(self) -> Tensor:
        """(batch, length, length), true outside the padding."""
        mask = self.mask_bases()
        return mask[:, :, None] & mask[:, None, :]


THRESHOLD = 0.3
"""Validation during training counts the pairs that are above this and the best of both their bases."""


class DenseNetwork(nn.Module):
    """A network that scores every pair of a padded batch."""

    def compute_loss(self, batch: Batch) -> Tensor:
        raise NotImplementedError

    def compute_probabilities(self, batch: Batch) -> Tensor:
        """(batch, length, length), symmetric."""
        raise NotImplementedError

    def compute_f1(self, batch: Batch) -> Tensor:
        """Return the F1 of each sample."""
        scores = self.compute_probabilities(batch).float() * batch.mask_cells()
        best = (scores == scores.amax(1, keepdim=True)) & (scores == scores.amax(2, keepdim=True))
        chosen, true = best & (scores > THRESHOLD), batch.build_targets()
        return 2 * (chosen & true).sum((1, 2)) / (chosen.sum((1, 2)) + true.sum((1, 2))).clamp(min=1)


def require_setting(condition: bool, message: str) -> None:
    """Raise `InputError` with `message` unless `condition` holds."""
    if not condition:
        raise InputError(message)


def compute_attention(q: Tensor, k: Tensor, v: Tensor, heads: int, bias: Tensor | None) -> Tensor:
    """Multi-head attention on (batch, length, heads × size) tensors. `bias` is added to the scores."""
    if torch.onnx.is_in_onnx_export():
        # ONNX Runtime's own operator works in blocks when it has no bias, so memory stays linear.
        inputs = [q, k, v] if bias is None else [q, k, v, None, None, bias]
        return torch.onnx.ops.symbolic(
            "com.microsoft::MultiHeadAttention",
            inputs,
            {"num_heads": heads},
            dtype=q.dtype,
            shape=q.shape,
            version=1,
        )
    q, k, v = (x.unflatten(-1, (heads, -1)).transpose(1, 2) for x in (q, k, v))
    if q.is_cuda:
        mixed = functional.scaled_dot_product_attention(q, k, v, None if bias is None else bias.to(q.dtype))
    else:  # on a CPU the fused operator's backward pass is the slower one
        scores = (q * q.shape[-1] ** -0.5) @ k.mT
        mixed = (scores if bias is None else scores + bias).softmax(-1).to(v.dtype) @ v
    return mixed.transpose(1, 2).flatten(2)


def build_padding_bias(is_base: Tensor) -> Tensor | None:
    """(batch, 1, 1, length), which masks the padding in attention. An exported network has none."""
    return None if torch.onnx.is_in_onnx_export() else torch.where(is_base, 0.0, -1e4)[:, None, None, :]


class ScalarHead(nn.Linear):
    """A linear layer with one output, whose exported result does not depend on a row's index in the batch."""

    def __init__(self, width: int) -> None:
        super().__init__(width, 1)

    def forward(self, input: Tensor) -> Tensor:
        if not torch.onnx.is_in_onnx_export():
            return super().forward(input)
        # ONNX Runtime's matrix-vector products and sums add in an order that depends on the alignment.
        return (input @ self.weight.T.repeat(1, 2))[..., :1] + self.bias


class TransformerBlock(nn.Module):
    """The usual pre-norm encoder block, with a feed-forward width of four times its own."""

    is_compilable = True

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )
        self.drop = nn.Dropout(dropout)

    def forward(self, x: Tensor, bias: Tensor | None) -> Tensor:
        q, k, v = self.qkv(self.norm(x)).chunk(3, -1)
        x = x + self.drop(self.out(compute_attention(q, k, v, self.heads, bias)))
        return x + self.drop(self.mlp(x))

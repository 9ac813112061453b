"""The attention network that predicts each base's partner from the sequence alone."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from knotfold_tool.models.hybrid.cascade import PROPOSAL_COUNT
from knotfold_tool.models.hybrid.tokens import HEPTAMER_COUNT, TOKEN_COUNT
from knotfold_tool.training.data.samples import BACKGROUND
from knotfold_tool.training.networks.layers import (
    Batch,
    DenseNetwork,
    build_padding_bias,
    compute_attention,
    require_setting,
)

HEAD_WIDTH = 32
SHIFTS = (0, 0, 0, 0, -1, 1, -2, 2), (0, 0, 0, 0, -1, 1, -4, 4)
"""Each eighth of the channels is read from the base at this offset, in alternate feed-forward layers."""
BACKGROUND_WEIGHT = 0.1
"""Of a background base in the loss. Its target is "unpaired", which here means "no opinion"."""
FAMILY_WEIGHT = 6


def apply_rotary(x: Tensor, cos: Tensor, sin: Tensor, heads: int) -> Tensor:
    """Rotate the first 2 × cos.shape[-1] channels of each head of (batch, length, width)."""
    half = cos.shape[-1]
    if torch.onnx.is_in_onnx_export():
        return torch.onnx.ops.rotary_embedding(x, cos, sin, num_heads=heads, rotary_embedding_dim=2 * half)
    x = x.unflatten(-1, (heads, -1))
    a, b, rest = x.split([half, half, x.shape[-1] - 2 * half], -1)
    cos, sin = cos[:, :, None].to(x.dtype), sin[:, :, None].to(x.dtype)
    return torch.cat([a * cos - b * sin, a * sin + b * cos, rest], -1).flatten(2)


class FeedForward(nn.Module):
    is_compilable = True

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.up, self.down = nn.Linear(width, 2 * width), nn.Linear(2 * width, width)
        self.drop = nn.Dropout(dropout)

    def forward(self, x: Tensor, shift: Tensor) -> Tensor:
        shifted = self.norm(x).reshape(-1, x.shape[-1] // 8).index_select(0, shift).reshape(x.shape)
        return x + self.drop(self.down(self.up(shifted).relu()))


class Attention(nn.Module):
    is_compilable = True

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.qkv, self.out = nn.Linear(width, 3 * heads * HEAD_WIDTH), nn.Linear(heads * HEAD_WIDTH, width)
        self.drop = nn.Dropout(dropout)

    def forward(self, x: Tensor, cos: Tensor, sin: Tensor, bias: Tensor | None) -> Tensor:
        q, k, v = self.qkv(self.norm(x)).chunk(3, -1)
        q, k = apply_rotary(q, cos, sin, self.heads), apply_rotary(k, cos, sin, self.heads)
        return x + self.drop(self.out(compute_attention(q, k, v, self.heads, bias)))


class Pairing(nn.Module):
    """One attention head that is trained to attend to a base's partner, or to the 5' end if it has none."""

    is_compilable = True

    def __init__(self, width: int, pair_width: int, is_last: bool) -> None:
        super().__init__()
        self.pair_width = pair_width
        self.norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, (2 if is_last else 3) * pair_width)
        self.out = None if is_last else nn.Linear(pair_width, width)

    def forward(self, x: Tensor, cos: Tensor, sin: Tensor, bias: Tensor | None) -> tuple[Tensor, Tensor]:
        q, k, *values = self.qkv(self.norm(x)).split(self.pair_width, -1)
        scores = apply_rotary(q * self.pair_width**-0.5, cos, sin, 1) @ apply_rotary(k, cos, sin, 1).mT
        if bias is not None:
            scores = scores + bias[:, 0].to(scores.dtype)
        if self.out is None:
            return x, scores
        # Rotating the values and rotating the result back encodes the distance to the partner.
        partner = scores.softmax(-1) @ apply_rotary(values[0], cos, sin, 1)
        return x + self.out(apply_rotary(partner, cos, -sin, 1)), scores


class Specialist(DenseNetwork):
    """``layout`` lists the trunk's layers: F feed-forward, A attention, P pairing. A pairing head follows."""

    frequencies: Tensor
    shifts: Tensor
    heads, pair_width = 4, 96

    def __init__(
        self, families: int, width: int = 320, layout: str = "FAFAFAFPFAFPF", dropout: float = 0.1
    ) -> None:
        super().__init__()
        require_setting(
            width % 8 == 0 and set(layout) <= set("FAP"),
            "width must be a multiple of 8, and layout must consist of F, A and P",
        )
        self.tokens, self.heptamers = nn.Embedding(TOKEN_COUNT, width), nn.Embedding(HEPTAMER_COUNT, 64)
        nn.init.normal_(self.tokens.weight, std=0.2)
        nn.init.normal_(self.heptamers.weight, std=0.05)
        self.widen = nn.Linear(64, width)
        constructors = {
            "F": lambda: FeedForward(width, dropout),
            "A": lambda: Attention(width, self.heads, dropout),
            "P": lambda: Pairing(width, self.pair_width, is_last=False),
        }
        self.layers = nn.ModuleList(constructors[letter]() for letter in layout)
        self.layers.append(Pairing(width, self.pair_width, is_last=True))
        self.family = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 96), nn.Linear(96, families))
        self.register_buffer("frequencies", 1.5 * 2000 ** -(torch.arange(24) / 23), persistent=False)
        self.register_buffer("shifts", torch.tensor(SHIFTS), persistent=False)

    def run_trunk(self, tokens: Tensor, lengths: Tensor) -> tuple[list[Tensor], Tensor]:
        """Return each pairing head's scores, (batch, length, length), and the final embeddings."""
        size, length, _ = tokens.shape
        steps = torch.arange(length, device=tokens.device)
        last = lengths[:, None] + 1
        bias = build_padding_bias(steps <= last)
        angles = steps[:, None] * self.frequencies
        cos, sin = angles.cos().expand(size, -1, -1), angles.sin().expand(size, -1, -1)
        coarse = cos[..., ::2].contiguous(), sin[..., ::2].contiguous()
        offsets = length * torch.arange(size, device=tokens.device)[:, None, None]
        sources = torch.minimum((steps[:, None] + self.shifts[:, None, None]).clamp(min=0), last[..., None])
        shifts = ((sources + offsets) * 8 + torch.arange(8, device=tokens.device)).flatten(1).unbind()

        heptamers = functional.dropout1d(self.heptamers(tokens[..., 4]), 0.2, self.training)
        x = self.tokens(tokens[..., :4]).sum(2) + self.widen(heptamers)
        scores, feed_forward_count = [], 0
        for layer in self.layers:
            if isinstance(layer, FeedForward):
                x = layer(x, shifts[feed_forward_count % 2])
                feed_forward_count += 1
            elif isinstance(layer, Attention):
                x = layer(x, *coarse, bias)
            else:
                x, score = layer(x, cos, sin, bias)
                scores.append(score)
        return scores, x

    def propose(self, tokens: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return each base's most probable partners (-1 for none), their probabilities, and a family's."""
        scores, x = self.run_trunk(tokens, lengths)
        probabilities, partners = scores[-1][:, 1:-1].float().softmax(-1).topk(PROPOSAL_COUNT)
        return partners - 1, probabilities, self.family(x[:, 0]).float().softmax(-1).amax(-1, keepdim=True)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """``propose`` for sequences of equal length."""
        return self.propose(tokens, torch.full((tokens.shape[0],), tokens.shape[1] - 2))

    def compute_loss(self, batch: Batch) -> Tensor:
        scores, x = self.run_trunk(batch.tokens, batch.lengths)
        size, length = batch.codes.shape
        # In a random order, so that a base with two partners has each as its target equally often.
        directed = torch.cat([batch.pairs, batch.pairs[:, [0, 2, 1]]])
        sample, i, j = directed[torch.randperm(len(directed), device=directed.device)].T
        partners = torch.zeros(size, length + 2, dtype=torch.long, device=i.device)
        partners[sample, i + 1] = j + 1
        is_labelled = batch.origins != BACKGROUND
        weights = functional.pad(
            batch.mask_bases() * torch.where(is_labelled, 1.0, BACKGROUND_WEIGHT), (1, 1)
        )
        *inner, last = (
            (
                functional.cross_entropy(s.flatten(0, 1), partners.flatten(), reduction="none")
                * weights.flatten()
            ).sum()
            for s in scores
        )
        return (last + 0.25 * sum(inner) + self.compute_family_loss(x, batch)) / batch.lengths.sum()

    def compute_family_loss(self, x: Tensor, batch: Batch) -> Tensor:
        """The family's cross-entropy, with a uniform target for pure background, summed over the batch."""
        logits = self.family(x[:, 0])
        known = functional.cross_entropy(logits, batch.family, ignore_index=-1, reduction="sum")
        unknown = -(logits.float().log_softmax(-1).mean(-1) * ~batch.origins.bool().any(1)).sum()
        return FAMILY_WEIGHT * (known + unknown)

    def compute_probabilities(self, batch: Batch) -> Tensor:
        rows = self.run_trunk(batch.tokens, batch.lengths)[0][-1].float().softmax(-1)[:, 1:-1, 1:-1]
        return (rows + rows.mT) / 2

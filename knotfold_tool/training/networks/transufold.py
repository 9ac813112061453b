"""TransUFold's network (Wang et al. 2023): a Vision Transformer and a U-Net on a 16-channel image."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from knotfold_tool.models.transufold import PAD, PATCH
from knotfold_tool.training.networks.layers import (
    Batch,
    DenseNetwork,
    TransformerBlock,
    build_padding_bias,
    require_setting,
)

PAIR_WEIGHT = 256.0


class Convolution(nn.Module):
    """3 × 3, batch normalization and ReLU. The padding stays zero, so its size changes nothing."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.convolve, self.norm = (
            nn.Conv2d(inputs, outputs, 3, padding=1, bias=False),
            nn.BatchNorm2d(outputs),
        )

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        x = self.norm(self.convolve(x)).relu()
        return x * mask.to(x.dtype)


class VisionTransformer(nn.Module):
    def __init__(self, width: int, blocks: int, heads: int, outputs: int) -> None:
        super().__init__()
        self.patches = nn.Conv2d(16, width, PATCH, stride=PATCH)
        self.blocks = nn.ModuleList(TransformerBlock(width, heads, 0.0) for _ in range(blocks))
        self.out = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, outputs))

    def forward(self, image: Tensor, mask: Tensor) -> Tensor:
        x = self.patches(image).permute(0, 2, 3, 1)
        _, side, _, width = x.shape
        # Fixed sinusoids of the row and the column give positions to an image of any size.
        rates = 2 * 200 ** -(torch.arange(width // 4, device=x.device) / (width // 4))
        angles = torch.arange(side, device=x.device)[:, None] * rates
        sinusoids = torch.cat([angles.sin(), angles.cos()], 1).expand(side, side, -1)
        x = (x + torch.cat([sinusoids, sinusoids.transpose(0, 1)], 2)).flatten(1, 2)
        bias = build_padding_bias(mask.flatten(1))
        for block in self.blocks:
            x = block(x, bias)
        return self.out(x).unflatten(1, (side, side)).permute(0, 3, 1, 2)


class TransUFold(DenseNetwork):
    """The paper has `width` 32 and `vit_width` 512. A `vit_width` of 0 is its ablation without the ViT."""

    def __init__(self, width: int = 32, vit_width: int = 256, blocks: int = 6, heads: int = 16) -> None:
        super().__init__()
        require_setting(
            heads > 0 and vit_width % math.lcm(heads, 4) == 0,
            "vit_width must be a multiple of heads and of 4",
        )
        widths = [width, 2 * width, 4 * width, 8 * width]
        self.first = nn.ModuleList(Convolution(a, b) for a, b in zip([16, *widths], widths, strict=False))
        self.second = nn.ModuleList(Convolution(w, w) for w in widths)
        self.vit = VisionTransformer(vit_width, blocks, heads, widths[-1]) if vit_width else None
        input_widths = [*(w // 2 for w in widths[1:]), widths[-1]]
        self.decoder = nn.ModuleList(
            Convolution(w + b, max(w // 2, width)) for w, b in zip(widths, input_widths, strict=True)
        )
        self.out = nn.Conv2d(width, 1, 1)

    def compute_logits(self, codes: Tensor) -> Tensor:
        """(batch, side, side), for codes padded to a multiple of 16."""
        bases = (codes[:, None, :] == torch.arange(4, device=codes.device)[:, None]).float()
        x = image = (bases[:, :, None, :, None] * bases[:, None, :, None, :]).flatten(1, 2)
        if x.is_cuda:
            x = image = x.to(torch.bfloat16, memory_format=torch.channels_last)
        lines = [codes[:, None, :: 2**level] != PAD for level in range(5)]
        mask = [line[..., None] & line[..., None, :] for line in lines]
        lateral = []
        for level, (first, second) in enumerate(zip(self.first, self.second, strict=True)):
            lateral.append(second(first(x, mask[level]), mask[level]))
            x = functional.max_pool2d(lateral[-1], 2)
        if self.vit is not None:
            x = x + self.vit(image, mask[4])
        for level in (3, 2, 1, 0):
            with torch.autocast(x.device.type, enabled=False):  # or it would upsample in float32
                upsampled = functional.interpolate(x, scale_factor=2.0) * mask[level].to(x.dtype)
            x = self.decoder[level](torch.cat([upsampled, lateral[level]], 1), mask[level])
        half = self.out(x)[:, 0].float()
        return half * half.mT

    def forward(self, padded: Tensor, min_probability: Tensor) -> tuple[Tensor, Tensor]:
        """The pairs above `min_probability`, with their probabilities, for codes in rows of 16."""
        codes = padded.flatten()
        probabilities = self._remove_pair_weight(self.compute_logits(codes[None]))[0]
        pairs = ((probabilities.triu(1) > min_probability) & (codes != PAD)).nonzero()
        return pairs, probabilities[pairs[:, 0], pairs[:, 1]]

    @staticmethod
    def _remove_pair_weight(logits: Tensor) -> Tensor:
        """Probabilities without the odds that the loss gives to pairs."""
        return (logits - math.log(PAIR_WEIGHT)).sigmoid()

    def compute_loss(self, batch: Batch) -> Tensor:
        logits = self.compute_logits(batch.codes)
        losses = torch.where(
            batch.build_targets(), PAIR_WEIGHT * functional.softplus(-logits), functional.softplus(logits)
        )
        return (losses * batch.mask_cells()).sum() / (batch.lengths.sum() * 16)

    def compute_probabilities(self, batch: Batch) -> Tensor:
        return self._remove_pair_weight(self.compute_logits(batch.codes))

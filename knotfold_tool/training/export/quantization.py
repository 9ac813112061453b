"""Quantization of weights to int8 for export, and their restoration for further training."""

import copy
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

MIN_QUANTIZED_SIZE = 16384
"""Weights with fewer numbers than this stay in float32."""


class _Quantized(nn.Module):
    """A weight as integers up to `max_integer`, with a scale for each output channel or table row."""

    integers: Tensor
    scale: Tensor

    def __init__(self, weight: Tensor, max_integer: int) -> None:
        super().__init__()
        rows = weight.detach().flatten(1)
        self.register_buffer("scale", rows.abs().amax(1).clamp(min=1e-8) / max_integer)
        self.register_buffer("integers", (rows / self.scale[:, None]).round().to(torch.int8))


class _Linear(_Quantized):
    def __init__(self, layer: nn.Linear) -> None:
        # Seven bits: with eight, x86 processors that lack VNNI saturate their 16-bit sums.
        super().__init__(layer.weight, 63)
        self.transposed = nn.Buffer(self.integers.T.contiguous())
        self.bias = layer.bias

    def forward(self, x: Tensor) -> Tensor:
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            [x, self.transposed, self.scale, None, self.bias],
            dtype=x.dtype,
            shape=(*x.shape[:-1], len(self.scale)),
            version=1,
        )


class _Embedding(_Quantized):
    def __init__(self, layer: nn.Embedding) -> None:
        super().__init__(layer.weight, 127)

    def forward(self, index: Tensor) -> Tensor:
        return nn.functional.embedding(index, self.integers) * self.scale[index][..., None]


class _Convolution(_Quantized):
    def __init__(self, layer: nn.Conv2d) -> None:
        super().__init__(layer.weight, 127)
        self.bias, self.shape = layer.bias, layer.weight.shape
        self.stride, self.padding = layer.stride, layer.padding

    def forward(self, x: Tensor) -> Tensor:
        weight = (self.integers * self.scale[:, None]).reshape(self.shape)
        return nn.functional.conv2d(x, weight, self.bias, self.stride, self.padding)


def quantize_weights(network: nn.Module) -> nn.Module:
    """Return a copy for export, whose large weights are int8."""
    network = copy.deepcopy(network)
    quantized_types: dict[type, Any] = {nn.Linear: _Linear, nn.Embedding: _Embedding, nn.Conv2d: _Convolution}
    for name, layer in list(network.named_modules()):
        if type(layer) in quantized_types and layer.get_parameter("weight").numel() >= MIN_QUANTIZED_SIZE:
            network.set_submodule(name, quantized_types[type(layer)](layer))
    return network


def restore_weights(network: nn.Module, stored: Mapping[str, Tensor]) -> None:
    """Load the initializers of an exported network, quantized or not."""
    for name, tensor in network.state_dict().items():
        layer = name.removesuffix(".weight")
        if name in stored:
            tensor.copy_(stored[name])
        elif tensor.is_floating_point():
            transposed = stored.get(f"{layer}.transposed")
            integers = stored[f"{layer}.integers"] if transposed is None else transposed.T
            tensor.copy_((integers * stored[f"{layer}.scale"][:, None]).reshape(tensor.shape))

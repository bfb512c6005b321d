"""A frozen linear layer in oneDNN's int8, which gradients can pass through."""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor

# Adding this to a small float32 rounds it, and leaves the whole number in its lowest byte.
ROUNDING_OFFSET = 3 << 22


def quantized(weight: Tensor, limit: int) -> tuple[Tensor, Tensor]:
    """Return whole numbers up to `limit`, and the scale of each row."""
    scale = weight.float().abs().amax(1).clamp_min(1e-8) / limit
    return (weight / scale[:, None]).round_().to(torch.int8).contiguous(), scale


class Int8Linear:
    """Each token has its own scale, so tokens stay independent."""

    def __init__(self, weight: Tensor, scale: Tensor, bias: Tensor, zero: int) -> None:
        self.weight = torch.ops.onednn.qlinear_prepack(weight, [256, weight.shape[1]])
        self.scale, self.bias, self.zero = scale, bias, zero
        self.weight_zeros = torch.zeros(len(scale), dtype=torch.long)
        # torch vectorises addcmul for a row of equal numbers, but not for a single one.
        self.offset = torch.full([weight.shape[1]], ROUNDING_OFFSET + zero, dtype=torch.float32)

    def __call__(self, x: Tensor) -> Tensor:
        return _StraightThrough.apply(x, self) if x.requires_grad else self.multiply(x)

    @cached_property
    def transposed(self) -> Int8Linear:
        levels = self.weight.to_dense()
        weight, scale = quantized(levels * self.scale, int(levels.abs().max()))
        return Int8Linear(weight, scale, self.bias.new_zeros(len(scale)), zero=128)

    def multiply(self, x: Tensor) -> Tensor:
        levels = x.to(torch.float32, copy=True)
        # The spare 1% keeps the rounded step from pushing a value out of a byte.
        above = levels.amax(-1, keepdim=True).mul_(1.01 / (255 - self.zero))
        below = levels.amin(-1, keepdim=True).mul_(-1.01 / self.zero)
        step = torch.maximum(above, below).clamp_min_(1e-20).to(x.dtype)
        torch.addcmul(self.offset, levels, step.float().reciprocal(), out=levels)
        levels = levels.view(torch.int32).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, self.zero, self.weight, self.scale, self.weight_zeros,
            None, 1.0, 0, x.dtype, "none", [], "",
        )  # fmt: skip
        return torch.addcmul(self.bias, product, step, out=product)


class _StraightThrough(torch.autograd.Function):
    """The gradient ignores the rounding, and is itself multiplied in int8."""

    @staticmethod
    def forward(context: Any, x: Tensor, layer: Int8Linear) -> Tensor:
        context.layer = layer
        return layer.multiply(x)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.layer.transposed.multiply(gradients[0].contiguous()), None

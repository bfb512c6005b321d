"""Low-rank adapters, which are all that we train of a transformer's layers."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from claimdesk.models.networks.checkpoint import Layer


class LowRank(nn.Module):
    """A trained correction to a frozen linear layer (LoRA; Hu et al. 2021)."""

    def __init__(self, inputs: int, outputs: int, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(inputs, rank) / math.sqrt(inputs))
        self.up = nn.Parameter(torch.zeros(rank, outputs))

    def around(self, frozen: Layer) -> Layer:
        def corrected(x: Tensor) -> Tensor:
            rows = x.flatten(0, 1)
            output = frozen(rows).addmm_(rows @ self.down.to(x.dtype), self.up.to(x.dtype))
            return output.unflatten(0, x.shape[:2])

        return corrected


def layer_adapter(width: int, rank: int) -> nn.ModuleList:
    """Corrections for a layer's four products, in the order that it computes them."""
    shapes = ((width, 3 * width), (width, width), (width, 4 * width), (4 * width, width))
    return nn.ModuleList(LowRank(inputs, outputs, rank) for inputs, outputs in shapes)


def adapted(products: Sequence[Layer], adapter: Sequence[LowRank] | None) -> Sequence[Layer]:
    if not adapter:
        return products
    return [low.around(frozen) for low, frozen in zip(adapter, products, strict=True)]

"""The parts that the three architectures have in common."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from claimdesk.models.networks.checkpoint import Checkpoint, Layer


def split_heads(x: Tensor, parts: int, heads: int) -> tuple[Tensor, ...]:
    """[batch, tokens, parts * width] -> `parts` tensors of [batch, heads, tokens, head width]."""
    return x.unflatten(-1, (parts, heads, -1)).permute(2, 0, 3, 1, 4).unbind()


def join_heads(x: Tensor) -> Tensor:
    return x.transpose(1, 2).flatten(2)


def mix(scores: Tensor, value: Tensor) -> Tensor:
    """Average the values by the softmax of the scores, which is quickest in float32."""
    return join_heads(scores.softmax(-1, torch.float32).to(value.dtype) @ value)


def attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
    """`mask` is true where a query may look."""
    if query.is_cuda:
        return join_heads(F.scaled_dot_product_attention(query, key, value, mask))
    # On a CPU, texts this short take two to five times as long in the fused kernel.
    scores = (query @ key.contiguous().mT).float()
    penalty = torch.where(mask, 0.0, -1e9)
    return mix(torch.add(penalty, scores, alpha=query.shape[3] ** -0.5), value)


@dataclass(slots=True)
class FeedForward:
    up: Layer
    down: Layer
    norm: Layer

    @classmethod
    def of_bert(cls, checkpoint: Checkpoint, name: str) -> FeedForward:
        return cls(
            checkpoint.linear(f"{name}.intermediate.dense"),
            checkpoint.linear(f"{name}.output.dense", after_gelu=True),
            checkpoint.norm(f"{name}.output.LayerNorm", checkpoint.config["layer_norm_eps"]),
        )

    def __call__(self, x: Tensor) -> Tensor:
        return self.norm(x + self.down(F.gelu(self.up(x))))

"""T5 (Raffel et al. 2020) as far as the first token of its answer, with low-rank adapters."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from claimdesk.models.networks.adapters import LowRank, layer_adapter
from claimdesk.models.networks.blocks import join_heads, split_heads
from claimdesk.models.networks.checkpoint import Checkpoint, Layer
from claimdesk.models.runtime import Runtime

ADAPTED_LAYERS = 4
RANK = 8
FARTHEST = 128

# Corrections for a layer's four products, or none.
Corrections = Sequence[LowRank | None]
UNADAPTED: Corrections = [None] * 4


class Adapter(nn.Module):
    """All that is trained: corrections for the encoder's top layers and the whole decoder."""

    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        self.encoder = nn.ModuleList(layer_adapter(width, RANK) for _ in range(ADAPTED_LAYERS))
        self.decoder = nn.ModuleList(layer_adapter(width, RANK) for _ in range(depth))
        for layer in self.decoder:
            layer[0] = LowRank(width, width, RANK)  # type: ignore[operator]


class _Linear:
    """T5's rows differ in size by thousands of times, so a correction is scaled to its row."""

    def __init__(self, checkpoint: Checkpoint, *names: str) -> None:
        weight = torch.cat([checkpoint.tensors[f"{name}.weight"] for name in names]).float()
        sizes, runtime = weight.norm(dim=1).clamp_min(1e-8), checkpoint.runtime
        # Powers of two, so that scaling rounds nothing.
        self.sizes = sizes.log2().round().exp2().to(runtime.device, runtime.dtype)
        self.weight = weight.to(self.sizes) / self.sizes[:, None]

    def __call__(self, x: Tensor, correction: LowRank | None = None) -> Tensor:
        frozen: Layer = partial(F.linear, weight=self.weight)
        return (correction.around(frozen) if correction else frozen)(x) * self.sizes


def _norm(checkpoint: Checkpoint, name: str) -> Layer:
    # The running sum reaches 100,000, so it stays in float32 and only its norm is rounded.
    weight, dtype = checkpoint.tensor(f"{name}.weight").float(), checkpoint.runtime.dtype
    eps = checkpoint.config["layer_norm_epsilon"]
    return lambda x: F.rms_norm(x, weight.shape, weight, eps).to(dtype)


class _FeedForward:
    def __init__(self, checkpoint: Checkpoint, name: str) -> None:
        self.norm = _norm(checkpoint, f"{name}.layer_norm")
        self.up, self.down = (_Linear(checkpoint, f"{name}.DenseReluDense.w{c}") for c in "io")

    def __call__(self, x: Tensor, corrections: Corrections) -> Tensor:
        return x + self.down(self.up(self.norm(x), corrections[2]).relu(), corrections[3])


class _EncoderLayer:
    def __init__(self, checkpoint: Checkpoint, name: str) -> None:
        self.heads = checkpoint.config["num_heads"]
        self.norm = _norm(checkpoint, f"{name}.0.layer_norm")
        self.qkv = _Linear(checkpoint, *(f"{name}.0.SelfAttention.{part}" for part in "qkv"))
        self.out = _Linear(checkpoint, f"{name}.0.SelfAttention.o")
        self.feed_forward = _FeedForward(checkpoint, f"{name}.1")

    def __call__(self, x: Tensor, bias: Tensor, corrections: Corrections) -> Tensor:
        query, key, value = split_heads(self.qkv(self.norm(x), corrections[0]), 3, self.heads)
        attended = (query @ key.mT + bias).softmax(-1) @ value
        return self.feed_forward(x + self.out(join_heads(attended), corrections[1]), corrections)


class _DecoderLayer:
    """For a single token, which attends to nothing of its own but itself."""

    def __init__(self, checkpoint: Checkpoint, name: str) -> None:
        own, cross = f"{name}.0.SelfAttention", f"{name}.1.EncDecAttention"
        self.own_norm, self.norm = (_norm(checkpoint, f"{name}.{i}.layer_norm") for i in (0, 1))
        self.own_value, self.own_out = (_Linear(checkpoint, f"{own}.{part}") for part in "vo")
        self.query, self.out = (_Linear(checkpoint, f"{cross}.{part}") for part in "qo")
        self.key, self.value = (
            checkpoint.tensor(f"{cross}.{part}.weight").unflatten(
                0, (-1, checkpoint.config["d_kv"])
            )
            for part in "kv"
        )
        self.feed_forward = _FeedForward(checkpoint, f"{name}.2")

    def __call__(self, x: Tensor, memory: Tensor, mask: Tensor, corrections: Corrections) -> Tensor:
        x = x + self.own_out(self.own_value(self.own_norm(x)))
        query = self.query(self.norm(x), corrections[0]).view(len(x), len(self.key), -1)
        # The one query goes through the key and value products, in place of every token.
        scores = torch.einsum("bhd,hdw->bhw", query, self.key) @ memory.mT
        gathered = scores.masked_fill(~mask[:, None], -math.inf).softmax(-1) @ memory
        attended = torch.einsum("bhw,hdw->bhd", gathered, self.value).reshape(x.shape)
        return self.feed_forward(x + self.out(attended, corrections[1]), corrections)


def _buckets(tokens: int, count: int) -> Tensor:
    """Return the position bias's row for each pair of tokens."""
    offset = torch.arange(tokens) - torch.arange(tokens)[:, None]
    near, distance = count // 4, offset.abs()
    far = (
        near
        + (torch.log(distance.clamp_min(near) / near) / math.log(FARTHEST / near) * near).long()
    )
    return torch.where(distance < near, distance, far.clamp_max(2 * near - 1)) + 2 * near * (
        offset > 0
    )


class T5:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        with Checkpoint(folder, runtime) as checkpoint:
            self.width, self.depth = (checkpoint.config[key] for key in ("d_model", "num_layers"))
            self.words = checkpoint.tensor("shared.weight")
            self.position_bias = checkpoint.tensor(
                "encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
            )
            places = range(self.depth)
            self.encoder = [_EncoderLayer(checkpoint, f"encoder.block.{i}.layer") for i in places]
            self.decoder = [_DecoderLayer(checkpoint, f"decoder.block.{i}.layer") for i in places]
            self.encoder_norm = _norm(checkpoint, "encoder.final_layer_norm")
            self.decoder_norm = _norm(checkpoint, "decoder.final_layer_norm")

    def lower(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Return the states below the first adapted layer, which training can keep."""
        x, bias = self.words[ids].float(), self._bias(mask)
        for layer in self.encoder[:-ADAPTED_LAYERS]:
            x = layer(x, bias, UNADAPTED)
        return x.to(self.words.dtype)

    def answer(
        self, lower: Tensor, mask: Tensor, tokens: list[int], adapter: Adapter | None = None
    ) -> Tensor:
        """Return [batch, tokens]: the logit of each given token as the answer's first."""
        x, bias = lower.float(), self._bias(mask)
        for index, layer in enumerate(self.encoder[-ADAPTED_LAYERS:]):
            x = layer(x, bias, adapter.encoder[index] if adapter else UNADAPTED)  # type: ignore[arg-type]
        memory, x = self.encoder_norm(x), self.words[0].float().expand(len(x), 1, -1)
        for index, step in enumerate(self.decoder):
            x = step(x, memory, mask, adapter.decoder[index] if adapter else UNADAPTED)  # type: ignore[arg-type]
        state = self.decoder_norm(x)[:, 0].float() / math.sqrt(self.width)
        return state @ self.words[tokens].float().T

    def _bias(self, mask: Tensor) -> Tensor:
        bias = self.position_bias[_buckets(mask.shape[1], len(self.position_bias))]
        return bias.permute(2, 0, 1).masked_fill(~mask[:, None, None], -math.inf)

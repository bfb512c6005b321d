"""DeBERTa-v3 (He et al. 2021) with its entailment head."""

import math
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from claimdesk.models.networks.adapters import LowRank, adapted
from claimdesk.models.networks.blocks import FeedForward, mix, split_heads
from claimdesk.models.networks.checkpoint import Checkpoint
from claimdesk.models.runtime import Runtime

MAX_TOKENS = 512


def _distance_buckets(buckets: int) -> Tensor:
    """Return the embedding row of each distance, from -MAX_TOKENS to MAX_TOKENS."""
    distance = torch.arange(-MAX_TOKENS, MAX_TOKENS + 1)
    near = buckets // 2
    growth = torch.log(distance.abs().clamp_min(near) / near) / math.log((MAX_TOKENS - 1) / near)
    far = (torch.ceil(growth * (near - 1)) + near).long() * distance.sign()
    return (torch.where(distance.abs() <= near, distance, far) + buckets).clamp(0, 2 * buckets - 1)


def _by_distance(content: Tensor, table: Tensor) -> Tensor:
    """Return scores[..., i, j] = content[i] . table[:, j - i]: a shifted view, with no gather."""
    tokens = content.shape[2]
    scores = content @ table[..., MAX_TOKENS - tokens : MAX_TOKENS + tokens]
    row = 2 * tokens - 1
    shifted = scores.flatten(2)[..., tokens : tokens + tokens * row]
    return shifted.unflatten(2, (tokens, row))[..., :tokens]


class DebertaLayer:
    def __init__(self, checkpoint: Checkpoint, name: str, distances: Tensor) -> None:
        config = checkpoint.config
        self.heads = config["num_attention_heads"]
        parts = [f"{name}.attention.self.{part}_proj" for part in ("query", "key", "value")]
        self.qkv = checkpoint.linear(*parts)
        self.out = checkpoint.linear(f"{name}.attention.output.dense")
        self.norm = checkpoint.norm(f"{name}.attention.output.LayerNorm", config["layer_norm_eps"])
        self.feed_forward = FeedForward.of_bert(checkpoint, name)
        self.scale = (3 * config["hidden_size"] / self.heads) ** -0.5
        # The distances' queries and keys do not depend on the text.
        projected = checkpoint.linear(*parts[:2], int8=False)(distances)
        queries, keys = projected.T.contiguous().unflatten(0, (2, self.heads, -1))
        buckets = _distance_buckets(config["position_buckets"])
        self.distance_queries = (queries * self.scale)[..., buckets]
        self.distance_keys = keys[..., buckets.flip(0)]

    def __call__(self, x: Tensor, penalty: Tensor, adapter: Sequence[LowRank] | None) -> Tensor:
        products = [self.qkv, self.out, self.feed_forward.up, self.feed_forward.down]
        qkv, out, up, down = adapted(products, adapter)
        query, key, value = (part.contiguous() for part in split_heads(qkv(x), 3, self.heads))
        query = query * self.scale
        scores = _by_distance(key, self.distance_queries).mT.contiguous()
        scores += _by_distance(query, self.distance_keys)
        scores = scores.flatten(0, 1).baddbmm_(query.flatten(0, 1), key.flatten(0, 1).mT)
        scores = scores.unflatten(0, (-1, self.heads))
        scores[..., x.shape[1] - penalty.shape[3] :] += penalty
        x = self.norm(x + out(mix(scores, value)))
        return FeedForward(up, down, self.feed_forward.norm)(x)


class Deberta:
    """Split in two, so that training can keep the output of the frozen lower layers."""

    def __init__(self, folder: Path, runtime: Runtime, upper: int) -> None:
        with Checkpoint(folder, runtime) as checkpoint:
            config = checkpoint.config
            self.width: int = config["hidden_size"]
            self.split: int = config["num_hidden_layers"] - upper
            eps = config["layer_norm_eps"]
            # These stay in the file's 16 bits, which saves 260 MB where the runtime has 32.
            words = checkpoint.tensors["deberta.embeddings.word_embeddings.weight"]
            self.words, self.dtype = words.to(runtime.device, copy=True), runtime.dtype
            self.norm = checkpoint.norm("deberta.embeddings.LayerNorm", eps)
            distances = checkpoint.norm("deberta.encoder.LayerNorm", eps)(
                checkpoint.tensor("deberta.encoder.rel_embeddings.weight")
            )
            self.layers = [
                DebertaLayer(checkpoint, f"deberta.encoder.layer.{index}", distances)
                for index in range(config["num_hidden_layers"])
            ]
            self.pooler = checkpoint.linear("pooler.dense", int8=False)
            self.classifier = checkpoint.linear("classifier", int8=False)

    def lower(self, ids: Tensor, mask: Tensor) -> Tensor:
        x = self.norm(F.embedding(ids, self.words).to(self.dtype))
        penalty = self._penalty(mask)
        for layer in self.layers[: self.split]:
            x = layer(x, penalty, None)
        return x

    def upper(self, x: Tensor, mask: Tensor, adapters: Sequence | None = None) -> Tensor:
        penalty = self._penalty(mask)
        for index, layer in enumerate(self.layers[self.split :]):
            x = layer(x, penalty, None if adapters is None else adapters[index])
        return x

    def pool(self, states: Tensor) -> Tensor:
        return F.gelu(self.pooler(states[:, 0]))

    def _penalty(self, mask: Tensor) -> Tensor:
        """Return what to add to the last columns of the scores, where a text has padding."""
        padded = mask[:, int(mask.sum(1).min()) :]
        return torch.where(padded, 0.0, -1e4).to(self.dtype)[:, None, None, :]

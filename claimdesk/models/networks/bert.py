"""BERT, the architecture of both MiniLM encoders."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from torch import Tensor
from torch.nn import functional as F

from claimdesk.models.networks.adapters import LowRank, adapted
from claimdesk.models.networks.blocks import FeedForward, attend, split_heads
from claimdesk.models.networks.checkpoint import Checkpoint
from claimdesk.models.runtime import Runtime

# A layer's four products, in the order of an adapter's corrections.
PRODUCTS = (
    ("attention.self.query", "attention.self.key", "attention.self.value"),
    ("attention.output.dense",),
    ("intermediate.dense",),
    ("output.dense",),
)


class BertLayer:
    def __init__(self, checkpoint: Checkpoint, name: str) -> None:
        eps, self.heads = (checkpoint.config[k] for k in ("layer_norm_eps", "num_attention_heads"))
        self.qkv = checkpoint.linear(*(f"{name}.{part}" for part in PRODUCTS[0]))
        self.out = checkpoint.linear(f"{name}.attention.output.dense")
        self.norm = checkpoint.norm(f"{name}.attention.output.LayerNorm", eps)
        self.feed_forward = FeedForward.of_bert(checkpoint, name)

    def __call__(self, x: Tensor, mask: Tensor, adapter: Sequence[LowRank] = ()) -> Tensor:
        products = [self.qkv, self.out, self.feed_forward.up, self.feed_forward.down]
        qkv, out, up, down = adapted(products, adapter)
        query, key, value = split_heads(qkv(x), 3, self.heads)
        x = self.norm(x + out(attend(query, key, value, mask)))
        return FeedForward(up, down, self.feed_forward.norm)(x)


def _merged(checkpoint: Checkpoint, name: str, adapter: Sequence[LowRank]) -> str:
    """Add an adapter into a copy of a layer's weights, and return the copy's name."""
    tensors = {key: t for key, t in checkpoint.tensors.items() if key.startswith(f"{name}.")}
    digest = hashlib.sha256()
    for parts, low in zip(PRODUCTS, adapter, strict=True):
        down, up = low.down.detach().cpu(), low.up.detach().cpu()
        digest.update(down.numpy().tobytes() + up.numpy().tobytes())
        for part, change in zip(parts, (down @ up).T.chunk(len(parts)), strict=True):
            tensors[f"{name}.{part}.weight"] = tensors[f"{name}.{part}.weight"] + change
    # Layers are kept in int8 by name, so each adapter needs its own.
    prefix = digest.hexdigest()[:12]
    checkpoint.tensors.update({f"{prefix}.{key}": tensor for key, tensor in tensors.items()})
    return f"{prefix}.{name}"


class Bert:
    def __init__(
        self, folder: Path, runtime: Runtime, adapters: Sequence = (), training: bool = False
    ) -> None:
        """With adapters, only as many layers run. In training they stay apart from the weights."""
        with Checkpoint(folder, runtime) as checkpoint:
            self.width: int = checkpoint.config["hidden_size"]
            ranks = "classifier.weight" in checkpoint.tensors
            root = "bert." if ranks else ""
            self.words, self.positions, self.types = (
                checkpoint.tensor(f"{root}embeddings.{kind}_embeddings.weight")
                for kind in ("word", "position", "token_type")
            )
            eps = checkpoint.config["layer_norm_eps"]
            self.norm = checkpoint.norm(f"{root}embeddings.LayerNorm", eps)
            depth = len(adapters) or checkpoint.config["num_hidden_layers"]
            names = [f"{root}encoder.layer.{index}" for index in range(depth)]
            if adapters and not training:
                names = [_merged(checkpoint, *each) for each in zip(names, adapters, strict=True)]
            self.layers = [BertLayer(checkpoint, name) for name in names]
            self.adapters = adapters if training else [()] * depth
            if ranks:
                self.pooler = checkpoint.linear("bert.pooler.dense", int8=False)
                self.classifier = checkpoint.linear("classifier", int8=False)

    def __call__(self, ids: Tensor, types: Tensor, mask: Tensor) -> Tensor:
        """Return [batch, tokens, width] states."""
        x = F.embedding(ids, self.words) + F.embedding(types, self.types)
        x = self.norm(x + self.positions[: ids.shape[1]])
        for layer, adapter in zip(self.layers, self.adapters, strict=True):
            x = layer(x, mask[:, None, None, :], adapter)
        return x

    def score(self, states: Tensor) -> Tensor:
        """Return a cross-encoder's [batch, 1] relevance logits."""
        return self.classifier(self.pooler(states[:, 0]).tanh())

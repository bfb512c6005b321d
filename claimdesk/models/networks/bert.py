"""BERT, the architecture of both MiniLM encoders."""

from pathlib import Path

from torch import Tensor
from torch.nn import functional as F

from claimdesk.models.networks.blocks import FeedForward, attend, split_heads
from claimdesk.models.networks.checkpoint import Checkpoint
from claimdesk.models.runtime import Runtime


class BertLayer:
    def __init__(self, checkpoint: Checkpoint, name: str, int8: bool) -> None:
        eps, self.heads = (checkpoint.config[k] for k in ("layer_norm_eps", "num_attention_heads"))
        parts = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        self.qkv = checkpoint.linear(*parts, int8=int8)
        self.out = checkpoint.linear(f"{name}.attention.output.dense", int8=int8)
        self.norm = checkpoint.norm(f"{name}.attention.output.LayerNorm", eps)
        self.feed_forward = FeedForward.of_bert(checkpoint, name, int8)

    def __call__(self, x: Tensor, mask: Tensor) -> Tensor:
        query, key, value = split_heads(self.qkv(x), 3, self.heads)
        return self.feed_forward(self.norm(x + self.out(attend(query, key, value, mask))))


class Bert:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        # Layers this narrow gain nothing from int8 where bfloat16 is at hand.
        int8 = runtime.dtype.itemsize > 2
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
            self.layers = [
                BertLayer(checkpoint, f"{root}encoder.layer.{index}", int8)
                for index in range(checkpoint.config["num_hidden_layers"])
            ]
            if ranks:
                self.pooler = checkpoint.linear("bert.pooler.dense", int8=False)
                self.classifier = checkpoint.linear("classifier", int8=False)

    def __call__(self, ids: Tensor, types: Tensor, mask: Tensor) -> Tensor:
        """Return [batch, tokens, width] states."""
        x = F.embedding(ids, self.words) + F.embedding(types, self.types)
        x = self.norm(x + self.positions[: ids.shape[1]])
        for layer in self.layers:
            x = layer(x, mask[:, None, None, :])
        return x

    def score(self, states: Tensor) -> Tensor:
        """Return a cross-encoder's [batch, 1] relevance logits."""
        return self.classifier(self.pooler(states[:, 0]).tanh())

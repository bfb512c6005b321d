"""CofCED's sentence encoder: the [CLS] state of a frozen DistilBERT."""

from collections.abc import Sequence
from pathlib import Path

import torch
from cachetools import LRUCache
from torch import Tensor

from claimdesk.models import hub
from claimdesk.models.networks.bert import BertLayer
from claimdesk.models.networks.blocks import attend, split_heads
from claimdesk.models.networks.checkpoint import Checkpoint, load_tokenizer
from claimdesk.models.runtime import Runtime, map_batches, pad

MODEL = hub.BaseModel(
    "distilbert/distilbert-base-uncased", "12040accade4e8a0f71eabdb258fecc2e7e948be"
)
MAX_TOKENS = 128
CACHED_VECTORS = 30_000
EPS = 1e-12
# DistilBERT's layers are BERT's under other names.
BERT_NAMES = {
    "distilbert.": "",
    "q_lin": "self.query",
    "k_lin": "self.key",
    "v_lin": "self.value",
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}


def _bert_name(name: str) -> str:
    for theirs, ours in BERT_NAMES.items():
        name = name.replace(theirs, ours)
    return name


class DistilBert:
    def __init__(self, runtime: Runtime, models_dir: Path | None = None) -> None:
        folder = hub.locate(MODEL, models_dir)
        self.runtime, self.tokenizer = runtime, load_tokenizer(folder)
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self._cache: LRUCache = LRUCache(CACHED_VECTORS)
        with Checkpoint(folder, runtime) as checkpoint:
            config = checkpoint.config
            config.update(layer_norm_eps=EPS, num_attention_heads=config["n_heads"])
            checkpoint.tensors = {_bert_name(n): t for n, t in checkpoint.tensors.items()}
            self.words = checkpoint.tensor("embeddings.word_embeddings.weight")
            self.positions = checkpoint.tensor("embeddings.position_embeddings.weight")
            self.norm = checkpoint.norm("embeddings.LayerNorm", EPS)
            self.layers = [
                BertLayer(checkpoint, f"transformer.layer.{index}")
                for index in range(config["n_layers"])
            ]

    def knows(self, word: str) -> bool:
        return self.tokenizer.token_to_id(word) is not None

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> Tensor:
        """Return [texts, 768] in half precision. There must be at least one text."""
        known = {text: self._cache[text] for text in texts if text in self._cache}
        missing = [text for text in dict.fromkeys(texts) if text not in known]
        rows = [each.ids for each in self.tokenizer.encode_batch(missing)]
        vectors = map_batches(self._run, rows, len, self.runtime, cpu_tokens=512, step=4)
        for text, vector in zip(missing, vectors, strict=True):
            known[text] = self._cache[text] = vector.clone()
        return torch.stack([known[text] for text in texts])

    def _run(self, rows: list[list[int]], width: int) -> list[Tensor]:
        ids, mask = pad(rows, width, self.runtime.device)
        x = self.norm(self.words[ids] + self.positions[:width])
        for layer in self.layers[:-1]:
            x = layer(x, mask[:, None, None, :])
        return list(_first_token(self.layers[-1], x, mask).half().cpu())


def _first_token(layer: BertLayer, x: Tensor, mask: Tensor) -> Tensor:
    """The last layer, which only [CLS] needs to pass through."""
    query, key, value = split_heads(layer.qkv(x), 3, layer.heads)
    attended = attend(query[:, :, :1], key, value, mask[:, None, None, :])
    return layer.feed_forward(layer.norm(x[:, :1] + layer.out(attended)))[:, 0]

"""Two kinds of MiniLM: one gives a text a vector, and one scores a pair of texts."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import torch
from cachetools import LRUCache
from tokenizers import Encoding
from torch import Tensor
from torch.nn import functional as F

from claimdesk.models import hub
from claimdesk.models.networks.bert import Bert
from claimdesk.models.networks.checkpoint import load_tokenizer
from claimdesk.models.runtime import Runtime, map_batches, pad

CACHED_VECTORS = 60_000


class _Encoder:
    model: hub.BaseModel
    max_tokens: int

    def __init__(
        self,
        runtime: Runtime,
        models_dir: Path | None = None,
        adapters: Sequence = (),
        training: bool = False,
    ) -> None:
        folder = hub.locate(self.model, models_dir)
        self.runtime, self.network = runtime, Bert(folder, runtime, adapters, training)
        self.tokenizer = load_tokenizer(folder)
        self.tokenizer.enable_truncation(self.max_tokens)

    def encode(self, texts: Sequence[str | tuple[str, str]]) -> Tensor:
        """Return a float32 row for each of one or more texts, on the runtime's device."""
        encodings = self.tokenizer.encode_batch_fast(list(texts))
        return torch.stack(map_batches(self._run, encodings, len, self.runtime, cpu_tokens=1024))

    def _run(self, batch: list[Encoding], width: int) -> Sequence[Tensor]:
        ids, mask = pad([each.ids for each in batch], width, self.runtime.device)
        types, _ = pad([each.type_ids for each in batch], width, self.runtime.device)
        return self._pool(self.network(ids, types, mask), mask).unbind()

    def _pool(self, states: Tensor, mask: Tensor) -> Tensor:
        raise NotImplementedError


class CrossEncoder(_Encoder):
    """A logit of how well the second text of a pair answers the first."""

    model, max_tokens = hub.CROSS_ENCODER, 160

    def _pool(self, states: Tensor, mask: Tensor) -> Tensor:
        return self.network.score(states)[:, 0].float()

    @torch.no_grad()
    def __call__(self, pairs: Sequence[tuple[str, str]]) -> Tensor:
        return self.encode(pairs).cpu() if pairs else torch.empty(0)


class SentenceEncoder(_Encoder):
    """Unit vectors of sentences. They do not depend on the claim, so recent ones are kept."""

    model, max_tokens = hub.SENTENCE_ENCODER, 96

    @cached_property
    def _cache(self) -> LRUCache:
        return LRUCache(CACHED_VECTORS)

    def _pool(self, states: Tensor, mask: Tensor) -> Tensor:
        return F.normalize((states.float() * mask[..., None]).sum(1))

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> Tensor:
        if not texts:
            return torch.empty(0, self.network.width, dtype=torch.half)
        known: dict[str, bytes] = {text: self._cache.get(text, b"") for text in texts}
        if missing := [text for text, vector in known.items() if not vector]:
            vectors = self.encode(missing).half().cpu().numpy()
            for text, vector in zip(missing, vectors, strict=True):
                known[text] = self._cache[text] = vector.tobytes()
        joined = bytearray().join(known[text] for text in texts)
        return torch.frombuffer(joined, dtype=torch.half).view(len(texts), -1)

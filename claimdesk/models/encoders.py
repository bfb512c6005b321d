"""The two frozen MiniLM encoders that turn a shortlist into CofCED's input."""

from collections.abc import Sequence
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
from claimdesk.models.shortlist import Sentence

CROSS_ENCODED = 24
CACHED_VECTORS = 60_000
MAX_TITLE_CHARACTERS = 120

Encoded = dict[str, Tensor]


def short_title(sentence: Sentence) -> str:
    return " ".join((sentence.report.title or "")[:MAX_TITLE_CHARACTERS].split())


class _Encoder:
    def __init__(self, folder: Path, runtime: Runtime, max_tokens: int) -> None:
        self.runtime = runtime
        self.network = Bert(folder, runtime)
        self.tokenizer = load_tokenizer(folder)
        self.tokenizer.enable_truncation(max_tokens)

    @torch.no_grad()
    def __call__(self, texts: Sequence[str | tuple[str, str]]) -> list[Tensor]:
        encodings = self.tokenizer.encode_batch(list(texts))
        return map_batches(self._run, encodings, len, self.runtime, cpu_tokens=768)

    def _run(self, batch: list[Encoding], width: int) -> list[Tensor]:
        ids, mask = pad([each.ids for each in batch], width, self.runtime.device)
        types, _ = pad([each.type_ids for each in batch], width, self.runtime.device)
        return list(self._pool(self.network(ids, types, mask), mask).half().cpu())

    def _pool(self, states: Tensor, mask: Tensor) -> Tensor:
        return F.normalize((states.float() * mask[..., None]).sum(1))


class _CrossEncoder(_Encoder):
    def _pool(self, states: Tensor, mask: Tensor) -> Tensor:
        return torch.cat([self.network.score(states), states[:, 0]], 1)


class SentenceEncoder:
    """Unit vectors of sentences. They do not depend on the claim, so recent ones are kept."""

    def __init__(self, runtime: Runtime, models_dir: Path | None = None) -> None:
        self._encode = _Encoder(hub.locate(hub.SENTENCE_ENCODER, models_dir), runtime, 96)
        self.width = self._encode.network.width
        self._cache: LRUCache = LRUCache(CACHED_VECTORS)

    def __call__(self, texts: Sequence[str]) -> Tensor:
        known: dict[str, bytes] = {text: self._cache.get(text, b"") for text in texts}
        missing = [text for text, vector in known.items() if not vector]
        for text, vector in zip(missing, self._encode(missing), strict=True):
            known[text] = self._cache[text] = vector.numpy().tobytes()
        if not texts:
            return torch.empty(0, self.width, dtype=torch.half)
        joined = bytearray().join(known[text] for text in texts)
        return torch.frombuffer(joined, dtype=torch.half).view(len(texts), -1)


class Encoders:
    def __init__(self, runtime: Runtime, models_dir: Path | None = None) -> None:
        self.sentences = SentenceEncoder(runtime, models_dir)
        self.cross = _CrossEncoder(hub.locate(hub.CROSS_ENCODER, models_dir), runtime, 160)

    def __call__(self, shortlists: Sequence[tuple[str, list[Sentence]]]) -> list[Encoded]:
        """Encode claims with their shortlists, none of them empty.

        `vectors` has the claim and then each sentence. `crossed` numbers the sentences that the
        cross-encoder read beside the claim, and `cross` has its logit and state for each.
        """
        texts = [[claim, *(s.text for s in sentences)] for claim, sentences in shortlists]
        flat = self.sentences([text for each in texts for text in each])
        results, pairs = [], []
        for (claim, sentences), vectors in zip(
            shortlists, flat.split([len(each) for each in texts]), strict=True
        ):
            lexical = torch.tensor([s.titled_match + s.report_match / 2 for s in sentences])
            promise = vectors[1:].float() @ vectors[0].float() + lexical
            crossed = promise.argsort(descending=True, stable=True)[:CROSS_ENCODED]
            results.append({"vectors": vectors.clone(), "crossed": crossed})
            for sentence in (sentences[index] for index in crossed):
                title = short_title(sentence)
                pairs.append((claim, f"{title}. {sentence.text}" if title else sentence.text))
        rows = iter(self.cross(pairs))
        for result in results:
            result["cross"] = torch.stack([next(rows) for _ in result["crossed"]])
        return results

"""The second cut: a quick encoder skims the shortlist, and a cross-encoder reads the best of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from claimdesk.models.encoders import CrossEncoder, SentenceEncoder
from claimdesk.models.networks.adapters import layer_adapter
from claimdesk.models.runtime import Runtime
from claimdesk.models.shortlist import Sentence, has_one_article

WIDTH = 384
SKIM_LAYERS, SKIM_RANK = 2, 64
CROSS_LAYERS, CROSS_RANK = 6, 16
# In an article CofCED has the context to go by, so the cross-encoder reads fewer sentences.
CROSSED, CROSSED_IN_ARTICLE = 24, 16
# The weights of shared words in a sentence's promise, and of both models in its relevance.
WORDS_SAY, PROMISE_SAY, CROSS_SAY = 0.4, 3, 0.15

Encoded = dict[str, Tensor]


class RankerTuning(nn.Module):
    """All that we train of the two encoders."""

    # Training pulls all vectors one way. Without their mean, unrelated texts are far apart again.
    centre: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.skim = nn.ModuleList(layer_adapter(WIDTH, SKIM_RANK) for _ in range(SKIM_LAYERS))
        # From the shortened encoder's space to that of the whole one, which it learns from.
        self.projection = nn.Parameter(torch.eye(WIDTH))
        # What evidence looks like, whatever the claim.
        self.evidence = nn.Parameter(torch.zeros(WIDTH))
        self.cross = nn.ModuleList(layer_adapter(WIDTH, CROSS_RANK) for _ in range(CROSS_LAYERS))
        self.register_buffer("centre", torch.zeros(WIDTH))

    def promise(self, claim: Tensor, sentences: Tensor, words: Tensor) -> Tensor:
        return sentences @ (claim + self.evidence.to(claim.device)) + WORDS_SAY * words


class Skimmer(SentenceEncoder):
    projection: Tensor

    def _pool(self, states: Tensor, mask: Tensor) -> Tensor:
        return F.normalize(super()._pool(states, mask) @ self.projection)


@dataclass(frozen=True, slots=True)
class Candidates:
    """A claim and its shortlist, as the encoders see them."""

    claim: str
    texts: list[str]
    words: Tensor
    crossed: int

    @classmethod
    def of(cls, claim: str, sentences: Sequence[Sentence]) -> Candidates:
        return cls(
            claim,
            [f"{title}. {s.text}" if (title := s.title) else s.text for s in sentences],
            torch.tensor([s.titled_match + s.report_match / 2 for s in sentences]).float(),
            CROSSED_IN_ARTICLE if has_one_article(sentences) else CROSSED,
        )


def relevance(promise: Tensor, cross_logits: Tensor, cross_say: float = CROSS_SAY) -> Tensor:
    return PROMISE_SAY * promise + cross_say * cross_logits


class Ranker:
    def __init__(
        self,
        runtime: Runtime,
        tuning: RankerTuning,
        models_dir: Path | None = None,
        training: bool = False,
    ) -> None:
        self.tuning = tuning.to(runtime.device)
        self.skimmer = Skimmer(runtime, models_dir, list(tuning.skim), training)
        self.skimmer.projection = tuning.projection
        self.cross = CrossEncoder(runtime, models_dir, list(tuning.cross), training)

    @torch.no_grad()
    def __call__(self, shortlists: Sequence[Candidates]) -> list[Encoded]:
        """`vectors` has the claim and then each sentence, and `promise` a score for each sentence.

        `crossed` numbers those that the cross-encoder read, and `cross` has its logits.
        """
        flat = self.skimmer([text for each in shortlists for text in (each.claim, *each.texts)])
        results, pairs = [], []
        sizes = [len(each.texts) + 1 for each in shortlists]
        for each, vectors in zip(shortlists, flat.float().split(sizes), strict=True):
            promise = self.tuning.promise(vectors[0], vectors[1:], each.words)
            crossed = promise.argsort(descending=True, stable=True)[: each.crossed]
            centred = F.normalize(vectors - self.tuning.centre.cpu()).half()
            results.append({"vectors": centred, "promise": promise, "crossed": crossed})
            pairs += [(each.claim, each.texts[index]) for index in crossed.tolist()]
        logits = self.cross(pairs).split([len(result["crossed"]) for result in results])
        return [r | {"cross": row.clone()} for r, row in zip(results, logits, strict=True)]

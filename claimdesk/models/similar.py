"""The ranking of similar claims: a weighted sum of two MiniLM scores and two lexical ones."""

import json
import math
import re
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from claimdesk.domain import Lookalike
from claimdesk.models.encoders import CrossEncoder, SentenceEncoder
from claimdesk.models.runtime import choose_runtime
from claimdesk.settings import Settings

WEIGHTS = Path(__file__).parent / "weights" / "similar.json"
FEATURES = ("cosine", "log_search_rank", "cross_encoder", "shared_letters")
# The bias is set so that this share of true matches in training scores above zero.
MATCHES_KEPT = 0.99
LETTERS_PER_GRAM = 5


class ClaimMatcher:
    def __init__(self, settings: Settings) -> None:
        runtime = choose_runtime(settings.device)
        self._sentences = SentenceEncoder(runtime, settings.models_dir)
        self._cross = CrossEncoder(runtime, settings.models_dir)
        self._weights = json.loads(WEIGHTS.read_text(encoding="utf-8"))

    def embed(self, texts: Sequence[str]) -> list[bytes]:
        vectors = self._sentences(texts).float()
        scaled = vectors * 127 / vectors.abs().amax(1, keepdim=True)
        return [row.tobytes() for row in scaled.round().to(torch.int8).numpy()]

    def score(self, text: str, lookalikes: Sequence[Lookalike]) -> list[float]:
        weights = torch.tensor([self._weights[name] for name in FEATURES])
        return (self.features(text, lookalikes) @ weights + self._weights["bias"]).tolist()

    def features(self, text: str, lookalikes: Sequence[Lookalike]) -> Tensor:
        """Return [lookalikes, FEATURES]."""
        crossed = self._cross([(text, other.text) for other in lookalikes])
        rows = [
            [
                other.cosine,
                math.log1p(other.search_rank),
                float(cross),
                _overlap(text, other.text),
            ]
            for other, cross in zip(lookalikes, crossed, strict=True)
        ]
        return torch.tensor(rows).reshape(-1, len(FEATURES))


def fit_weights(shortlists: Sequence[Tensor], right: Sequence[int]) -> dict[str, float]:
    """Softmax regression that puts each shortlist's right row first."""
    features = pad_sequence(list(shortlists), batch_first=True)
    padding = torch.arange(features.shape[1]) >= torch.tensor([[len(s)] for s in shortlists])
    targets = torch.tensor(right)
    weights = torch.zeros(len(FEATURES), requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        value = F.cross_entropy((features @ weights).masked_fill(padding, -math.inf), targets)
        value.backward()
        return value

    optimizer.step(loss)
    true_scores = features[torch.arange(len(right)), targets] @ weights.detach()
    bias = -true_scores.quantile(1 - MATCHES_KEPT).item()
    return dict(zip(FEATURES, weights.tolist(), strict=True)) | {"bias": bias}


def _overlap(first: str, second: str) -> float:
    """Shared runs of letters, which survive joined words and misspellings."""
    a, b = _grams(first), _grams(second)
    return len(a & b) / math.sqrt(1 + len(a) * len(b))


def _grams(text: str) -> set[str]:
    letters = re.sub(r"\W+", "", text.lower())
    return {letters[i : i + LETTERS_PER_GRAM] for i in range(len(letters) - LETTERS_PER_GRAM + 1)}

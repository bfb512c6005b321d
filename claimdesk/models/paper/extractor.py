"""A trained CofCED with what it needs around it, and the evidence that it extracts."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from claimdesk.domain import Span, Stance
from claimdesk.models import cofced
from claimdesk.models.selector import Pick, scores_of
from claimdesk.models.shortlist import Sentence

# The evidence that is shown and summarised: the best selected sentences, within this length.
EVIDENCE_CHARACTERS = 1_000


@dataclass(frozen=True, slots=True)
class Extraction:
    # In the order of the model's labels.
    probabilities: Tensor
    # Every sentence above the soft threshold, best first.
    picks: list[Pick]

    @property
    def evidence(self) -> tuple[Span, ...]:
        """Neither paper gives a sentence a stance, so every span is neutral."""
        spans: dict[str, Span] = {}
        for pick in self.picks:
            s = pick.sentence
            if sum(map(len, {*spans, s.text})) > EVIDENCE_CHARACTERS:
                break
            span = Span(s.report.id, s.start, s.end, s.text, Stance.NEUTRAL, pick.scores)
            spans.setdefault(s.text, span)
        return tuple(spans.values())


class Extractor(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, config: cofced.Config) -> None:
        super().__init__()
        self.network = cofced.CofCED(config)
        # Untuned [CLS] vectors are all nearly alike, so each dimension is standardised.
        self.register_buffer("mean", torch.zeros(config.vector_width))
        self.register_buffer("spread", torch.ones(config.vector_width))

    def standardise(self, vectors: cofced.Input) -> cofced.Input:
        def scaled(rows: Tensor) -> Tensor:
            return (rows.float() - self.mean) / self.spread

        return cofced.Input(scaled(vectors.claim), [scaled(rows) for rows in vectors.reports])

    @torch.no_grad()
    def forward(self, reports: Sequence[Sequence[Sentence]], vectors: cofced.Input) -> Extraction:
        output = self.network([self.standardise(vectors)])
        scores = output.scores
        picks = [
            Pick(reports[row][place], scores_of(scores[row, place]))
            for row, place in output.selected.nonzero().tolist()
        ]
        picks.sort(key=lambda pick: (-pick.scores.overall, pick.sentence.report.id))
        return Extraction(output.label_logits[0].softmax(0), picks)

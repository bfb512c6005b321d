"""The reader: one pass over the claim and its picked sentences gives the verdict and stances."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from claimdesk.domain import Stance, Verdict
from claimdesk.models import hub
from claimdesk.models.networks.adapters import layer_adapter
from claimdesk.models.networks.checkpoint import load_tokenizer
from claimdesk.models.networks.deberta import MAX_TOKENS, Deberta
from claimdesk.models.runtime import Runtime, map_batches, pad
from claimdesk.models.selector import Pick

ADAPTED_LAYERS = 8
RANK = 16
# The best few sentences are always read; more follow while the passage is this short.
ALWAYS_READ = 5
PASSAGE_TOKENS = 256
MAX_CLAIM_TOKENS = 350
BATCH_TOKENS = 512
START, SEPARATOR = 1, 2
NEXT_REPORT = "||"
ENTAILMENT = 0


@dataclass(frozen=True, slots=True)
class Passage:
    """Picked sentences, report by report in reading order, and then the claim."""

    ids: list[int]
    picks: list[Pick]
    # Where each pick's tokens start and end.
    places: list[tuple[int, int]]


@dataclass(frozen=True, slots=True)
class Reading:
    verdict_logits: Tensor  # in the order of Verdict
    stance_logits: Tensor  # [picks, in the order of Stance]


class Tuning(nn.Module):
    """All that we train of the reader."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.adapters = nn.ModuleList(layer_adapter(width, RANK) for _ in range(ADAPTED_LAYERS))
        self.stance = nn.Linear(width, len(Stance))
        # From the pooled state, the mean of the sentences, and the strongest stances.
        self.verdict = nn.Linear(2 * width + 3, len(Verdict))
        for parameter in (*self.stance.parameters(), *self.verdict.parameters()):
            nn.init.zeros_(parameter)


class Reader:
    def __init__(self, runtime: Runtime, models_dir: Path | None = None) -> None:
        folder = hub.locate(hub.READER, models_dir)
        self.runtime = runtime
        self.network = Deberta(folder, runtime, ADAPTED_LAYERS)
        self.tokenizer = load_tokenizer(folder)
        self.tuning = Tuning(self.network.width).to(runtime.device)

    def tokens(self, text: str) -> list[int]:
        return self.tokenizer.encode(" ".join(text.split()), add_special_tokens=False).ids

    def knows(self, word: str) -> bool:
        return self.tokenizer.token_to_id(f"\u2581{word}") is not None

    def passage(self, claim: str, picks: Sequence[Pick]) -> Passage:
        """Lay out as many picks as fit, taking them in the order given."""
        claim_ids, divider = self.tokens(claim)[:MAX_CLAIM_TOKENS], self.tokens(NEXT_REPORT)
        room = MAX_TOKENS - len(claim_ids) - 3
        headings: dict[str, list[int]] = {}
        chosen: list[tuple[Pick, list[int]]] = []
        used = 0
        for pick in picks:
            report, title = pick.sentence.report.id, pick.sentence.title
            heading = [] if report in headings else self.tokens(f"[{title}]" if title else "")
            ids = self.tokens(pick.sentence.text)
            cost = len(ids) + len(heading) + (report not in headings) * len(divider)
            limit = room if len(chosen) < ALWAYS_READ else min(room, PASSAGE_TOKENS)
            if ids and used + cost <= limit:
                headings.setdefault(report, heading)
                chosen.append((pick, ids))
                used += cost

        order = list(headings)
        chosen.sort(key=lambda c: (order.index(c[0].sentence.report.id), c[0].sentence.number))
        ids = [START]
        places: list[tuple[int, int]] = []
        for report, group in groupby(chosen, lambda c: c[0].sentence.report.id):
            ids += (divider if places else []) + headings[report]
            for _, sentence_ids in group:
                places.append((len(ids), len(ids) + len(sentence_ids)))
                ids += sentence_ids
        return Passage([*ids, SEPARATOR, *claim_ids, SEPARATOR], [c[0] for c in chosen], places)

    @torch.no_grad()
    def read(self, passages: Sequence[Passage]) -> list[Reading]:
        def run(batch: list[Passage], width: int) -> list[Reading]:
            ids, mask = pad([passage.ids for passage in batch], width, self.runtime.device)
            return self.finish(batch, self.network.lower(ids, mask), mask, "cpu")

        return map_batches(run, passages, lambda p: len(p.ids), self.runtime, BATCH_TOKENS)

    def finish(
        self, passages: Sequence[Passage], lower: Tensor, mask: Tensor, device: str | None = None
    ) -> list[Reading]:
        """Run the trained part, from the output of the frozen layers, and return on `device`."""
        states = self.network.upper(lower, mask, list(self.tuning.adapters))
        pooled = self.network.pool(states)
        # The entailment head gives the verdict that training starts from.
        entails, neutral, contradicts = self.network.classifier(pooled).float().unbind(1)
        start = torch.stack([entails, contradicts, (entails + contradicts) / 2 - 1, neutral], 1) / 2
        counts = [len(passage.places) for passage in passages]
        starts, real = pad([[a for a, _ in p.places] for p in passages], max(counts), mask.device)
        ends, _ = pad([[b for _, b in p.places] for p in passages], max(counts), mask.device)
        tokens = torch.arange(mask.shape[1], device=mask.device)
        inside = (starts[..., None] <= tokens) & (tokens < ends[..., None])
        spans = inside.float() @ states.float() / inside.sum(2, keepdim=True).clamp_min(1)
        stances = self.tuning.stance(spans)
        strongest = (stances.softmax(2)[..., :2] * real[..., None]).amax(1)
        summary = [
            pooled.float(),
            spans.sum(1) / real.sum(1, keepdim=True),
            8 * strongest,
            16 * strongest.amin(1, True),
        ]
        verdicts = (start + self.tuning.verdict(torch.cat(summary, 1))).to(device or mask.device)
        return [
            Reading(verdict, rows[:count])
            for verdict, rows, count in zip(verdicts, stances.to(verdicts), counts, strict=True)
        ]

    @torch.no_grad()
    def entailment(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """Return how probably each premise entails its hypothesis, by the untuned model."""

        def run(batch: list[list[int]], width: int) -> list[float]:
            ids, mask = pad(batch, width, self.runtime.device)
            states = self.network.upper(self.network.lower(ids, mask), mask)
            logits = self.network.classifier(self.network.pool(states))
            return F.softmax(logits.float(), 1)[:, ENTAILMENT].tolist()

        rows = []
        for premise, hypothesis in pairs:
            ending = [SEPARATOR, *self.tokens(hypothesis)[:MAX_CLAIM_TOKENS], SEPARATOR]
            rows.append([START, *self.tokens(premise)[: MAX_TOKENS - len(ending) - 1], *ending])
        return map_batches(run, rows, len, self.runtime, BATCH_TOKENS)

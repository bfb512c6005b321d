"""Training CofCED on its three losses together."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor
from tqdm import tqdm

from claimdesk.domain import Stance, Verdict
from claimdesk.models import cofced, selector, wording
from claimdesk.models.shortlist import Sentence
from claimdesk.models.training.encoding import EncodedExample
from claimdesk.models.training.examples import Example, covers

EPOCHS, RATE = 3, 3e-3
BLUR = {"cross": 2.0, "promise": 0.05}
# The marks of evidence that is not the most decisive; of a sentence on the subject that is no
# evidence either way; and of one that repeats the claim.
RUNNER_UP, RELATED, ECHO = 0.7, 0.3, 0.15


def restates(example: Example, sentence: Sentence) -> bool:
    return wording.restated_share(example.case.claim, sentence.text) >= wording.RESTATES


def passes_judgement(example: Example, sentence: Sentence) -> bool:
    cues = [
        cue for label, cue in wording.JUDGEMENTS.items() if example.label in (label, Verdict.MIXED)
    ]
    return any(cue.search(sentence.text) for cue in cues)


def sentence_mark(example: Example, sentence: Sentence, oracle: bool) -> float:
    """Return how far a sentence is evidence, or NaN if the labels do not say."""
    for place, span in enumerate(example.evidence):
        if covers(span, sentence):
            if span.stance is Stance.NEUTRAL:
                return RELATED
            return RUNNER_UP if example.best_first and place else 1
    if example.is_distraction(sentence) or (example.evidence and not example.best_first):
        return 0
    if passes_judgement(example, sentence):
        return RELATED if example.evidence else 1
    # A ruling repeats the claim, so the oracle alone would favour the claim's own quotation.
    if restates(example, sentence):
        return ECHO
    if example.evidence:
        return 0
    return float(oracle) if example.explanation else math.nan


def sentence_marks(example: Example, sentences: list[Sentence], oracle: list[bool]) -> Tensor:
    pairs = zip(sentences, oracle, strict=True)
    return torch.tensor([sentence_mark(example, *pair) for pair in pairs], dtype=torch.float32)


def target(item: EncodedExample, labels: Sequence[str]) -> cofced.Target:
    return cofced.Target(
        sentence_marks(item.example, item.ranked.sentences, item.oracle).split(
            item.ranked.report_sizes
        ),
        labels.index(item.example.label) if item.example.label in labels else -1,
    )


def train_cofced(
    model: cofced.CofCED,
    pairs: Sequence[tuple[cofced.Input, cofced.Target]],
    *,
    seed: int,
    epochs: int,
    rate: float,
    batch_size: int = 16,
) -> None:
    """Train in place, on the model's device. The task weights adapt after each epoch."""
    rng, device = random.Random(seed), next(model.parameters()).device
    steps = epochs * math.ceil(len(pairs) / batch_size)
    optimizer = torch.optim.AdamW(model.parameters(), rate, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    history: list[Tensor] = []
    model.train()
    for _ in tqdm(range(epochs), "CofCED"):
        weights, seen = cofced.adaptive_weights(history).to(device), []
        order = rng.sample(pairs, len(pairs))
        for start in range(0, len(order), batch_size):
            inputs, targets = zip(*order[start : start + batch_size], strict=True)
            moved = [
                cofced.Input(each.claim.to(device), [r.to(device) for r in each.reports])
                for each in inputs
            ]
            parts = cofced.losses(model(moved), targets)
            optimizer.zero_grad()
            (weights @ parts).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimizer.step()
            schedule.step()
            seen.append(parts.detach().cpu())
        history.append(torch.stack(seen).mean(0))
    model.eval()


def _blurred(ranked: selector.Ranked) -> selector.Ranked:
    """The ranker has learnt many of these claims, so its scores are better here than in use."""
    scores = {name: ranked.tensors[name] for name in BLUR}
    noisy = {name: row + BLUR[name] * torch.randn_like(row) for name, row in scores.items()}
    return replace(ranked, tensors=ranked.tensors | noisy)


def train_selector(
    model: cofced.CofCED,
    items: Sequence[EncodedExample],
    seed: int,
    device: torch.device,
    fresh: bool,
) -> None:
    labels = selector.CONFIG.labels
    pairs = [(selector.model_input(_blurred(item.ranked)), target(item, labels)) for item in items]
    train_cofced(
        model.to(device), pairs, seed=seed, epochs=EPOCHS, rate=RATE if fresh else RATE / 10
    )
    model.cpu()

"""From the reader's logits to a finding: calibrated probabilities, or declining to decide."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from claimdesk.domain import Finding, Span, Stance, Verdict
from claimdesk.models.reader import Passage, Reading
from claimdesk.models.selector import Pick

MAX_SPANS = 8
# The weights of CofCED and the cross-encoder in the order of spans, beside the reader's 1.
SELECTOR_SAY, CROSS_SAY = 0.5, 0.1
SIDES = {Verdict.SUPPORTED: Stance.SUPPORTS, Verdict.REFUTED: Stance.REFUTES}

FOREIGN_CLAIM = "The claim is not in English, and the models read only English."
FOREIGN_REPORTS = "The reports are not in English, and the models read only English."
NO_WORDS = "The claim has no words to check."


@dataclass(frozen=True, slots=True)
class Calibration:
    scale: float = 1
    biases: tuple[float, ...] = (0, 0, 0, 0)
    # A supported or refuted verdict needs this probability.
    decided_above: float = 0.5

    def probabilities(self, logits: Tensor) -> Tensor:
        return (logits * self.scale + torch.tensor(self.biases)).softmax(-1)


def declined(reason: str | None = None) -> Finding:
    probabilities = {verdict: float(verdict is Verdict.NOT_ENOUGH_EVIDENCE) for verdict in Verdict}
    return Finding(Verdict.NOT_ENOUGH_EVIDENCE, probabilities, (), reason)


def decide(passage: Passage, reading: Reading, calibration: Calibration) -> Finding:
    values = calibration.probabilities(reading.verdict_logits.cpu()).tolist()
    probabilities = dict(zip(Verdict, values, strict=True))
    verdict = max(probabilities, key=probabilities.__getitem__)
    if verdict in SIDES and probabilities[verdict] < calibration.decided_above:
        verdict = Verdict.NOT_ENOUGH_EVIDENCE

    chances = reading.stance_logits.cpu().softmax(1)
    return Finding(verdict, probabilities, _evidence(passage.picks, chances, verdict))


def _evidence(picks: list[Pick], chances: Tensor, verdict: Verdict) -> tuple[Span, ...]:
    """`chances` is [picks, stances]."""
    supports, refutes, _ = chances.unbind(1)
    stances = [list(Stance)[index] for index in chances.argmax(1).tolist()]
    # Sentences can decide a claim together while none does alone. The likeliest takes the side.
    if verdict in SIDES and SIDES[verdict] not in stances:
        stances[int(chances[:, list(Stance).index(SIDES[verdict])].argmax())] = SIDES[verdict]
    worth = [
        math.log(sided + 1e-4)
        + SELECTOR_SAY * math.log(pick.scores.overall + 1e-4)
        + CROSS_SAY * pick.nearness
        for pick, sided in zip(picks, (supports + refutes).tolist(), strict=True)
    ]
    decided = verdict is not Verdict.NOT_ENOUGH_EVIDENCE
    spans = (
        _span(picks[index], stances[index])
        for index in sorted(range(len(picks)), key=lambda index: -worth[index])
        if picks[index].on_subject or (decided and stances[index] is not Stance.NEUTRAL)
    )
    return tuple(spans)[:MAX_SPANS]


def _span(pick: Pick, stance: Stance) -> Span:
    sentence = pick.sentence
    return Span(
        sentence.report.id, sentence.start, sentence.end, sentence.text, stance, pick.scores
    )

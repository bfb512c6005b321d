"""From the reader's logits to a finding: calibrated probabilities, or declining to decide."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from claimdesk.domain import Finding, Span, Stance, Verdict
from claimdesk.models.reader import Passage, Reading
from claimdesk.models.selector import Pick

MAX_SPANS = 8
TAKES_A_SIDE = 0.2
# How much of a close call's probability goes to mixed, if two reports take opposite sides.
CONFLICT_SHARE = 1 / 3
# The weights of CofCED and the ranker in the order of spans, beside the reader's 1.
SELECTOR_SAY, RANKER_SAY = 0.5, 0.7
SIDES = {Verdict.SUPPORTED: Stance.SUPPORTS, Verdict.REFUTED: Stance.REFUTES}


@dataclass(frozen=True, slots=True)
class Calibration:
    scale: float = 1
    biases: tuple[float, ...] = (0, 0, 0, 0)
    # A supported or refuted verdict needs this share of the two's joint probability.
    decided_above: float = 0.5

    def probabilities(self, logits: Tensor) -> Tensor:
        return (logits * self.scale + torch.tensor(self.biases)).softmax(-1)


def declined(reason: str | None = None) -> Finding:
    probabilities = {verdict: float(verdict is Verdict.NOT_ENOUGH_EVIDENCE) for verdict in Verdict}
    return Finding(Verdict.NOT_ENOUGH_EVIDENCE, probabilities, (), reason)


def decide(passage: Passage, reading: Reading, calibration: Calibration) -> Finding:
    values = calibration.probabilities(reading.verdict_logits.cpu()).tolist()
    probabilities = dict(zip(Verdict, values, strict=True))
    chances = reading.stance_logits.cpu().softmax(1)
    sides = [probabilities[side] for side in SIDES]
    close_call = max(sides) < calibration.decided_above * sum(sides)
    if close_call and _reports_disagree(passage.picks, chances):
        # The doubt may lie in the evidence as well as in the reader.
        for side in SIDES:
            probabilities[Verdict.MIXED] += CONFLICT_SHARE * probabilities[side]
            probabilities[side] *= 1 - CONFLICT_SHARE
    verdict = max(probabilities, key=probabilities.__getitem__)
    if close_call and verdict in SIDES:
        verdict = Verdict.NOT_ENOUGH_EVIDENCE
    return Finding(verdict, probabilities, _evidence(passage.picks, chances, verdict))


def _reports_disagree(picks: list[Pick], chances: Tensor) -> bool:
    pro, con = (
        {pick.sentence.report.id for pick, sided in zip(picks, column, strict=True) if sided}
        for column in (chances[:, :2] > TAKES_A_SIDE).T
    )
    return bool(pro and con) and len(pro | con) > 1


def _evidence(picks: list[Pick], chances: Tensor, verdict: Verdict) -> tuple[Span, ...]:
    """`chances` is [picks, stances]."""
    supports, refutes, _ = chances.unbind(1)
    stances = [list(Stance)[index] for index in chances.argmax(1).tolist()]
    # Sentences can decide a claim together while none does alone. The likeliest takes the side.
    for column, (side, stance) in enumerate(SIDES.items()):
        likeliest = int(chances[:, column].argmax())
        contested = verdict is Verdict.MIXED and chances[likeliest, column] > TAKES_A_SIDE
        if stance not in stances and (
            verdict is side or (contested and stances[likeliest] is Stance.NEUTRAL)
        ):
            stances[likeliest] = stance
    worth = [
        math.log(sided + 1e-4)
        + SELECTOR_SAY * math.log(pick.scores.overall + 1e-4)
        + RANKER_SAY * pick.nearness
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

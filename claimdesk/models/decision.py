"""From the reader's logits to a finding: calibrated probabilities, or declining to decide."""

from dataclasses import dataclass

import torch
from torch import Tensor

from claimdesk.domain import Finding, Span, Stance, Verdict
from claimdesk.models.reader import Passage, Reading
from claimdesk.models.selector import Pick

MAX_SPANS = 8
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
    stances = [list(Stance)[index] for index in chances.argmax(1).tolist()]
    if verdict in SIDES and SIDES[verdict] not in stances:
        stances[int(chances[:, list(Stance).index(SIDES[verdict])].argmax())] = SIDES[verdict]
    worth = [
        pick.scores.overall**0.5 * (1.05 - neutral)
        for pick, neutral in zip(passage.picks, chances[:, 2].tolist(), strict=True)
    ]
    order = sorted(range(len(worth)), key=lambda index: -worth[index])[:MAX_SPANS]
    evidence = tuple(_span(passage.picks[index], stances[index]) for index in order)
    return Finding(verdict, probabilities, evidence)


def _span(pick: Pick, stance: Stance) -> Span:
    sentence = pick.sentence
    return Span(
        sentence.report.id, sentence.start, sentence.end, sentence.text, stance, pick.scores
    )

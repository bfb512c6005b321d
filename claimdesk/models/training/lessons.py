"""What the reader is taught from an example: the selector's passage, a verdict and stances."""

from collections.abc import Sequence
from dataclasses import dataclass

from claimdesk.domain import Stance, Verdict
from claimdesk.models.cofced import CofCED
from claimdesk.models.decision import SIDES
from claimdesk.models.reader import Passage, Reader
from claimdesk.models.selector import select
from claimdesk.models.shortlist import Sentence
from claimdesk.models.training.encoding import EncodedExample
from claimdesk.models.training.examples import Example
from claimdesk.models.training.selection import passes_judgement, restates


@dataclass(frozen=True, slots=True)
class Lesson:
    source: str
    passage: Passage
    verdict: Verdict
    # For each pick, its stance and how far that label can be trusted.
    stances: list[tuple[Stance, float]]


def _stance(example: Example, sentence: Sentence, oracle: bool) -> tuple[Stance, float]:
    side = SIDES.get(Verdict(str(example.label)))
    for span in example.evidence:
        if span.covers(sentence) and (stance := span.stance or side):
            return stance, 1
    if example.source == "story":
        return Stance.NEUTRAL, 1
    if example.is_distraction(sentence):
        return Stance.NEUTRAL, 0.5
    if example.evidence:
        return Stance.NEUTRAL, 0.3
    # With only a ruling to go by, the sentences that it draws on take its side.
    if restates(example, sentence) and not passes_judgement(example, sentence):
        return Stance.NEUTRAL, 0.3
    if oracle or passes_judgement(example, sentence):
        return (side, 0.6) if side else (Stance.NEUTRAL, 0)
    return Stance.NEUTRAL, 0.15 if example.explanation else 0


def _shows_its_label(example: Example, passage: Passage) -> bool:
    """Whether the evidence for the label is in the passage. If not, the label teaches guessing."""
    sentences = [pick.sentence for pick in passage.picks]
    if example.label == Verdict.NOT_ENOUGH_EVIDENCE:
        return True
    needed = {span.stance for span in example.evidence} - {Stance.NEUTRAL}
    found = {span.stance for span in example.evidence if any(map(span.covers, sentences))}
    return needed <= found and not all(map(example.is_distraction, sentences))


def passages(
    items: Sequence[EncodedExample], selector: CofCED, reader: Reader
) -> list[Passage | None]:
    """Return what the product would read for each example, or None if it would read nothing."""
    found = []
    for item in items:
        claim = item.example.case.claim
        passage = reader.passage(claim, select(selector, claim, item.sentences, item.tensors))
        found.append(passage if passage.picks else None)
    return found


def lessons(items: Sequence[EncodedExample], selector: CofCED, reader: Reader) -> list[Lesson]:
    labelled = [item for item in items if item.example.label in tuple(Verdict)]
    made = []
    for item, passage in zip(labelled, passages(labelled, selector, reader), strict=True):
        example = item.example
        if passage and _shows_its_label(example, passage):
            oracles = dict(zip(item.sentences, item.tensors["oracle"].tolist(), strict=True))
            stances = [_stance(example, p.sentence, oracles[p.sentence]) for p in passage.picks]
            made.append(Lesson(example.source, passage, Verdict(str(example.label)), stances))
    return made

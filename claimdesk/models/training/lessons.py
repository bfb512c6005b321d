"""What the reader is taught from an example: the selector's passage, a verdict and stances."""

import random
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from heapq import nlargest
from itertools import compress

from claimdesk.domain import Scores, Stance, Verdict
from claimdesk.intake.gold import GoldSpan
from claimdesk.intake.sentences import sentence_spans
from claimdesk.models.cofced import CofCED
from claimdesk.models.decision import SIDES
from claimdesk.models.reader import ALWAYS_READ, Passage, Reader
from claimdesk.models.selector import Pick, select
from claimdesk.models.shortlist import Sentence
from claimdesk.models.training.encoding import EncodedExample, shortlisted
from claimdesk.models.training.examples import Example, covers
from claimdesk.models.training.selection import passes_judgement, restates

UNSCORED = Scores(0, 0, 0, 0, 0)
# A sentence is near a claim if it has this share of its weighted words.
NEAR_MATCH = 0.15


class View(Enum):
    # What the selector picks, with the deciding sentences put in if it missed them.
    SELECTED = auto()
    # Every sentence that has a labelled stance, and then the picks.
    LABELLED = auto()
    # The selector's picks without the deciding sentences: on the subject, but not enough.
    WITHHELD = auto()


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
        if covers(span, sentence) and (stance := span.stance or side):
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
        return (side, 0.3) if side else (Stance.NEUTRAL, 0)
    return Stance.NEUTRAL, 0.1 if example.explanation else 0


def _covers(span: GoldSpan, picks: Sequence[Pick]) -> bool:
    return any(covers(span, pick.sentence) for pick in picks)


def _without(spans: Sequence[GoldSpan], picks: Sequence[Pick]) -> list[Pick]:
    return [pick for pick in picks if not any(covers(span, pick.sentence) for span in spans)]


def _shows_its_label(example: Example, passage: Passage) -> bool:
    """Whether the evidence for the label is in the passage. If not, the label teaches guessing."""
    if example.label == Verdict.NOT_ENOUGH_EVIDENCE:
        return True
    needed = {span.stance for span in example.evidence} - {Stance.NEUTRAL}
    found = {span.stance for span in example.evidence if _covers(span, passage.picks)}
    strays = all(example.is_distraction(pick.sentence) for pick in passage.picks)
    return needed <= found and not strays


def _with_gold(example: Example, spans: Sequence[GoldSpan], picks: Sequence[Pick]) -> list[Pick]:
    """Put gold sentences among the first picks, at places that do not give them away."""
    reports = {report.id: report for report in (*example.case.reports, *example.cited)}
    first = []
    for span in spans:
        report = reports[span.report]
        starts = [start for start, _ in sentence_spans(report.text)]
        sentence = Sentence(
            report, bisect_left(starts, span.start), len(starts), span.start, span.end, 0, 0, 0
        )
        first.append(Pick(sentence, UNSCORED))
    rest = _without(spans, picks)
    room = max(0, ALWAYS_READ - len(first))
    first += rest[:room]
    random.Random(example.case.claim).shuffle(first)
    return first + rest[room:]


def lesson(
    example: Example,
    picks: Sequence[Pick],
    reader: Reader,
    view: View,
    oracle: Collection[Sentence] = (),
) -> Lesson | None:
    sided = [span for span in example.evidence if span.stance is not Stance.NEUTRAL]
    if view is View.WITHHELD:
        picks = _without(sided, picks)
        example = replace(example, source="withheld", label=Verdict.NOT_ENOUGH_EVIDENCE)
    elif view is View.LABELLED:
        picks = _with_gold(example, example.evidence, picks)
    passage = reader.passage(example.case.claim, picks)
    if sided and not _shows_its_label(example, passage):
        passage = reader.passage(example.case.claim, _with_gold(example, sided, picks))
    if not passage.picks or not _shows_its_label(example, passage):
        return None
    stances = [_stance(example, p.sentence, p.sentence in oracle) for p in passage.picks]
    return Lesson(example.source, passage, Verdict(str(example.label)), stances)


def passages(
    items: Sequence[EncodedExample], selector: CofCED, reader: Reader
) -> list[Passage | None]:
    """Return what the product would read for each example, or None if it would read nothing."""
    pairs = zip(items, select(selector, [item.ranked for item in items]), strict=True)
    found = (reader.passage(item.example.case.claim, picks) for item, picks in pairs)
    return [passage if passage.picks else None for passage in found]


def lessons(
    items: Sequence[EncodedExample], selector: CofCED, reader: Reader, view: View = View.SELECTED
) -> list[Lesson]:
    labelled = [item for item in items if item.example.label in tuple(Verdict)]
    pairs = zip(labelled, select(selector, [item.ranked for item in labelled]), strict=True)
    made = (
        lesson(item.example, picks, reader, view, set(compress(item.ranked.sentences, item.oracle)))
        for item, picks in pairs
    )
    return [each for each in made if each]


def lessons_by_words(examples: Sequence[Example], reader: Reader, view: View) -> list[Lesson]:
    """Lessons that need no selector, from examples with marked evidence."""

    def picks(sentences: list[Sentence]) -> list[Pick]:
        near = (sentence for sentence in sentences if sentence.titled_match > NEAR_MATCH)
        nearest = nlargest(ALWAYS_READ + 1, near, lambda s: s.titled_match + s.report_match)
        return [Pick(sentence, UNSCORED) for sentence in nearest]

    labelled = [example for example in examples if example.label and example.evidence]
    made = (lesson(example, picks(found), reader, view) for example, found in shortlisted(labelled))
    return [each for each in made if each]

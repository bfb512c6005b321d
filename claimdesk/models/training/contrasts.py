"""Made-up cases that differ only in what a fact-checker would notice.

Real sets let a model get by on tone and topic. Here the same words come with every verdict.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from claimdesk.domain import Case, Report, Stance, Verdict
from claimdesk.intake.gold import GoldSpan
from claimdesk.models.training import phrases
from claimdesk.models.training.examples import Example

FOR, AGAINST, NEITHER = Stance.SUPPORTS, Stance.REFUTES, Stance.NEUTRAL
SUPPORTED, REFUTED, MIXED, UNKNOWN = Verdict
# A sentence and its stance, or None if it has nothing to do with the claim.
Line = tuple[str, Stance | None]
Scene = tuple[str, Verdict, list[list[Line]]]

TOWN = re.compile(f"[A-Z][a-z]+({phrases.TOWN_ENDS.replace(' ', '|')})")
_EVENTS = [line.split("|") for line in phrases.EVENTS.strip().splitlines()]


@dataclass(frozen=True, slots=True)
class Event:
    claim: str
    told: str
    negated: str
    denied: str
    aside: str


class Writer:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.pick = self.rng.choice

    def slots(self) -> dict[str, str]:
        number = self.rng.randint(3, self.pick([20, 90, 900]))
        return {
            "town": self.pick(phrases.TOWN_STARTS.split()) + self.pick(phrases.TOWN_ENDS.split()),
            "n": str(number),
            "month": self.pick(phrases.MONTHS.split()),
            "day": self.pick(phrases.DAYS.split()),
        }

    def versions(self) -> tuple[Event, Event | None, Event, Event]:
        """An event; with another number or month, if it has one; and both in another town."""
        forms, slots, other = self.pick(_EVENTS), self.slots(), self.slots()
        while any(slots[name] == other[name] for name in ("town", "n", "month")):
            other = self.slots()
        detail = next((name for name in ("n", "month") if f"{{{name}}}" in forms[0]), None)
        changed = {detail: other[detail]} if detail else {}

        def event(**changes: str) -> Event:
            return Event(*(form.format_map(slots | changes) + "." for form in forms))

        town = other["town"]
        return (
            event(),
            event(**changed) if changed else None,
            event(town=town),
            event(town=town, **changed),
        )

    def phrase(self, forms: Sequence[str], claim: str) -> str:
        quote = re.sub('["“”]', "", claim).removeprefix("Says ").strip(" .")
        clause = re.sub(r"^(The|An?|No|There|Nobody|Tests)\b", lambda m: m[0].lower(), quote)
        return self.pick(forms).format(quote=quote, clause=clause)

    def echo(self, claim: str) -> Line:
        return self.phrase(phrases.ECHOES, claim), NEITHER

    def stated(self, event: Event) -> str:
        return self.pick([event.told, self.phrase(phrases.AUTHORITIES, event.claim)])

    def maybe(self, *lines: Line) -> list[Line]:
        return list(lines) if self.rng.random() < 0.5 else []

    def quoted(self, claim: str, told: str | None, denied: str | None) -> Scene:
        """The claim as hearsay: left open, ruled on, or settled by another report."""
        echo, unsettled = self.echo(claim), (self.pick(phrases.UNSETTLED), None)
        opening = [echo, *self.maybe(*self.maybe(unsettled))]
        debunk = [(self.pick(phrases.DEBUNKS), AGAINST)]
        confirm = [(self.pick(phrases.CONFIRMATIONS), FOR)]
        scenes: list[tuple[Verdict, list[list[Line]]]] = [
            (UNKNOWN, [[echo]]),
            (UNKNOWN, [[echo, unsettled], *[[self.echo(claim)]] * self.pick([0, 1])]),
        ]
        if told is not None and denied is not None:
            half = self.pick(phrases.HALF_TRUTHS), self.pick([FOR, AGAINST])
            scenes.append((MIXED, [[*opening, half]]))
        if denied is not None:
            fact: list[Line] = [(denied, AGAINST)] if denied else []
            scenes += [
                (REFUTED, [opening + debunk + self.maybe(*fact)]),
                (REFUTED, [[echo, *(fact or debunk)]]),
                (REFUTED, self.pick([
                    [[(self.phrase(phrases.DENIALS_IN_ONE, claim), AGAINST)]],
                    [[echo], fact or [self.echo(claim), *debunk]],
                ])),
            ]  # fmt: skip
        if told is not None:
            fact = [(told, FOR)] if told else []
            scenes += [
                (SUPPORTED, [opening + confirm + self.maybe(*fact)]),
                (SUPPORTED, [[echo, *(fact or confirm)]]),
                (SUPPORTED, [[echo], fact or [self.echo(claim), *confirm]]),
            ]
        return claim, *self.pick(scenes)

    def local_news(self) -> Scene:
        event, changed, elsewhere, changed_elsewhere = self.versions()
        claim, told = event.claim, self.stated(event)
        against = self.stated(changed) if changed and self.pick([0, 1, 1]) else event.denied
        aside = self.maybe((event.aside, None))
        debunk, confirm = self.pick(phrases.DEBUNKS), self.pick(phrases.CONFIRMATIONS)
        rival = changed.claim if changed else event.negated
        scenes: list[Scene] = [
            (claim, SUPPORTED, [[(told, FOR), *aside]]),
            (claim, SUPPORTED, [[(event.told, FOR)], [(self.stated(event), FOR), *aside]]),
            (claim, REFUTED, [[*aside, (against, AGAINST)]]),
            (claim, REFUTED, [[(against, AGAINST), *aside]]),
            (event.negated, REFUTED, [[(told, AGAINST), *aside]]),
            (event.negated, SUPPORTED, [[(event.denied, FOR), *aside]]),
            (claim, UNKNOWN, [[(event.aside, NEITHER)]]),
            (claim, UNKNOWN, [[(self.stated(elsewhere), NEITHER), *aside]]),
            (claim, UNKNOWN, [[(self.pick([elsewhere.denied, changed_elsewhere.told]), NEITHER)]]),
            (claim, SUPPORTED, [[(told, FOR)], [(elsewhere.denied, NEITHER)]]),
            (claim, SUPPORTED, [[(told, FOR)], [(self.stated(changed_elsewhere), NEITHER)]]),
            (claim, REFUTED, [[(against, AGAINST)], [(self.stated(elsewhere), NEITHER)]]),
            (claim, MIXED, [[(told, FOR), *aside], [(against, AGAINST)]]),
            (claim, MIXED, [[(told, FOR)], [(against, AGAINST)]]),
            (claim, MIXED, [[(event.told, FOR)], [(told, FOR)], [(against, AGAINST)]]),
            (claim, MIXED, [[(told, FOR)], [(event.negated, AGAINST)], [(event.denied, AGAINST)]]),
            # The words of a ruling count only for the claim that they rule on.
            (claim, SUPPORTED, [[self.echo(rival), (debunk, NEITHER), (told, FOR)]]),
            (claim, REFUTED, [[self.echo(rival), (confirm, NEITHER), (against, AGAINST)]]),
            (claim, UNKNOWN, [[self.echo(elsewhere.claim), (self.pick([debunk, confirm]), None)]]),
            *(self.quoted(claim, event.told, against) for _ in range(8)),
        ]
        return self.pick(scenes)

    def retold(self, example: Example) -> Scene:
        """A real claim and its real evidence, set in a made-up story."""
        claim, reports = example.case.claim, {r.id: r for r in example.case.reports}
        if not example.evidence:
            # Whatever is known of this claim, the story decides.
            return self.quoted(claim, "", "")
        page = (reports[example.evidence[0].report].title or "").partition(":")[0]
        fact = " ".join(reports[s.report].text[s.start : s.end] for s in example.evidence)
        fact = f"{page}: {fact}" if page else fact
        statement = self.phrase(phrases.AUTHORITIES, claim)
        if example.label == SUPPORTED:
            return self.quoted(claim, fact, "")
        conflict: Scene = claim, MIXED, [[(statement, FOR)], [(fact, AGAINST)]]
        return self.pick([conflict, self.quoted(claim, statement, fact)])

    def example(self, scene: Scene) -> Example:
        claim, verdict, stories = scene
        town = TOWN.search(claim)
        distractions: list[list[Line]] = [
            [(text, None) for text in (event.told, event.aside)]
            for event, *_ in (self.versions() for _ in range(self.pick([0, 0, 2, 5])))
        ]
        reports, evidence = [], []
        for number, story in enumerate(stories + distractions):
            id_, text = f"{self.rng.getrandbits(24):06x}-{number}", ""
            for sentence, stance in story + self.maybe((self.pick(phrases.FILLER), None)):
                if stance is not None:
                    evidence.append(GoldSpan(id_, len(text), len(text) + len(sentence), stance))
                text += sentence + self.pick(" \n")
            titled = town and town[0] in text and self.rng.random() < 0.4
            title = self.pick(phrases.HEADLINES).format(town=town[0]) if town and titled else None
            reports.append(Report(id_, text, title))
        own = frozenset(span.report for span in evidence)
        return Example("contrast", Case(claim, tuple(reports)), verdict, own, tuple(evidence))


def contrasts(seed: int, local: int, real: Sequence[Example]) -> list[Example]:
    """Return `local` made-up local stories, and one story around each real example."""
    writer = Writer(seed)
    scenes = [writer.local_news() for _ in range(local)] + [writer.retold(each) for each in real]
    return [writer.example(scene) for scene in scenes]

"""Longer contrasts: whole news stories, with sources, details and other news of the same town."""

from dataclasses import replace

from claimdesk.domain import Stance
from claimdesk.models.faithfulness import content_words
from claimdesk.models.training import phrases
from claimdesk.models.training.contrasts import (
    AGAINST,
    FOR,
    NEITHER,
    TOWN,
    Event,
    Line,
    Scene,
    Writer,
)
from claimdesk.models.training.corpora import verdict_of
from claimdesk.models.training.examples import Example

# A report's lines for the claim, or against it.
Side = dict[Stance, list[Line]]


class StoryWriter(Writer):
    def sourced(self, sentence: str) -> str:
        return self.phrase(phrases.SOURCED, sentence).replace("SOURCE", self.pick(phrases.SOURCES))

    def trend(self) -> tuple[str, Side, str]:
        """A claim that something rose or fell, a story for each side, and an aside."""
        slots = self.slots()
        subject, cause, aside = self.pick(phrases.TRENDS).format_map(slots).split("|")
        when = self.pick(["", " last year", f" in {self.rng.randint(2011, 2029)}", " this spring"])
        caused, claimed = self.rng.random() < 0.35, self.pick([0, 1])

        def statement(way: int) -> str:
            if caused:
                return f"{cause} {self.pick(phrases.PUSHES[way])} {subject}."
            return f"{subject[0].upper()}{subject[1:]} {self.pick(phrases.MOVES[way])}{when}."

        def story(way: int, stance: Stance) -> list[Line]:
            figures = sorted(self.rng.sample(range(40, 900), 2), reverse=bool(way))
            detail = self.pick(phrases.DETAILS).format(
                *figures, move=self.pick(phrases.MOVES[way]), n=self.rng.randint(2, 40)
            )
            return [(self.sourced(statement(way)), stance), *self.maybe((detail, stance))]

        sides = {FOR: story(claimed, FOR), AGAINST: story(1 - claimed, AGAINST)}
        return statement(claimed), sides, aside

    def event(self) -> tuple[str, Side, str]:
        event, changed, _, _ = self.versions()
        contrary = [
            event.denied,
            event.negated,
            *((changed.claim, changed.told) if changed else ()),
        ]
        sides: Side = {
            FOR: [(self.sourced(self.pick([event.claim, event.told])), FOR)],
            AGAINST: [(self.sourced(self.pick(contrary)), AGAINST)],
        }
        return event.claim, sides, event.aside

    def ending(self) -> tuple[str, Side, str]:
        """A claim that something ended or goes on. No word of the other side denies it outright."""
        years = {"early": self.rng.randint(1920, 2004), "late": self.rng.randint(2008, 2024)}
        forms = self.pick(phrases.ENDINGS).format_map(self.slots() | years).split("|")
        ended, lasting = forms[:2], forms[2:4]
        pro, con = self.pick([(ended, lasting), (ended, lasting), (lasting, ended)])
        sides: Side = {FOR: [(self.pick(pro), FOR)], AGAINST: [(self.pick(con), AGAINST)]}
        return pro[0], sides, forms[4]

    def neighbour(self, claim: str, town: str) -> list[Line]:
        """Other news of the same town."""
        while True:
            forms = self.pick(phrases.EVENTS.strip().splitlines()).split("|")
            event = Event(*(f.format_map(self.slots() | {"town": town}) + "." for f in forms))
            if len(content_words(f"{event.claim} {event.told}") & content_words(claim)) < 2:
                return [(self.pick([event.told, event.denied]), None), (event.aside, None)]

    def story(self) -> Scene:
        claim, sides, aside = self.pick(
            [self.trend, self.trend, self.event, self.event, self.ending]
        )()
        taken = self.pick([[FOR], [AGAINST], [FOR, AGAINST], [FOR, AGAINST], [FOR], [AGAINST], []])
        reports = [sides[stance] for stance in taken]
        if len(taken) == 1 and self.pick([0, 0, 1]):
            ruling = self.pick(phrases.CONFIRMATIONS if FOR in taken else phrases.DEBUNKS)
            reports.append([self.echo(claim), *self.maybe((ruling, taken[0]))])
        beside_a_side = self.rng.randrange(2) if reports else 0
        if beside_a_side:
            reports[0] = [*reports[0], (aside, NEITHER)]
        else:
            reports.append([(aside, NEITHER), *self.maybe(*self.maybe(self.echo(claim)))])
        if town := TOWN.search(claim):
            reports += [self.neighbour(claim, town[0]) for _ in range(self.pick([0, 1, 2]))]
        return claim, verdict_of(set(taken)), reports


def stories(seed: int, count: int) -> list[Example]:
    writer = StoryWriter(seed)
    return [replace(writer.example(writer.story()), source="story") for _ in range(count)]

"""Contrasts in which the facts come as answers, as in an interview or a page of questions.

A question repeats the claim's words and proves nothing; a bare "No" beside it is the evidence.
"""

from dataclasses import replace

from claimdesk.domain import Stance
from claimdesk.models.training.contrasts import AGAINST, FOR, NEITHER, Event, Line, Scene, Writer
from claimdesk.models.training.corpora import verdict_of
from claimdesk.models.training.examples import Example

# An event as claimed | asked for a yes or no | asked openly | answered | a question beside the
# point | its answer.
EXCHANGES = """
{town} council approved a ${n} million budget for road repairs|Did {town} council approve ${n} million for road repairs?|How much did {town} council approve for road repairs?|${n} million|Who repairs the roads in {town}?|A private contractor
The {town} library closed in {month}|Did the library in {town} close in {month}?|When did the {town} library close?|In {month}|Who founded the {town} library?|A wool merchant
{n} people were injured in the {town} train crash|Were {n} people hurt in the train crash at {town}?|How many people were injured in the {town} train crash?|{n}|Where was the train going?|To the coast
{town} hospital hired {n} nurses last year|Did {town} hospital take on {n} nurses last year?|How many nurses did {town} hospital hire last year?|It took on {n}|Is {town} hospital a teaching hospital?|No
Burglaries in {town} fell by {n} percent|Have burglaries in {town} fallen by {n} percent?|What has happened to the burglary rate in {town}?|It is down {n}%|Do police in {town} publish their figures?|Yes
The mayor of {town} resigned in {month}|Did {town}'s mayor step down in {month}?|When did the mayor of {town} resign?|At the end of {month}|How long is a mayor's term in {town}?|Four years
The flood damaged {n} homes in {town}|Did the flood damage {n} homes in {town}?|What damage did the flood do in {town}?|It wrecked {n} homes|Had {town} flooded before?|No
The {town} wind farm has {n} turbines|Are there {n} turbines at the {town} wind farm?|How big is the wind farm at {town}?|{n} turbines|Can the public visit the wind farm?|Yes
The new bridge at {town} was paid for by {body}|Did {body} pay for the new bridge at {town}?|Who paid for the new bridge at {town}?|{Body}|How long is the bridge?|About {n} metres
The {town} theatre is owned by {body}|Does {body} own the theatre in {town}?|Who owns the {town} theatre?|{Body} does|Is the {town} theatre a listed building?|No
The mayor of {town} said that {topic} should be free|Did the mayor of {town} say that {topic} should be free?|What did the mayor of {town} say should be free?|Only {topic}|Where did the mayor speak?|At a trade fair
The photograph of the crowd was taken in {town} in {month}|Was the photograph of the crowd taken in {town} in {month}?|Where and when was the photograph of the crowd taken?|In {town}, in {month}|How often was the photograph shared?|More than {n} times
{town} voted to spend more on {topic}|Did {town} vote to spend more on {topic}?|What did {town} vote to spend more on?|On {topic}, and nothing else|Was the vote in {town} held in public?|Yes
The strike in {town} began on {day}|Did the strike in {town} begin on {day}?|On which day did the strike in {town} begin?|{day}|Which union called the strike?|The drivers' union
""".strip().splitlines()  # noqa: E501
BODIES = ("the county", "a local charity", "the national lottery", "a pension fund", "the church")
TOPICS = ("bus travel", "child care", "parking", "dental care", "evening classes", "broadband")
QUESTIONS = (
    "Is it true that {clause}?",
    "Is there any evidence that {clause}?",
    "Do the records show that {clause}?",
    "Can you confirm that {clause}?",
)
YES = ("Yes.", "Yes.", "Yes, that is right.", "Correct.")
NO = ("No.", "No.", "No, not at all.", "No, there is no record of that.")
UNANSWERED = (
    "Nobody knows.", "That is not known yet.", "We could not find out.", "They would not say.",
    "It is too early to tell.", "The figures have not been published.",
)  # fmt: skip

Exchanges = dict[Stance, list[list[Line]]]


def _exchange(question: str, stance: Stance, *answers: str) -> list[Line]:
    return [(question, NEITHER), *((answer, stance) for answer in answers)]


class InterviewWriter(Writer):
    def _slots(self) -> dict[str, str]:
        body = self.pick(BODIES)
        return self.slots() | {"body": body, "Body": body.capitalize(), "topic": self.pick(TOPICS)}

    def short_answers(self) -> tuple[str, Exchanges, list[Line]]:
        line, slots, other = self.pick(EXCHANGES), self._slots(), self._slots()
        while any(slots[name] == other[name] for name in slots):
            other = self._slots()
        claim, closed, opened, answer, aside, reply = line.format_map(slots).split("|")
        _, rival, _, contrary, _, _ = line.format_map(other | {"town": slots["town"]}).split("|")
        exchanges = {
            FOR: [_exchange(closed, FOR, self.pick(YES)), _exchange(opened, FOR, f"{answer}.")],
            AGAINST: [
                _exchange(closed, AGAINST, self.pick(NO)),
                _exchange(opened, AGAINST, f"{contrary}."),
                _exchange(rival, AGAINST, self.pick(YES)),
            ],
            NEITHER: [_exchange(self.pick([closed, opened]), NEITHER, self.pick(UNANSWERED))],
        }
        return f"{claim}.", exchanges, _exchange(aside, NEITHER, f"{reply}.")

    def full_answers(self) -> tuple[str, Exchanges, list[Line]]:
        event: Event = self.versions()[0]
        question = self.phrase(QUESTIONS, event.claim)
        # The same "No" supports the claim's denial.
        claim, yes, no = self.pick(
            [(event.claim, FOR, AGAINST)] * 2 + [(event.negated, AGAINST, FOR)]
        )
        exchanges = {
            yes: [_exchange(question, yes, self.pick(YES), *self.pick([[], [event.told]]))],
            no: [_exchange(question, no, self.pick(NO), *self.pick([[], [event.denied]]))],
            NEITHER: [_exchange(question, NEITHER, self.pick([*UNANSWERED, event.aside]))],
        }
        return claim, exchanges, [(event.aside, NEITHER)]

    def interview(self) -> Scene:
        claim, exchanges, aside = self.pick([self.short_answers, self.full_answers])()
        taken = self.pick([[FOR], [AGAINST]] * 2 + [[NEITHER], [FOR, AGAINST]])
        reports = [self.pick(exchanges[stance]) for stance in taken]
        return claim, verdict_of(set(taken)), reports + self.pick([[], [aside], [aside]])


def interviews(seed: int, count: int) -> list[Example]:
    writer = InterviewWriter(seed)
    return [replace(writer.example(writer.interview()), source="story") for _ in range(count)]

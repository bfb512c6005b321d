"""A claim as a moderator has it in hand: its run, its decision and its numbered evidence."""

import datetime as dt
from dataclasses import asdict, dataclass, replace
from itertools import count
from typing import Any, Self

import sqlalchemy as sa

from claimdesk.domain import Conflict, InputError, NotFound
from claimdesk.services.citations import replace_citations
from claimdesk.storage import reviews, runs
from claimdesk.storage.reviews import Row
from claimdesk.storage.tables.core import claims
from claimdesk.storage.tables.review import kept_spans

MAX_TEXT_CHARACTERS = 10_000


@dataclass(frozen=True, slots=True)
class Exhibit:
    """A span on the review screen. It has no scores if a person added it."""

    number: int
    report_id: str
    start: int
    end: int
    text: str
    stance: str
    scores: dict[str, float] | None
    title: str | None
    url: str | None
    published: dt.date | None
    rejected: bool = False
    # Kept spans stay, under the same number, whatever later runs find.
    kept: bool = False

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        published = stored["published"] and dt.date.fromisoformat(stored["published"])
        return replace(cls(**stored), published=published)

    def stored(self) -> dict[str, Any]:
        published = self.published and self.published.isoformat()
        return asdict(self) | {"published": published, "kept": True}


@dataclass(frozen=True, slots=True)
class Dossier:
    claim: Row
    review: Row
    run: Row | None
    decision: Row | None
    exhibits: list[Exhibit]
    # The run's rationale, citing the exhibits by their numbers here.
    rationale: str | None

    @property
    def key(self) -> int:
        return self.claim.key

    def exhibit(self, number: int) -> Exhibit:
        for exhibit in self.exhibits:
            if exhibit.number == number:
                return exhibit
        raise InputError(f"There is no span [{number}].")


def read_dossier(connection: sa.Connection, claim_key: int) -> Dossier:
    return _assemble(connection, reviews.by_claim(connection, [claim_key]).get(claim_key))


def lock_dossier(connection: sa.Connection, claim_key: int) -> Dossier:
    """For a change. A merged claim takes none, since another's decision stands for it."""
    dossier = _assemble(connection, reviews.lock(connection, [claim_key]).get(claim_key))
    if dossier.review.merged_into is not None:
        raise Conflict("This claim has been merged into another, and is decided there.")
    return dossier


def keep(connection: sa.Connection, claim_key: int, exhibits: list[Exhibit]) -> None:
    if not exhibits:
        return
    numbers = kept_spans.c.number.in_([exhibit.number for exhibit in exhibits])
    connection.execute(kept_spans.delete().where(kept_spans.c.claim_key == claim_key, numbers))
    connection.execute(
        kept_spans.insert(),
        [{"claim_key": claim_key, "number": e.number, "span": e.stored()} for e in exhibits],
    )


def place_of(span: Any) -> tuple[str, int, str]:
    return span.report_id, span.start, span.text


def typed_text(text: str, name: str, limit: int = MAX_TEXT_CHARACTERS) -> str:
    """What a person typed, as it is stored. Browsers send each line break as CRLF."""
    text = text.replace("\0", "").replace("\r\n", "\n").strip()
    if len(text) > limit:
        raise InputError(f"The {name} has {len(text):,} characters; the limit is {limit:,}.")
    return text


def _assemble(connection: sa.Connection, review: Row | None) -> Dossier:
    if review is None:
        raise NotFound("There is no such claim.")
    claim = connection.execute(claims.select().where(claims.c.key == review.claim_key)).one()
    run = runs.by_key(connection, [claim.run_key]).get(claim.run_key)
    found = runs.spans_of(connection, [run.key])[run.key] if run else []
    stored = sa.select(kept_spans.c.span).where(kept_spans.c.claim_key == claim.key)
    exhibits = {place_of(e): e for e in map(Exhibit.from_stored, connection.scalars(stored))}
    taken = {exhibit.number for exhibit in exhibits.values()}
    free = (number for number in count(1) if number not in taken)
    numbers = {}
    for span in found:
        if place_of(span) not in exhibits:
            values = {name: value for name, value in span._asdict().items() if name != "run_key"}
            exhibits[place_of(span)] = replace(Exhibit(**values), number=next(free))
        numbers[span.number] = exhibits[place_of(span)].number
    return Dossier(
        claim,
        review,
        run,
        reviews.decisions_by_key(connection, [review.decision_key]).get(review.decision_key),
        sorted(exhibits.values(), key=lambda exhibit: exhibit.number),
        replace_citations(run.rationale, lambda n: f"[{numbers.get(n, n)}]") if run else None,
    )

"""A person's decision on a claim. It is a draft until it is published."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from claimdesk.domain import Conflict, InputError
from claimdesk.services.citations import cited_numbers
from claimdesk.services.desk import Desk
from claimdesk.services.dossier import Dossier, Exhibit, keep, lock_dossier, typed_text
from claimdesk.services.policy import Policy, Rating
from claimdesk.services.results import evidence_record
from claimdesk.storage import history, locks, reviews
from claimdesk.storage.reviews import State
from claimdesk.storage.tables.review import decisions


@dataclass(frozen=True, slots=True)
class Seen:
    """The version of a claim that a person acts on."""

    claim_key: int
    decision_key: int | None
    run_key: int | None


def decide(desk: Desk, seen: Seen, by: int, rating: str, explanation: str, reason: str) -> None:
    explanation, reason = typed_text(explanation, "explanation"), typed_text(reason, "reason")
    with desk.database.write() as connection:
        dossier = lock_as_seen(connection, seen)
        chosen = Policy.load(connection).rating_named(rating)
        if _repeats(dossier, chosen, explanation):
            reviews.change_one(connection, dossier.review, returned=False)
            history.record(connection, [dossier.key], by, "kept the decision", rating, reason)
        else:
            _store(connection, dossier, by, chosen, explanation, reason, in_bulk=False)
        locks.release(connection, by)


def accept_in_bulk(desk: Desk, seen: Seen, by: int) -> None:
    """Take the model's verdict and rationale as they are."""
    with desk.database.write() as connection:
        dossier = lock_as_seen(connection, seen)
        if dossier.decision is not None:
            raise InputError("A person has decided already.")
        if dossier.run is None or dossier.rationale is None:
            raise InputError("The model has made no suggestion.")
        holder = locks.holders(connection, [dossier.key]).get(dossier.key)
        if holder and holder.user_key != by:
            raise Conflict(f"{holder.name} has it open.")
        rating = Policy.load(connection).rating_for(dossier.run.verdict)
        _store(connection, dossier, by, rating, dossier.rationale, "", in_bulk=True)


def lock_as_seen(connection: sa.Connection, seen: Seen) -> Dossier:
    dossier = lock_dossier(connection, seen.claim_key)
    if dossier.decision and dossier.decision.key != seen.decision_key:
        raise Conflict(f"{dossier.decision.name} decided “{dossier.decision.rating}” meanwhile.")
    if dossier.claim.run_key != seen.run_key:
        raise Conflict("The model has run again meanwhile.")
    return dossier


def evidence_changed(dossier: Dossier) -> bool:
    """Whether a person has added, moved or rejected a span since the decision."""
    kept = _evidence(exhibit for exhibit in dossier.exhibits if exhibit.kept)
    return dossier.decision is not None and dossier.decision.evidence != kept


def _repeats(dossier: Dossier, rating: Rating, explanation: str) -> bool:
    old = dossier.decision
    if old is None or evidence_changed(dossier):
        return False
    return (old.rating, old.verdict, old.explanation) == (rating.name, rating.verdict, explanation)


def _store(
    connection: sa.Connection,
    dossier: Dossier,
    by: int,
    rating: Rating,
    explanation: str,
    reason: str,
    *,
    in_bulk: bool,
) -> None:
    _check(dossier, rating, explanation, reason)
    run = dossier.run
    keep(connection, dossier.key, [exhibit for exhibit in dossier.exhibits if not exhibit.kept])
    insert = decisions.insert().values(
        claim_key=dossier.key,
        user_key=by,
        verdict=rating.verdict,
        rating=rating.name,
        explanation=explanation,
        reason=reason or None,
        evidence=_evidence(dossier.exhibits),
        run_key=run and run.key,
        suggested=run and run.verdict,
        confidence=run and run.confidence,
        in_bulk=in_bulk,
    )
    reviews.change_one(
        connection,
        dossier.review,
        state=State.DECIDED,
        returned=False,
        decision_key=connection.scalar(insert.returning(decisions.c.key)),
        decided=rating.verdict,
        correction=None,
    )
    action = _action(dossier, rating) + (", in bulk" if in_bulk else "")
    history.record(connection, [dossier.key], by, action, f"{rating.name}: {explanation}", reason)


def _check(dossier: Dossier, rating: Rating, explanation: str, reason: str) -> None:
    if not explanation:
        raise InputError("Write an explanation.")
    run, earlier = dossier.run, dossier.decision
    previous = earlier or run
    if previous and previous.verdict != rating.verdict and not reason:
        raise InputError(f"Give a reason for overriding the {'decision' if earlier else 'model'}.")
    argued = {}
    if run and dossier.rationale:
        argued[dossier.rationale.strip()] = run.verdict
    if earlier:
        argued[earlier.explanation] = earlier.verdict
    if argued.get(explanation, rating.verdict) != rating.verdict:
        raise InputError("The explanation still argues for the other verdict. Edit it.")
    standing = {exhibit.number for exhibit in dossier.exhibits if not exhibit.rejected}
    if lacking := cited_numbers(explanation) - standing:
        number = min(lacking)
        why = "is rejected" if any(e.number == number for e in dossier.exhibits) else "is no span"
        raise InputError(f"The explanation cites [{number}], which {why}. Edit it.")


def _action(dossier: Dossier, rating: Rating) -> str:
    if dossier.decision:
        return "changed the decision"
    if dossier.run is None:
        return "decided"
    agrees = dossier.run.verdict == rating.verdict
    return "accepted the suggestion" if agrees else "overrode the suggestion"


def _evidence(exhibits: Iterable[Exhibit]) -> list[dict[str, Any]]:
    return [{"number": e.number, **evidence_record(e)} for e in exhibits if not e.rejected]

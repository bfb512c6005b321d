"""Publishing a decision, and correcting or withdrawing it in plain sight."""

import secrets

import sqlalchemy as sa

from claimdesk.domain import Conflict, Event, InputError
from claimdesk.services.decisions import Seen, evidence_changed, lock_as_seen
from claimdesk.services.desk import Desk
from claimdesk.services.dossier import Dossier, lock_dossier, typed_text
from claimdesk.services.events import announce
from claimdesk.services.policy import Policy
from claimdesk.storage import history, reviews
from claimdesk.storage.reviews import State
from claimdesk.storage.tables.review import publications


def publish(desk: Desk, seen: Seen, by: int, note: str = "") -> State:
    """Publish the decision, or queue it for sign-off if its author may not. Returns which."""
    with desk.database.write() as connection:
        dossier = lock_as_seen(connection, seen)
        review, decision = dossier.review, dossier.decision
        note = typed_text(note, "note") or review.correction or ""
        if decision is None:
            raise InputError("Nobody has decided yet.")
        if review.published_key == decision.key:
            raise Conflict("This decision is published already.")
        if evidence_changed(dossier):
            raise InputError("The evidence has changed since the decision. Save it again first.")
        if review.slug and not note:
            raise InputError("Tell readers what has changed since this was last published.")
        if needs_another(Policy.load(connection), dossier, by):
            reviews.change_one(connection, review, state=State.SIGN_OFF, correction=note or None)
            history.record(connection, [dossier.key], by, "asked for a sign-off", reason=note)
            return State.SIGN_OFF
        reviews.change_one(
            connection,
            review,
            state=State.PUBLISHED,
            published_key=decision.key,
            slug=review.slug or secrets.token_hex(10),
            correction=None,
        )
        event = Event.CORRECTED if review.published_key else Event.PUBLISHED
        _announce(connection, event, dossier.key, decision.key, by, note)
        action = "published a correction" if review.published_key else "published"
        signed = "signed off and " if review.state == State.SIGN_OFF else ""
        history.record(connection, [dossier.key], by, signed + action, decision.rating, note)
        return State.PUBLISHED


def withdraw(desk: Desk, claim_key: int, by: int, note: str) -> None:
    """Needs no sign-off: taking a wrong verdict down must never wait."""
    if not (note := typed_text(note, "note")):
        raise InputError("Tell readers why the verdict is withdrawn.")
    with desk.database.write() as connection:
        review = lock_dossier(connection, claim_key).review
        if review.published_key is None:
            raise Conflict("This claim has no published verdict.")
        reviews.change_one(
            connection, review, state=State.WITHDRAWN, published_key=None, correction=None
        )
        _announce(connection, Event.WITHDRAWN, claim_key, review.published_key, by, note)
        history.record(connection, [claim_key], by, "withdrew the verdict", reason=note)


def needs_another(policy: Policy, dossier: Dossier, user_key: int) -> bool:
    """Whoever edits a decision becomes its author, so two people always see the final words."""
    author = dossier.decision.user_key if dossier.decision else None
    return policy.second_sign_off and author == user_key


def _announce(
    connection: sa.Connection, event: Event, claim_key: int, decision_key: int, by: int, note: str
) -> None:
    connection.execute(
        publications.insert().values(
            claim_key=claim_key,
            user_key=by,
            kind=event.name.lower(),
            decision_key=decision_key,
            note=note or None,
        )
    )
    announce(connection, event, [claim_key])

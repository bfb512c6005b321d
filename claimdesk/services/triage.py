"""Sharing out the work: assignment, tags, notes, skips and new runs, for one claim or many."""

from collections.abc import Iterator, Sequence

import sqlalchemy as sa
from more_itertools import chunked

from claimdesk.domain import InputError
from claimdesk.services import accounts
from claimdesk.services.desk import Desk
from claimdesk.services.dossier import typed_text
from claimdesk.services.submission import CLAIMS_PER_TRANSACTION
from claimdesk.storage import history, jobs, locks, reviews
from claimdesk.storage.database import upsert
from claimdesk.storage.tables.core import claims
from claimdesk.storage.tables.review import tags

MAX_TAG_CHARACTERS = 40


def assign(desk: Desk, claim_keys: Sequence[int], by: int, name: str) -> None:
    """An empty name leaves the claims to anyone."""
    with desk.database.read() as connection:
        keys_by_name = {user.name: user.key for user in accounts.moderators(connection)}
    if name and name not in keys_by_name:
        raise InputError(f"No moderator is named {name!r}.")
    assignee = {"assignee_key": keys_by_name.get(name)}
    action = "assigned this to" if name else "unassigned this"
    for some in _stored(desk, claim_keys):
        with desk.database.write() as connection:
            locked = reviews.lock(connection, some).values()
            reviews.change(connection, [(review, assignee) for review in locked])
            history.record(connection, some, by, action, name or None)


def tag(desk: Desk, claim_keys: Sequence[int], by: int, name: str) -> None:
    name = _tag_name(name)
    for some in _stored(desk, claim_keys):
        with desk.database.write() as connection:
            insert = upsert(connection, tags).on_conflict_do_nothing().returning(tags.c.claim_key)
            added = connection.scalars(insert, [{"name": name, "claim_key": key} for key in some])
            history.record(connection, added.all(), by, "added the tag", name)


def untag(desk: Desk, claim_keys: Sequence[int], by: int, name: str) -> None:
    name = _tag_name(name)
    for some in _stored(desk, claim_keys):
        with desk.database.write() as connection:
            delete = tags.delete().where(tags.c.name == name, tags.c.claim_key.in_(some))
            removed = connection.scalars(delete.returning(tags.c.claim_key))
            history.record(connection, removed.all(), by, "removed the tag", name)


def note(desk: Desk, claim_key: int, by: int, text: str) -> None:
    if not (text := typed_text(text, "note")):
        raise InputError("The note is empty.")
    for some in _stored(desk, [claim_key]):
        with desk.database.write() as connection:
            history.record(connection, some, by, history.NOTED, reason=text)


def skip(desk: Desk, claim_key: int, by: int) -> None:
    for some in _stored(desk, [claim_key]):
        with desk.database.write() as connection:
            history.record(connection, some, by, history.SKIPPED)
            locks.release(connection, by)


def take_over(desk: Desk, claim_key: int, by: int) -> None:
    with desk.database.write() as connection:
        holder = locks.holders(connection, [claim_key]).get(claim_key)
        locks.take(connection, claim_key, by, force=True)
        if holder and holder.user_key != by:
            history.record(connection, [claim_key], by, "took this over from", holder.name)


def run_again(desk: Desk, claim_keys: Sequence[int], by: int) -> None:
    for some in _stored(desk, claim_keys):
        with desk.database.write() as connection:
            jobs.requeue(connection, some, urgent=len(claim_keys) == 1)
            history.record(connection, some, by, "ran this again")
    desk.wake()


def _tag_name(name: str) -> str:
    if name := " ".join(typed_text(name, "tag", MAX_TAG_CHARACTERS).lower().split()):
        return name
    raise InputError("Type the tag's name.")


def _stored(desk: Desk, claim_keys: Sequence[int]) -> Iterator[Sequence[int]]:
    """The keys that name a claim, a transaction's worth at a time."""
    for some in chunked(claim_keys, CLAIMS_PER_TRANSACTION):
        query = sa.select(claims.c.key).where(claims.c.key.in_(some)).order_by(claims.c.key)
        with desk.database.read() as connection:
            stored = connection.scalars(query).all()
        if stored:
            yield stored

"""Stored batches, their refused rows and their uploaded files."""

import datetime as dt
import secrets
from collections import Counter
from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from claimdesk.domain import NotFound, RowError
from claimdesk.storage.database import clock, upsert
from claimdesk.storage.tables.core import claims, jobs, runs
from claimdesk.storage.tables.intake import batch_errors, batch_repeats, batches, upload_parts
from claimdesk.storage.tables.review import reviews

MAX_ERRORS_KEPT = 10_000


class Kind(StrEnum):
    CLAIMS = "claims"
    REPORTS = "reports"


class State(StrEnum):
    UPLOADING = "uploading"
    PREVIEWING = "previewing"
    # For the user to agree to the preview, or to answer a question about the file.
    WAITING = "waiting"
    READING = "reading"
    READ = "read"
    FAILED = "failed"
    CANCELLED = "cancelled"


def create(connection: sa.Connection, **columns: Any) -> sa.Row[Any]:
    insert = batches.insert().values(id=f"b-{secrets.token_hex(6)}", **columns)
    return connection.execute(insert.returning(batches)).one()


def find(connection: sa.Connection, batch_id: str, *, lock: bool = False) -> sa.Row[Any]:
    query = _select(connection).where(batches.c.id == batch_id)
    if lock:
        query = query.with_for_update(key_share=True)
    if batch_id.isprintable() and (row := connection.execute(query).first()):
        return row
    raise NotFound(f"No batch has the id {batch_id!r}.")


def with_digest(connection: sa.Connection, digest: str) -> sa.Row[Any] | None:
    usable = batches.c.state.in_([State.READING, State.READ])
    query = batches.select().where(batches.c.digest == digest, usable)
    return connection.execute(query.order_by(batches.c.key.desc())).first()


def page(
    connection: sa.Connection, *conditions: sa.ColumnElement[bool], after: int | None, limit: int
) -> Sequence[sa.Row[Any]]:
    """Newest first, following the batch whose key is `after`."""
    query = _select(connection).where(*conditions)
    if after is not None:
        query = query.where(batches.c.key < after)
    return connection.execute(query.order_by(batches.c.key.desc()).limit(limit)).all()


def change(connection: sa.Connection, key: int, *only_from: State, **values: Any) -> bool:
    """Update a batch, if it is in one of the given states."""
    update = batches.update().where(batches.c.key == key).values(**values)
    if only_from:
        update = update.where(batches.c.state.in_(only_from))
    return connection.execute(update).rowcount == 1


def hold(connection: sa.Connection, key: int, seconds: float) -> None:
    change(connection, key, held_until=clock(connection) + seconds)


def next_due(connection: sa.Connection, *, lock: bool = False) -> sa.Row[Any] | None:
    query = batches.select().where(
        batches.c.state.in_([State.PREVIEWING, State.READING]),
        batches.c.in_background,
        batches.c.held_until <= clock(connection),
    )
    query = query.order_by(batches.c.key).limit(1)
    return connection.execute(query.with_for_update(skip_locked=True) if lock else query).first()


def delete(connection: sa.Connection, key: int) -> None:
    connection.execute(batches.delete().where(batches.c.key == key))


def add_errors(
    connection: sa.Connection, key: int, errors: Sequence[RowError], earlier: int
) -> None:
    rows = [
        {"batch_key": key, "number": number, "row": error.row, "message": error.message}
        for number, error in zip(range(earlier, MAX_ERRORS_KEPT), errors, strict=False)
    ]
    if rows:
        connection.execute(upsert(connection, batch_errors).on_conflict_do_nothing(), rows)


def errors(connection: sa.Connection, key: int, limit: int = MAX_ERRORS_KEPT) -> list[RowError]:
    query = sa.select(*batch_errors.c["row", "message"]).where(batch_errors.c.batch_key == key)
    rows = connection.execute(query.order_by(batch_errors.c.number).limit(limit))
    return [RowError(*row) for row in rows]


def add_part(connection: sa.Connection, key: int, number: int, content: bytes) -> None:
    connection.execute(upload_parts.insert().values(batch_key=key, number=number, content=content))


def part(connection: sa.Connection, key: int, number: int) -> bytes | None:
    where = (upload_parts.c.batch_key == key) & (upload_parts.c.number == number)
    return connection.scalar(sa.select(upload_parts.c.content).where(where))


def delete_parts(connection: sa.Connection, key: int) -> None:
    connection.execute(upload_parts.delete().where(upload_parts.c.batch_key == key))


def left_before(connection: sa.Connection, moment: dt.datetime) -> Sequence[sa.Row[Any]]:
    """Old batches that still keep a file which no worker is going to read."""
    query = batches.select().where(
        batches.c.created_at < moment,
        batches.c.key.in_(sa.select(upload_parts.c.batch_key))
        | (batches.c.state == State.UPLOADING),
        batches.c.state.not_in([State.PREVIEWING, State.READING]),
    )
    return connection.execute(query).all()


def add_repeats(connection: sa.Connection, key: int, claim_keys: Collection[int]) -> None:
    if claim_keys:
        rows = [{"batch_key": key, "claim_key": claim_key} for claim_key in claim_keys]
        connection.execute(upsert(connection, batch_repeats).on_conflict_do_nothing(), rows)


def move_claims(connection: sa.Connection, key: int, claim_keys: Collection[int]) -> None:
    for table, claim_key in ((claims, claims.c.key), (reviews, reviews.c.claim_key)):
        connection.execute(table.update().where(claim_key.in_(claim_keys)).values(batch_key=key))


def holds(batch: sa.Row[Any]) -> sa.ColumnElement[bool]:
    """A condition on `claims`: those of the batch's file, whichever import stored them first."""
    added = claims.c.batch_key == batch.key
    repeated = sa.exists().where(
        batch_repeats.c.batch_key == batch.key, batch_repeats.c.claim_key == claims.c.key
    )
    # Without the second part, the index of each batch's claims does all the work.
    return added | repeated if batch.known else added


def outcomes(connection: sa.Connection, batch: sa.Row[Any]) -> Sequence[Any]:
    """How many of the batch's claims have each status and verdict."""
    group = claims.c["status", "verdict"]
    query = sa.select(*group, sa.func.count()).where(holds(batch)).group_by(*group)
    return connection.execute(query).all()


def unfinished(connection: sa.Connection, keys: Collection[int]) -> Counter[int]:
    counts: Counter[int] = Counter()
    for table, claim_key in ((claims, claims.c.key), (batch_repeats, batch_repeats.c.claim_key)):
        batch_key = table.c.batch_key
        query = sa.select(batch_key, sa.func.count()).join(jobs, jobs.c.claim_key == claim_key)
        rows = connection.execute(query.where(batch_key.in_(keys)).group_by(batch_key))
        counts.update({row[0]: row[1] for row in rows})
    return counts


def recent_runs(connection: sa.Connection, key: int, since: dt.datetime) -> Any:
    """How many of the batch's latest runs came after `since`, and when the first of them did."""
    latest = (
        sa.select(claims.c.run_key)
        .where(claims.c.batch_key == key, claims.c.run_key.is_not(None))
        .order_by(claims.c.run_key.desc())
        .limit(2_000)
    )
    query = sa.select(sa.func.count(), sa.func.min(runs.c.created_at))
    return connection.execute(query.where(runs.c.key.in_(latest), runs.c.created_at > since)).one()


def _select(connection: sa.Connection) -> sa.Select[Any]:
    return sa.select(batches, (batches.c.held_until > clock(connection)).label("is_held"))

"""Questions from a page to the model workers. Answering one twice does no harm."""

from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from claimdesk.storage.database import clock, upsert
from claimdesk.storage.tables.base import utc_now
from claimdesk.storage.tables.inquiries import inquiries

LEASE_SECONDS = 90
MAX_ATTEMPTS = 2


class Kind(StrEnum):
    SIMILAR = "similar"
    SHAPLEY = "shapley"


def find(connection: sa.Connection, kind: Kind, subject: int) -> sa.Row[Any] | None:
    return connection.execute(inquiries.select().where(_is(kind, subject))).first()


def ask(connection: sa.Connection, kind: Kind, subject: int) -> None:
    """Queue an inquiry, unless it is queued. An earlier answer stays until the new one comes."""
    fresh = {"due_at": 0, "attempts": 0, "error": None}
    connection.execute(
        upsert(connection, inquiries)
        .values(kind=kind, subject=subject, **fresh)
        .on_conflict_do_update(
            index_elements=["kind", "subject"], set_=fresh, where=inquiries.c.due_at.is_(None)
        )
    )


def has_due(connection: sa.Connection) -> bool:
    return bool(connection.scalar(sa.select(sa.exists().where(_due(connection)))))


def take(connection: sa.Connection) -> sa.Row[Any] | None:
    # Similar claims take a moment and Shapley values many seconds.
    query = inquiries.select().where(_due(connection)).order_by(inquiries.c.kind != Kind.SIMILAR)
    row = connection.execute(query.limit(1).with_for_update(skip_locked=True)).first()
    if row is None:
        return None
    if row.attempts >= MAX_ATTEMPTS:
        close(connection, row, error="The worker stopped while it worked on this.")
        return None
    _update(connection, row, due_at=clock(connection) + LEASE_SECONDS, attempts=row.attempts + 1)
    return row


def postpone(connection: sa.Connection, row: sa.Row[Any], seconds: float) -> None:
    _update(connection, row, due_at=clock(connection) + seconds, attempts=row.attempts)


def close(
    connection: sa.Connection, row: sa.Row[Any], answer: object = None, error: str | None = None
) -> None:
    _update(connection, row, due_at=None, answer=answer, error=error, answered_at=utc_now())


def _update(connection: sa.Connection, row: sa.Row[Any], **values: object) -> None:
    connection.execute(inquiries.update().where(_is(row.kind, row.subject)).values(values))


def _is(kind: Kind, subject: int) -> sa.ColumnElement[bool]:
    return (inquiries.c.kind == kind) & (inquiries.c.subject == subject)


def _due(connection: sa.Connection) -> sa.ColumnElement[bool]:
    return inquiries.c.due_at <= clock(connection)

"""The record of who did what, when and why. Rows are only ever added."""

from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from claimdesk.storage.tables.core import claims
from claimdesk.storage.tables.people import users
from claimdesk.storage.tables.review import history

NOTED = "left a note"
SKIPPED = "skipped"


def record(
    connection: sa.Connection,
    claim_keys: Iterable[int | None],
    user_key: int | None,
    action: str,
    detail: str | None = None,
    reason: str | None = None,
) -> None:
    """One row for each claim. `action` completes a sentence that starts with the person's name."""
    shared = {"user_key": user_key, "action": action, "detail": detail, "reason": reason or None}
    if rows := [{"claim_key": key, **shared} for key in claim_keys]:
        connection.execute(history.insert(), rows)


def newest(
    connection: sa.Connection, *conditions: sa.ColumnElement[bool], limit: int
) -> Sequence[sa.Row[Any]]:
    query = (
        sa.select(history, users.c.name, claims.c.id.label("claim_id"), claims.c.text)
        .outerjoin_from(history, users, history.c.user_key == users.c.key)
        .outerjoin(claims, history.c.claim_key == claims.c.key)
        .where(*conditions)
    )
    return connection.execute(query.order_by(history.c.key.desc()).limit(limit)).all()

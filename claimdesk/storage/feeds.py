"""Stored feed subscriptions."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from claimdesk.domain import NotFound
from claimdesk.storage.database import clock, upsert
from claimdesk.storage.tables.intake import feeds


def store(connection: sa.Connection, **columns: Any) -> None:
    """Add a feed, or change its choices and start it afresh."""
    fresh = columns | {"due_at": 0, "failures": 0, "conditions": None}
    insert = upsert(connection, feeds).values(fresh)
    connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=fresh))


def find(connection: sa.Connection, feed_id: str) -> sa.Row[Any]:
    query = feeds.select().where(feeds.c.id == feed_id)
    if feed_id.isprintable() and (row := connection.execute(query).first()):
        return row
    raise NotFound(f"No feed has the id {feed_id!r}.")


def every(connection: sa.Connection) -> Sequence[sa.Row[Any]]:
    return connection.execute(feeds.select().order_by(feeds.c.key)).all()


def due(connection: sa.Connection) -> Sequence[sa.Row[Any]]:
    query = feeds.select().where(feeds.c.due_at <= clock(connection))
    return connection.execute(query.order_by(feeds.c.due_at)).all()


def take(connection: sa.Connection, key: int, seconds: float) -> bool:
    """Keep other pollers off a due feed. If this one dies, the feed comes due again."""
    now = clock(connection)
    update = feeds.update().where(feeds.c.key == key, feeds.c.due_at <= now)
    return connection.execute(update.values(due_at=now + seconds)).rowcount == 1


def schedule(connection: sa.Connection, key: int, seconds: float, **values: Any) -> None:
    due_at = clock(connection) + seconds
    connection.execute(feeds.update().where(feeds.c.key == key).values(due_at=due_at, **values))


def delete(connection: sa.Connection, key: int) -> None:
    connection.execute(feeds.delete().where(feeds.c.key == key))

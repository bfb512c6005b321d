"""Who has a claim open. A lock only informs; versions are what keep two decisions apart."""

import datetime as dt
from collections.abc import Collection

import sqlalchemy as sa

from claimdesk.storage.database import upsert
from claimdesk.storage.reviews import Row
from claimdesk.storage.tables.base import utc_now
from claimdesk.storage.tables.people import users
from claimdesk.storage.tables.review import locks

LIFETIME = dt.timedelta(minutes=5)


def take(connection: sa.Connection, claim_key: int, user_key: int, *, force: bool = False) -> bool:
    """Take or renew a claim's lock, unless another person holds it. Each person holds one."""
    now = utc_now()
    # In order, or two people who swap claims at the same moment could deadlock.
    touched = locks.select().where(
        (locks.c.claim_key == claim_key) | (locks.c.user_key == user_key)
    )
    connection.execute(touched.order_by(locks.c.claim_key).with_for_update()).all()
    release(connection, user_key)
    held = {"user_key": user_key, "expires_at": now + LIFETIME}
    insert = upsert(connection, locks).values(claim_key=claim_key, **held)
    free = sa.true() if force else (locks.c.expires_at <= now) | (locks.c.user_key == user_key)
    claim = insert.on_conflict_do_update(index_elements=["claim_key"], set_=held, where=free)
    return connection.execute(claim.returning(locks.c.claim_key)).first() is not None


def release(connection: sa.Connection, user_key: int) -> None:
    connection.execute(locks.delete().where(locks.c.user_key == user_key))


def holders(connection: sa.Connection, claim_keys: Collection[int]) -> dict[int, Row]:
    query = sa.select(locks, users.c.name).join_from(locks, users)
    query = query.where(locks.c.claim_key.in_(claim_keys), locks.c.expires_at > utc_now())
    return {row.claim_key: row for row in connection.execute(query)}


def held_by_others(user_key: int) -> sa.Select[int]:
    live = locks.c.expires_at > utc_now()
    return sa.select(locks.c.claim_key).where(locks.c.user_key != user_key, live)

"""Idempotency keys: a request that is sent again gets the first reply, and does no more work."""

import datetime as dt
import secrets
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from claimdesk.domain import Conflict, InputError
from claimdesk.services.desk import Desk
from claimdesk.storage.database import clock, upsert
from claimdesk.storage.tables.base import utc_now
from claimdesk.storage.tables.integrations import idempotency_keys as keys

KEPT_FOR = dt.timedelta(hours=24)
# After this long, the request that holds a key is taken to have died.
BUSY_SECONDS = 60


def once(
    desk: Desk, user_key: int, name: str, request_digest: str, work: Callable[[str], Any]
) -> tuple[Any, bool]:
    """Return the reply of `work(seed)`, and whether it is a replay.

    The seed is the same on every attempt. Work that derives its ids from it adds nothing
    twice, even if a crash comes between the work and the storing of its reply.
    """
    this_key = (keys.c.user_key == user_key) & (keys.c.name == name)
    with desk.database.write() as connection:
        first = {"request_digest": request_digest, "seed": secrets.token_hex(16), "busy_until": 0}
        insert = upsert(connection, keys).values(user_key=user_key, name=name, **first)
        # The update changes nothing. It locks the row, and returns it, in one step.
        locking = insert.on_conflict_do_update(index_elements=keys.primary_key, set_={"name": name})
        row = connection.execute(locking.returning(keys)).one()
        if row.request_digest != request_digest:
            raise InputError("This Idempotency-Key was used for a different request.")
        if row.reply is not None:
            return row.reply, True
        taking = keys.update().where(this_key, keys.c.busy_until <= clock(connection))
        taken = connection.execute(taking.values(busy_until=clock(connection) + BUSY_SECONDS))
        if not taken.rowcount:
            raise Conflict("A request with this Idempotency-Key is at work. Try again shortly.")
    outcome: sa.Executable = keys.update().where(this_key).values(busy_until=0)
    try:
        reply = work(row.seed)
        outcome = keys.update().where(this_key).values(reply=reply)
    except InputError:
        # Nothing was stored, so the corrected request may use the same key.
        outcome = keys.delete().where(this_key)
        raise
    finally:
        with desk.database.write() as connection:
            connection.execute(outcome)
    return reply, False


def forget_old_idempotency_keys(desk: Desk) -> None:
    with desk.database.write() as connection:
        connection.execute(keys.delete().where(keys.c.created_at < utc_now() - KEPT_FOR))

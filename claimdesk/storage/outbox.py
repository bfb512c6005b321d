"""The webhook outbox: which endpoint is due, what it is owed, and how each attempt went."""

import random
import secrets
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from claimdesk.storage.database import clock
from claimdesk.storage.tables.base import utc_now
from claimdesk.storage.tables.integrations import webhook_messages as messages
from claimdesk.storage.tables.integrations import webhooks

HOUR = 3600
# The example schedule of the Standard Webhooks specification: ten attempts over three days.
RETRY_SECONDS = (5, 300, 1800, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR, 24 * HOUR)
MAX_ATTEMPTS = len(RETRY_SECONDS) + 1
LONGEST_PAUSE_SECONDS = 300
# With the longest pause between them, these take five days or more.
FAILURES_BEFORE_DISABLING = 1_500
LEASE_SECONDS = 60


def add(connection: sa.Connection, new: Sequence[dict[str, Any]]) -> None:
    """Queue messages. Those that they must follow are tried again at once."""
    if in_order := {message["claim_key"] for message in new} - {None}:
        earlier = messages.update().where(messages.c.claim_key.in_(in_order))
        connection.execute(earlier.values(due_at=0))
    connection.execute(messages.insert(), new)


def due_endpoints(connection: sa.Connection) -> Sequence[int]:
    owed = sa.exists().where(messages.c.webhook_key == webhooks.c.key, _is_due(connection))
    return connection.scalars(sa.select(webhooks.c.key).where(_is_free(connection), owed)).all()


def lease(connection: sa.Connection, webhook_key: int) -> sa.Row[Any] | None:
    """The endpoint, with its new lease, unless another sender was quicker."""
    return connection.execute(
        webhooks.update()
        .where(webhooks.c.key == webhook_key, _is_free(connection))
        .values(lease=secrets.token_hex(16), due_at=clock(connection) + LEASE_SECONDS)
        .returning(webhooks)
    ).first()


def renew(connection: sa.Connection, endpoint: sa.Row[Any]) -> bool:
    renewal = _while_leased(endpoint).values(due_at=clock(connection) + LEASE_SECONDS)
    return connection.execute(renewal).rowcount == 1


def release(connection: sa.Connection, endpoint: sa.Row[Any], pause_seconds: float = 0) -> None:
    due_at = clock(connection) + pause_seconds if pause_seconds else 0
    connection.execute(_while_leased(endpoint).values(lease=None, due_at=due_at))


def due_messages(connection: sa.Connection, webhook_key: int, limit: int) -> Sequence[sa.Row[Any]]:
    """New messages first, so that some which the endpoint refuses do not delay the rest."""
    query = messages.select().where(messages.c.webhook_key == webhook_key, _is_due(connection))
    ordered = query.order_by(messages.c.attempts, messages.c.key)
    return connection.execute(ordered.limit(limit)).all()


def record_success(connection: sa.Connection, webhook_key: int, message_keys: list[int]) -> None:
    connection.execute(
        webhooks.update()
        .where(webhooks.c.key == webhook_key)
        .values(failures_in_a_row=0, last_success_at=utc_now())
    )
    connection.execute(
        messages.delete().where(
            messages.c.webhook_key == webhook_key, messages.c.key.in_(message_keys)
        )
    )


def record_failure(connection: sa.Connection, webhook_key: int, error: str, gone: bool) -> float:
    """Return how long to leave the endpoint alone. One failure may be the message's fault."""
    endpoint = webhooks.update().where(webhooks.c.key == webhook_key)
    failures = connection.scalar(
        endpoint.values(
            failures_in_a_row=webhooks.c.failures_in_a_row + 1,
            last_error=error,
            last_error_at=utc_now(),
        ).returning(webhooks.c.failures_in_a_row)
    )
    failures = failures or 1
    if gone or failures >= FAILURES_BEFORE_DISABLING:
        connection.execute(endpoint.values(active=False))
    return min(2 ** (failures - 1) - 1, LONGEST_PAUSE_SECONDS)


def retry_later(connection: sa.Connection, message: sa.Row[Any]) -> None:
    delay = RETRY_SECONDS[min(message.attempts, len(RETRY_SECONDS) - 1)] * random.uniform(1, 1.2)
    connection.execute(
        messages.update()
        .where(messages.c.key == message.key)
        .values(attempts=message.attempts + 1, due_at=clock(connection) + delay)
    )


def start_afresh(connection: sa.Connection, webhook_key: int) -> None:
    """Turn the endpoint on, end its pause, and make all that it is owed due now."""
    endpoint = webhooks.update().where(webhooks.c.key == webhook_key)
    connection.execute(endpoint.values(active=True, failures_in_a_row=0))
    connection.execute(endpoint.where(webhooks.c.lease.is_(None)).values(due_at=0))
    connection.execute(
        messages.update()
        .where(messages.c.webhook_key == webhook_key, messages.c.attempts > 0)
        .values(attempts=0, due_at=0)
    )


def endpoints_with_counts() -> sa.Select[Any]:
    """Each endpoint, with how many messages are `waiting` and how many were `given_up`."""
    owed = sa.select(sa.func.count()).where(messages.c.webhook_key == webhooks.c.key)
    return sa.select(
        webhooks,
        owed.where(messages.c.attempts < MAX_ATTEMPTS).scalar_subquery().label("waiting"),
        owed.where(messages.c.attempts >= MAX_ATTEMPTS).scalar_subquery().label("given_up"),
    ).order_by(webhooks.c.key)


def _is_free(connection: sa.Connection) -> sa.ColumnElement[bool]:
    return sa.and_(webhooks.c.active, webhooks.c.due_at <= clock(connection))


def _is_due(connection: sa.Connection) -> sa.ColumnElement[bool]:
    # A retried publication that arrived after its withdrawal would bring the verdict back.
    earlier = messages.alias()
    is_behind_another = sa.exists().where(
        earlier.c.claim_key == messages.c.claim_key,
        earlier.c.webhook_key == messages.c.webhook_key,
        earlier.c.key < messages.c.key,
        earlier.c.attempts < MAX_ATTEMPTS,
    )
    return sa.and_(
        messages.c.attempts < MAX_ATTEMPTS,
        messages.c.due_at <= clock(connection),
        messages.c.claim_key.is_(None) | ~is_behind_another,
    )


def _while_leased(endpoint: sa.Row[Any]) -> sa.Update:
    return webhooks.update().where(
        webhooks.c.key == endpoint.key, webhooks.c.lease == endpoint.lease
    )

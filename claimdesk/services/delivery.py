"""Sending the outbox to webhook endpoints, signed as Standard Webhooks specifies."""

import logging
import threading
import time
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from standardwebhooks import Webhook

from claimdesk.domain import Unavailable
from claimdesk.intake.urls import without_password
from claimdesk.services.desk import Desk
from claimdesk.services.events import message_body, new_message_id
from claimdesk.storage import outbox
from claimdesk.storage.tables.base import utc_now
lazy from claimdesk.intake.fetch import (
    FetchError,
    GuardedSession,
    exchange,
    guarded_session,
    retry_after,
)

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 15
# Progress is committed this often. A crash sends again what was taken since then.
ROUND_SECONDS = 1
MESSAGES_PER_ROUND = 100
LONGEST_RETRY_AFTER_SECONDS = 3600


def start_webhook_senders(desk: Desk) -> list[threading.Thread]:
    """Give each endpoint that is owed messages a thread, so that none can hold up another."""
    with desk.database.read() as connection:
        due = outbox.due_endpoints(connection)
    senders = [threading.Thread(target=_sender, args=(desk, key), daemon=True) for key in due]
    for sender in senders:
        sender.start()
    return senders


def send_test(desk: Desk, endpoint: sa.Row[Any]) -> str | None:
    """Send a `webhook.test` message now. Returns the error, if there is one."""
    with guarded_session(desk.settings) as session:
        body = message_body("webhook.test", {"webhook": endpoint.id})
        error = _post(session, endpoint, new_message_id(), body)
    with desk.database.write() as connection:
        if error:
            outbox.record_failure(connection, endpoint.key, str(error), gone=False)
        else:
            outbox.record_success(connection, endpoint.key, [])
    return str(error) if error else None


def _sender(desk: Desk, webhook_key: int) -> None:
    try:
        with desk.database.write() as connection:
            endpoint = outbox.lease(connection, webhook_key)
        with guarded_session(desk.settings) as session:
            while endpoint and _send_round(desk, session, endpoint):
                pass
    except Unavailable as error:
        log.warning(str(error))


def _send_round(desk: Desk, session: GuardedSession, endpoint: sa.Row[Any]) -> bool:
    """Send some messages and commit the outcome. Returns whether to go on."""
    with desk.database.read() as connection:
        messages = outbox.due_messages(connection, endpoint.key, MESSAGES_PER_ROUND)
    taken, error = _send_until_failure(session, endpoint, messages)
    with desk.database.write() as connection:
        if not outbox.renew(connection, endpoint):
            return False
        if taken:
            outbox.record_success(connection, endpoint.key, taken)
        pause = 0.0
        if error:
            outbox.retry_later(connection, messages[len(taken)])
            pause = outbox.record_failure(connection, endpoint.key, str(error), error.status == 410)
            pause = max(pause, min(error.retry_after, LONGEST_RETRY_AFTER_SECONDS))
        if error or not messages:
            outbox.release(connection, endpoint, pause)
            return False
    return True


def _send_until_failure(
    session: GuardedSession, endpoint: sa.Row[Any], messages: Sequence[sa.Row[Any]]
) -> tuple[list[int], FetchError | None]:
    deadline = time.monotonic() + ROUND_SECONDS
    taken: list[int] = []
    for message in messages:
        if error := _post(session, endpoint, message.id, message.body):
            return taken, error
        taken.append(message.key)
        if time.monotonic() > deadline:
            break
    return taken, None


def _post(
    session: GuardedSession, endpoint: sa.Row[Any], message_id: str, body: str
) -> FetchError | None:
    now = utc_now()
    headers = {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(endpoint.secret).sign(message_id, now, body),
    }
    try:
        with exchange(
            session, "POST", endpoint.url, TIMEOUT_SECONDS, data=body.encode(), headers=headers
        ) as response:
            status, wait = response.status_code, retry_after(response)
    except FetchError as error:
        return error
    if 200 <= status < 300:
        return None
    advice = " Redirects are not followed: add the final address." if 300 <= status < 400 else ""
    shown = without_password(endpoint.url)
    return FetchError(f"{shown} answered HTTP {status}.{advice}", status, wait)

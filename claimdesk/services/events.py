"""What webhooks are told, written to the outbox in the transaction of the event itself."""

import json
import secrets
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from more_itertools import chunked

from claimdesk.domain import Event
from claimdesk.services.results import CLAIMS_PER_PAGE, results_of
from claimdesk.storage.tables.base import utc_now
from claimdesk.storage.tables.core import claims
from claimdesk.storage.tables.integrations import webhook_messages, webhooks


def announce(connection: sa.Connection, event: Event, claim_keys: Sequence[int]) -> None:
    """Queue each claim's result, as it stands now, for every endpoint that wants the event."""
    # The lock keeps an endpoint from being removed before its messages are written.
    active = sa.select(webhooks.c["key", "events"]).where(webhooks.c.active)
    endpoints = connection.execute(active.with_for_update(read=True, key_share=True))
    listeners = [endpoint.key for endpoint in endpoints if event in endpoint.events]
    if not listeners:
        return
    for keys in chunked(claim_keys, CLAIMS_PER_PAGE):
        query = claims.select().where(claims.c.key.in_(keys)).order_by(claims.c.key)
        results = results_of(connection, connection.execute(query).all())
        bodies = [message_body(event, result) for result in results]
        messages = [
            {"id": new_message_id(), "webhook_key": listener, "body": body}
            for listener in listeners
            for body in bodies
        ]
        connection.execute(webhook_messages.insert(), messages)


def message_body(event: str, data: dict[str, Any]) -> str:
    message = {"type": event, "timestamp": utc_now().isoformat(), "data": data}
    return json.dumps(message, ensure_ascii=False, separators=(",", ":"))


def new_message_id() -> str:
    return f"msg_{secrets.token_hex(16)}"

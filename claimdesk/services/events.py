"""What webhooks are told, written to the outbox in the transaction of the event itself."""

import json
import secrets
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from more_itertools import chunked

from claimdesk.domain import Event
from claimdesk.services.results import CLAIMS_PER_PAGE, Result, results_of
from claimdesk.services.review_records import without_drafts
from claimdesk.storage import outbox, reviews
from claimdesk.storage.tables.base import utc_now
from claimdesk.storage.tables.core import claims
from claimdesk.storage.tables.integrations import webhooks

CLAIM_FIELDS = ("id", "claim", "speaker", "date", "url", "metadata")
# These carry the result record, and need no order among a claim's other messages.
RUN_EVENTS = (Event.READY, Event.FAILED)


def announce(connection: sa.Connection, event: Event, claim_keys: Sequence[int]) -> None:
    """Queue news of each claim, as it stands now, for every endpoint that wants the event."""
    # The lock keeps an endpoint from being removed before its messages are written.
    active = sa.select(*webhooks.c["key", "events"]).where(webhooks.c.active)
    endpoints = connection.execute(active.with_for_update(read=True, key_share=True))
    listeners = [endpoint.key for endpoint in endpoints if event in endpoint.events]
    if not listeners:
        return
    for keys in chunked(claim_keys, CLAIMS_PER_PAGE):
        query = claims.select().where(claims.c.key.in_(keys)).order_by(claims.c.key)
        rows = connection.execute(query).all()
        bodies = [message_body(event, data) for data in _data(connection, event, rows)]
        messages = [
            {
                "id": new_message_id(),
                "webhook_key": listener,
                "body": body,
                "claim_key": None if event in RUN_EVENTS else row.key,
            }
            for listener in listeners
            for row, body in zip(rows, bodies, strict=True)
        ]
        outbox.add(connection, messages)


def _data(connection: sa.Connection, event: Event, rows: Sequence[sa.Row[Any]]) -> list[Result]:
    results = results_of(connection, rows)
    if event in RUN_EVENTS:
        return list(map(without_drafts, results))
    # The model's verdict is left out: a receiver must not take it for the published one.
    if event is Event.WITHDRAWN:
        publications = reviews.publications_of(connection, [row.key for row in rows])
        news = [{"note": publications[row.key][-1].note} for row in rows]
    else:
        news = [result["review"]["published"] for result in results]
    return [
        {name: result[name] for name in CLAIM_FIELDS} | fields
        for result, fields in zip(results, news, strict=True)
    ]


def message_body(event: str, data: dict[str, Any]) -> str:
    message = {"type": event, "timestamp": utc_now().isoformat(), "data": data}
    return json.dumps(message, ensure_ascii=False, separators=(",", ":"))


def new_message_id() -> str:
    return f"msg_{secrets.token_hex(16)}"

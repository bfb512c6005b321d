"""Adding, listing and removing webhook endpoints."""

import base64
import secrets
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa
lazy from urllib3.util import parse_url

from claimdesk.domain import Event, InputError, NotFound
from claimdesk.intake.urls import without_password
from claimdesk.services.desk import Desk
from claimdesk.services.documents import host_of
from claimdesk.storage import history, outbox
from claimdesk.storage.tables.integrations import webhooks
lazy from claimdesk.intake.limits import MAX_URL_CHARACTERS

MAX_ENDPOINTS = 50


def add(desk: Desk, url: str, events: Collection[Event], *, by: int | None = None) -> sa.Row[Any]:
    chosen = [event for event in Event if event in events]
    if not chosen:
        raise InputError("Choose at least one event.")
    endpoint = {
        "id": f"w-{secrets.token_hex(6)}",
        "url": _checked(url),
        "events": chosen,
        "secret": f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}",
    }
    with desk.database.write() as connection:
        if len(connection.scalars(sa.select(webhooks.c.key)).all()) >= MAX_ENDPOINTS:
            raise InputError(f"A desk can have {MAX_ENDPOINTS} webhooks. Remove one first.")
        connection.execute(webhooks.insert().values(endpoint))
        history.record(connection, [None], by, "added a webhook", host_of(url.strip()))
    return find(desk, str(endpoint["id"]))


def listed(desk: Desk) -> list[sa.Row[Any]]:
    with desk.database.read() as connection:
        return list(connection.execute(outbox.endpoints_with_counts()))


def find(desk: Desk, webhook_id: str) -> sa.Row[Any]:
    for endpoint in listed(desk):
        if endpoint.id == webhook_id:
            return endpoint
    raise NotFound(f"No webhook has the id {webhook_id!r}.")


def remove(desk: Desk, webhook_id: str, *, by: int | None = None) -> None:
    """Its undelivered messages go with it."""
    endpoint = find(desk, webhook_id)
    with desk.database.write() as connection:
        connection.execute(webhooks.delete().where(webhooks.c.key == endpoint.key))
        history.record(connection, [None], by, "removed a webhook", host_of(endpoint.url))


def retry(desk: Desk, webhook_id: str) -> None:
    key = find(desk, webhook_id).key
    with desk.database.write() as connection:
        outbox.start_afresh(connection, key)


def described(endpoint: sa.Row[Any]) -> dict[str, Any]:
    """An endpoint as it is shown, without its secret or its address's password."""
    fields = ("id", "events", "active", "waiting", "given_up", "failures_in_a_row", "last_error")
    times = {name: getattr(endpoint, name) for name in ("last_error_at", "last_success_at")}
    return {
        **{name: getattr(endpoint, name) for name in fields},
        **{name: time and time.isoformat(timespec="seconds") for name, time in times.items()},
        "url": without_password(endpoint.url),
    }


def _checked(url: str) -> str:
    url = url.strip()
    try:
        parts = parse_url(url)
        is_web_address = parts.scheme in ("http", "https") and parts.host and url.isprintable()
    except ValueError:
        is_web_address = False
    if not is_web_address or len(url) > MAX_URL_CHARACTERS:
        raise InputError("A webhook needs an address that starts with https:// or http://.")
    return url

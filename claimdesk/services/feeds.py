"""Subscriptions to feeds of claims and of reports."""

import hashlib
import logging
from typing import Any

import sqlalchemy as sa

from claimdesk.domain import InputError, RowError, Unavailable
from claimdesk.intake.sources import NotModified, Source, download
from claimdesk.intake.urls import clean_url, without_password
from claimdesk.intake.values import printable
from claimdesk.services import imports
from claimdesk.services.desk import Desk
from claimdesk.services.heartbeat import heartbeat
from claimdesk.services.reports import add_reports, reports_in
from claimdesk.services.surveys import survey
from claimdesk.storage import batches, feeds
from claimdesk.storage.batches import Kind, State
from claimdesk.storage.tables.base import utc_now
lazy from claimdesk.intake.fetch import guarded_session

log = logging.getLogger(__name__)

DEFAULT_MINUTES = 30
MAX_MINUTES = 7 * 24 * 60
MAX_BACK_OFF_SECONDS = 24 * 60 * 60


def subscribe(
    desk: Desk,
    kind: Kind,
    url: str,
    every_minutes: int = DEFAULT_MINUTES,
    column: str | None = None,
    date_order: str | None = None,
) -> str:
    """Follow a feed, or change how it is followed, and return its id. It is due at once."""
    url = clean_url(url)
    if not 1 <= every_minutes <= MAX_MINUTES:
        raise InputError(f"A feed can be polled every 1 to {MAX_MINUTES:,} minutes.")
    feed_id = "f-" + hashlib.sha256(f"{kind} {without_password(url)}".encode()).hexdigest()[:10]
    choices = imports.choices(column, date_order)
    with desk.database.write() as connection:
        feeds.store(
            connection, id=feed_id, kind=kind, url=url, every_minutes=every_minutes, **choices
        )
    return feed_id


def unsubscribe(desk: Desk, feed_id: str) -> None:
    """What the feed has brought stays."""
    with desk.database.write() as connection:
        feeds.delete(connection, feeds.find(connection, feed_id).key)


def list_feeds(desk: Desk) -> list[dict[str, Any]]:
    with desk.database.read() as connection:
        return [_record(feed) for feed in feeds.every(connection)]


def feed_of(desk: Desk, feed_id: str) -> dict[str, Any]:
    with desk.database.read() as connection:
        return _record(feeds.find(connection, feed_id))


def make_due(desk: Desk, feed_id: str) -> None:
    with desk.database.write() as connection:
        feeds.schedule(connection, feeds.find(connection, feed_id).key, -1)


def poll_due_feeds(desk: Desk) -> None:
    with desk.database.read() as connection:
        due = feeds.due(connection)
    for feed in due:
        with desk.database.write() as connection:
            taken = feeds.take(connection, feed.key, feed.every_minutes * 60)
        if taken:
            poll(desk, feed.id)


def poll(desk: Desk, feed_id: str) -> None:
    """Read a feed now. A failure is recorded with it, and puts its next turn further off."""
    with desk.database.read() as connection:
        feed = feeds.find(connection, feed_id)
    pause = feed.every_minutes * 60
    try:
        with heartbeat(desk, lambda connection: feeds.schedule(connection, feed.key, pause)):
            outcome = _fetch(desk, feed) | {"failures": 0}
    except Unavailable:
        raise
    except Exception as error:
        message = str(error)
        if not isinstance(error, InputError):
            log.exception("The feed %s could not be read", feed.id)
            message = f"The feed could not be read ({type(error).__name__})."
        outcome = {"error": printable(message), "failures": feed.failures + 1}
        back_off = max(pause * 2 ** min(feed.failures + 1, 12), getattr(error, "retry_after", 0))
        pause = max(pause, min(back_off, MAX_BACK_OFF_SECONDS))
    with desk.database.write() as connection:
        feeds.schedule(connection, feed.key, pause, polled_at=utc_now(), **outcome)


def _fetch(desk: Desk, feed: sa.Row[Any]) -> dict[str, Any]:
    seen = set(feed.seen or ())
    errors: list[RowError] = []
    try:
        with (
            guarded_session(desk.settings) as session,
            download(session, feed.url, feed.conditions) as source,
        ):
            if feed.kind == Kind.CLAIMS:
                added, errors = _import_claims(desk, feed, source)
            else:
                options = source.options(feed.text_column, feed.date_order)
                added = add_reports(
                    desk, reports_in(desk, source, options, seen), errors.append
                ).added
    except NotModified:
        return {"error": None} if feed.failures else {}
    return {
        "added": feed.added + added,
        "conditions": dict(source.conditions),
        "seen": sorted(seen),
        "error": printable(f"Row {errors[0].row}: {errors[0].message}") if errors else None,
    }


def _import_claims(desk: Desk, feed: sa.Row[Any], source: Source) -> tuple[int, list[RowError]]:
    options = source.options(feed.text_column, feed.date_order)
    found = survey(source.path, options)
    before = imports.open_batch(desk, source.path, options, found.rows)
    if before.state == State.READING:
        with imports.holding(desk, before.key):
            imports.read_into(desk, before, source.path, options, only_new=True)
    with desk.database.write() as connection:
        after = batches.find(connection, before.id, lock=True)
        errors = batches.errors(connection, after.key, 1)
        if not after.added and before.state == State.READING:
            batches.delete(connection, after.key)
    return after.added - before.added, errors


def _record(feed: sa.Row[Any]) -> dict[str, Any]:
    return {
        "id": feed.id,
        "kind": feed.kind,
        "url": without_password(feed.url),
        "every_minutes": feed.every_minutes,
        "added": feed.added,
        "polled_at": feed.polled_at and feed.polled_at.isoformat(timespec="seconds"),
        "seconds_to_next_poll": max(0, round(feed.due_at - utc_now().timestamp())),
        "failures": feed.failures,
        "error": feed.error,
    }

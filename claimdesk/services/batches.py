"""Following, cancelling and retrying imports."""

import datetime as dt
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from more_itertools import chunked

from claimdesk.domain import InputError, Status, Verdict
from claimdesk.intake.urls import without_password
from claimdesk.services.desk import Desk
from claimdesk.services.imports import CANCELLED
from claimdesk.services.submission import CLAIMS_PER_TRANSACTION, run_again
from claimdesk.storage import batches, jobs
from claimdesk.storage.batches import State
from claimdesk.storage.tables.base import utc_now
from claimdesk.storage.tables.core import claims

PACE_WINDOW = dt.timedelta(minutes=5)
UNFINISHED = (Status.QUEUED, Status.RETRIEVING, Status.VERIFYING)


def batch_of(desk: Desk, batch_id: str, errors: int = 100) -> dict[str, Any]:
    """A batch with its counts by verdict, its time left and its first refused rows."""
    with desk.database.read() as connection:
        batch = batches.find(connection, batch_id)
        verdicts = dict.fromkeys(Verdict, 0)
        failed = unfinished = 0
        for status, verdict, count in batches.outcomes(connection, batch):
            if status == Status.DONE:
                verdicts[verdict] += count
            elif status == Status.FAILED:
                failed += count
            else:
                unfinished += count
        record = _record(batch, unfinished)
        unread = (
            batch.total - batch.position if batch.total and record["status"] == "reading" else 0
        )
        return record | {
            "done": sum(verdicts.values()),
            "failed": failed,
            "verdicts": verdicts,
            "seconds_left": _seconds_left(connection, batch.key, unfinished + unread),
            "preview": batch.preview if batch.state == State.WAITING else None,
            "errors": [
                {"row": error.row, "message": error.message}
                for error in batches.errors(connection, batch.key, errors)
            ],
        }


def list_batches(
    desk: Desk, *conditions: sa.ColumnElement[bool], after: str | None = None, limit: int = 50
) -> list[dict[str, Any]]:
    """Batches, newest first, that are older than the one whose id is `after`."""
    with desk.database.read() as connection:
        after_key = batches.find(connection, after).key if after else None
        rows = batches.page(connection, *conditions, after=after_key, limit=limit)
        unfinished = batches.unfinished(connection, [row.key for row in rows])
    return [_record(row, unfinished[row.key]) for row in rows]


def cancel(desk: Desk, batch_id: str) -> None:
    """Stop reading, and fail the claims that still wait. Verdicts already reached stay."""
    with desk.database.write() as connection:
        batch = batches.find(connection, batch_id, lock=True)
        if batch.state == State.READ and not batches.unfinished(connection, [batch.key]):
            return
        batches.change(connection, batch.key, state=State.CANCELLED)
    # A claim that was stored before this batch is still wanted by whoever sent it.
    added = claims.c.batch_key == batch.key
    for keys in chunked(_claim_keys(desk, added, *UNFINISHED), CLAIMS_PER_TRANSACTION):
        with desk.database.write() as connection:
            jobs.fail(connection, keys, CANCELLED)


def retry(desk: Desk, batch_id: str) -> None:
    """Queue the failed and cancelled claims again, and read what is left of the file."""
    with desk.database.write() as connection:
        batch = batches.find(connection, batch_id, lock=True)
        if batch.state in (State.FAILED, State.CANCELLED):
            state = _state_after_retry(batch)
            batches.change(connection, batch.key, state=state, error=None, attempts=0)
    run_again(desk, list(_claim_keys(desk, batches.holds(batch), Status.FAILED)))


def _state_after_retry(batch: sa.Row[Any]) -> State:
    if batch.position == batch.total:
        return State.READ
    if not (batch.in_background or batch.position):
        raise InputError("The file is no longer here. Import it again.")
    # A file that nobody has agreed to yet is shown first.
    return State.PREVIEWING if batch.preview is not None else State.READING


def _claim_keys(desk: Desk, which: sa.ColumnElement[bool], *statuses: Status) -> Iterator[int]:
    query = sa.select(claims.c.key).where(which, claims.c.status.in_(statuses))
    return (row.key for row in desk.database.scan(query, CLAIMS_PER_TRANSACTION))


def _record(batch: sa.Row[Any], unfinished: int) -> dict[str, Any]:
    status = batch.state
    if batch.state == State.READ:
        status = "checking" if unfinished else "done"
    elif batch.state == State.READING and not (batch.in_background or batch.is_held):
        status = "interrupted"
    return {
        "id": batch.id,
        "kind": batch.kind,
        "name": batch.name,
        "url": batch.url and without_password(batch.url),
        "status": status,
        "error": batch.error,
        "column": batch.text_column,
        "date_order": batch.date_order,
        "rows": batch.total,
        "rows_read": batch.position,
        "added": batch.added,
        "known": batch.known,
        "replaced": batch.replaced,
        "refused": batch.refused,
        "unfinished": unfinished,
        "created_at": batch.created_at.isoformat(timespec="seconds"),
    }


def _seconds_left(connection: sa.Connection, batch_key: int, remaining: int) -> int | None:
    if not remaining:
        return None
    now = utc_now()
    count, first = batches.recent_runs(connection, batch_key, now - PACE_WINDOW)
    return max(1, round(remaining * (now - first).total_seconds() / count)) if count else None

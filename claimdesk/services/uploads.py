"""Files and addresses given to the site. A worker reads them, so the site never waits on one."""

import datetime as dt
import itertools
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import IO, Any

import sqlalchemy as sa

from claimdesk.domain import InputError, RowError, Unavailable
from claimdesk.intake.files import too_large
from claimdesk.intake.limits import MAX_FILE_BYTES
from claimdesk.intake.records import ColumnNeeded, DateOrderNeeded
from claimdesk.intake.sources import Source, blocks, open_source, spool
from claimdesk.intake.urls import clean_url, without_password
from claimdesk.intake.values import printable
from claimdesk.services import imports
from claimdesk.services.desk import Desk
from claimdesk.services.reports import Tally, add_reports, no_reports, reports_in
from claimdesk.services.surveys import survey_for_import
from claimdesk.storage import batches
from claimdesk.storage.batches import Kind, State
from claimdesk.storage.tables.base import utc_now

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
KEPT_FOR = dt.timedelta(days=7)
ACTIVE = (State.PREVIEWING, State.READING)


class _Stopped(Exception):
    """The batch was cancelled while its file was being read."""


def upload(
    desk: Desk,
    kind: Kind,
    source: IO[bytes] | str,
    *,
    name: str = "",
    preview: bool = False,
    column: str | None = None,
    date_order: str | None = None,
    submitter_key: int | None = None,
) -> str:
    """Queue an open file or an address, and return the batch's id.

    With `preview`, a file of claims waits for `choose` before any of it is imported.
    """
    url = clean_url(source) if isinstance(source, str) else None
    with desk.database.write() as connection:
        batch = batches.create(
            connection,
            kind=kind,
            name=printable(without_password(url) if url else name)[-255:] or "upload",
            url=url,
            state=State.UPLOADING,
            preview={} if preview else None,
            submitter_key=submitter_key,
            **imports.choices(column, date_order),
        )
    try:
        if not isinstance(source, str):
            _keep(desk, batch, blocks(source))
    except InputError:
        with desk.database.write() as connection:
            batches.delete(connection, batch.key)
        raise
    with desk.database.write() as connection:
        # Only now may a worker read it: part of a file could pass for all of it.
        batches.change(connection, batch.key, in_background=True)
        state = State.PREVIEWING if preview else State.READING
        batches.change(connection, batch.key, State.UPLOADING, state=state)
    return batch.id


def choose(
    desk: Desk,
    batch_id: str,
    column: str | None = None,
    date_order: str | None = None,
    *,
    preview: bool = False,
) -> None:
    """Answer a waiting batch. It is previewed again with these choices, or imported."""
    with desk.database.write() as connection:
        batch = batches.find(connection, batch_id)
        choices = imports.choices(column or batch.text_column, date_order or batch.date_order)
        preview = preview and batch.kind == Kind.CLAIMS
        if not batches.change(
            connection,
            batch.key,
            State.WAITING,
            state=State.PREVIEWING if preview else State.READING,
            preview={} if preview else None,
            error=None,
            attempts=0,
            **choices,
        ):
            raise InputError("This batch is not waiting for an answer.")


def read_uploads(desk: Desk) -> None:
    """Read each batch that is due, also one whose worker died."""
    while batch := _take(desk):
        with imports.holding(desk, batch.key):
            try:
                _read(desk, batch)
            except _Stopped:
                pass
            except Unavailable:
                _update(desk, batch, attempts=batch.attempts)
                raise
            except (ColumnNeeded, DateOrderNeeded) as error:
                question = {
                    "question": "column" if isinstance(error, ColumnNeeded) else "date_order",
                    "columns": [printable(name) for name in getattr(error, "columns", [])],
                }
                message = printable(str(error))
                _update(desk, batch, state=State.WAITING, error=message, preview=question)
            except InputError as error:
                _update(desk, batch, state=State.FAILED, error=printable(str(error)))
            except Exception as error:
                log.exception("The batch %s could not be read", batch.id)
                message = f"The file could not be read ({type(error).__name__})."
                _update(desk, batch, state=State.FAILED, error=message)


def discard_old_uploads(desk: Desk) -> None:
    with desk.database.read() as connection:
        left = batches.left_before(connection, utc_now() - KEPT_FOR)
    for batch in left:
        with desk.database.write() as connection:
            batches.delete_parts(connection, batch.key)
            batches.change(connection, batch.key, in_background=False)
            batches.change(
                connection, batch.key, State.UPLOADING, State.WAITING, state=State.CANCELLED
            )


def _take(desk: Desk) -> sa.Row[Any] | None:
    with desk.database.read() as connection:
        if not batches.next_due(connection):
            return None
    with desk.database.write() as connection:
        if batch := batches.next_due(connection, lock=True):
            batches.change(connection, batch.key, attempts=batch.attempts + 1)
            batches.hold(connection, batch.key, desk.settings.lease_seconds)
    return batch


def _update(desk: Desk, batch: sa.Row[Any], **values: Any) -> bool:
    with desk.database.write() as connection:
        return batches.change(connection, batch.key, *ACTIVE, **values)


def _read(desk: Desk, batch: sa.Row[Any]) -> None:
    if batch.attempts >= MAX_ATTEMPTS:
        raise InputError("The worker stopped each time that it read this file.")
    with _file_of(desk, batch) as source:
        if batch.kind == Kind.REPORTS:
            return _read_reports(desk, batch, source)
        options = source.options(batch.text_column, batch.date_order)
        found = survey_for_import(source.path, options)
        if batch.state == State.PREVIEWING:
            _update(desk, batch, state=State.WAITING, preview=asdict(found), attempts=0)
        else:
            _update(desk, batch, total=found.rows)
            imports.read_into(desk, batch, source.path, options)
    return None


def _read_reports(desk: Desk, batch: sa.Row[Any], source: Source) -> None:
    errors: list[RowError] = []

    def note(error: RowError) -> None:
        if len(errors) < batches.MAX_ERRORS_KEPT:
            errors.append(error)

    def show(tally: Tally) -> None:
        if not _update(desk, batch, **asdict(tally)):
            raise _Stopped

    options = source.options(batch.text_column, batch.date_order)
    tally = add_reports(desk, reports_in(desk, source, options), note, show)
    if tally == Tally():
        raise no_reports(batch.name)
    with desk.database.write() as connection:
        batches.add_errors(connection, batch.key, errors, 0)
        if batches.change(connection, batch.key, *ACTIVE, state=State.READ, **asdict(tally)):
            batches.delete_parts(connection, batch.key)


@contextmanager
def _file_of(desk: Desk, batch: sa.Row[Any]) -> Iterator[Source]:
    if batch.url and not batch.digest:
        with open_source(batch.url, desk.settings) as source:
            # What is imported, or resumed, must be the file that was previewed.
            if batch.kind == Kind.CLAIMS:
                with source.path.open("rb") as file:
                    _keep(desk, batch, blocks(file))
                    _update(desk, batch, name=source.name, digest=imports.digest_of(source.path))
            yield source
    else:
        with spool(_parts(desk, batch.key), batch.name) as path:
            yield Source(path, batch.name, batch.url and without_password(batch.url))


def _keep(desk: Desk, batch: sa.Row[Any], content: Iterable[bytes]) -> None:
    with desk.database.write() as connection:
        batches.delete_parts(connection, batch.key)
    size = 0
    for number, part in enumerate(content):
        if (size := size + len(part)) > MAX_FILE_BYTES:
            raise too_large(batch.name, MAX_FILE_BYTES)
        with desk.database.write() as connection:
            batches.add_part(connection, batch.key, number, part)


def _parts(desk: Desk, batch_key: int) -> Iterator[bytes]:
    for number in itertools.count():
        with desk.database.read() as connection:
            part = batches.part(connection, batch_key, number)
        if part is None:
            return
        yield part

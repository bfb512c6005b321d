"""Reading a file of claims into a batch."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from more_itertools import constrained_batches

from claimdesk.domain import Claim, InputError, RowError, Status
from claimdesk.intake.claims import numbered_claims
from claimdesk.intake.limits import MAX_LABEL_CHARACTERS
from claimdesk.intake.records import DateOrder, ReadOptions
from claimdesk.intake.values import short_text
from claimdesk.services.desk import Desk
from claimdesk.services.heartbeat import heartbeat
from claimdesk.services.submission import CLAIMS_PER_TRANSACTION, accept
from claimdesk.services.surveys import claim_record
from claimdesk.storage import batches, claims, jobs
from claimdesk.storage.batches import Kind, State
from claimdesk.storage.options import stored_secret

CANCELLED = "The import was cancelled."
CHARACTERS_PER_TRANSACTION = 8_000_000

Numbered = tuple[int, Claim | RowError]


def choices(column: str | None, date_order: str | None) -> dict[str, str | None]:
    """Check how the user wants a file read, and return it as a batch or a feed stores it."""
    if date_order and date_order not in list(DateOrder):
        raise InputError("The date order must be day-first or month-first.")
    column = short_text(column, "column's name", MAX_LABEL_CHARACTERS)
    return {"text_column": column, "date_order": date_order or None}


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def open_batch(desk: Desk, path: Path, options: ReadOptions, total: int) -> sa.Row[Any]:
    """Start a batch that the caller reads, or return the one that this file already has."""
    digest = f"{digest_of(path)} {total} {options.date_order} {options.column!r:.300}"
    with desk.database.write() as connection:
        return batches.with_digest(connection, digest) or batches.create(
            connection,
            kind=Kind.CLAIMS,
            name=options.name,
            url=options.url,
            digest=digest,
            state=State.READING,
            total=total,
        )


def read_into(
    desk: Desk,
    batch: sa.Row[Any],
    path: Path,
    options: ReadOptions,
    *,
    only_new: bool = False,
    on_position: Callable[[int], object] = id,
) -> None:
    """Store and queue the file's claims, from where the batch stopped.

    With `only_new`, as for a feed, claims that were stored already stay out of the batch.
    """
    with desk.database.read() as connection:
        turn = jobs.current_turn(connection)
    position = 0
    rows = _with_ids(desk, path, options)
    for some in constrained_batches(
        rows, CHARACTERS_PER_TRANSACTION, CLAIMS_PER_TRANSACTION, _size, strict=False
    ):
        with desk.database.write() as connection:
            batch = batches.find(connection, batch.id, lock=True)
            if batch.state != State.READING:
                return
            # Rows before the batch's position were stored by an earlier or a faster reader.
            if unread := some[batch.position - position :]:
                _store(connection, batch, unread, turn, only_new)
                turn += len(unread)
        position += len(some)
        desk.wake()
        on_position(position)
    with desk.database.write() as connection:
        if batches.change(connection, batch.key, State.READING, state=State.READ):
            batches.delete_parts(connection, batch.key)


@contextmanager
def holding(desk: Desk, batch_key: int) -> Iterator[None]:
    """Show that this process is reading the batch, for as long as it lives."""

    def hold(connection: sa.Connection) -> None:
        batches.hold(connection, batch_key, desk.settings.lease_seconds)

    with desk.database.write() as connection:
        hold(connection)
    try:
        with heartbeat(desk, hold):
            yield
    finally:
        with desk.database.write() as connection:
            batches.hold(connection, batch_key, -1)


def _store(
    connection: sa.Connection,
    batch: sa.Row[Any],
    rows: Sequence[Numbered],
    turn: int,
    only_new: bool,
) -> None:
    good = [(number, row) for number, row in rows if isinstance(row, Claim)]
    new = [claim for _, claim in good]
    accepted = accept(
        connection,
        new,
        urgent=False,
        turn=turn,
        batch_key=batch.key,
        submitter_key=batch.submitter_key,
    )
    added = len(accepted.added_keys)
    if added < len(new) and not only_new:
        same = [str(claim.id) for n, claim in enumerate(new) if n not in accepted.refusals]
        added += _adopt(connection, batch.key, same)
    errors = [row for _, row in rows if isinstance(row, RowError)]
    errors += [RowError(good[n][0], message) for n, message in accepted.refusals.items()]
    errors.sort(key=lambda error: error.row)
    batches.add_errors(connection, batch.key, errors, batch.refused)
    batches.change(
        connection,
        batch.key,
        position=batch.position + len(rows),
        added=batch.added + added,
        known=batch.known + len(rows) - added - len(errors),
        refused=batch.refused + len(errors),
    )


def _adopt(connection: sa.Connection, batch_key: int, ids: Sequence[str]) -> int:
    """Take in claims that were stored already. Returns how many cancelled ones it revives."""
    stored = claims.by_id(connection, ids).values()
    revived = {row.key for row in stored if (row.status, row.error) == (Status.FAILED, CANCELLED)}
    if revived:
        batches.move_claims(connection, batch_key, revived)
        jobs.requeue(connection, sorted(revived), urgent=False)
    others = {row.key for row in stored if row.batch_key != batch_key}
    batches.add_repeats(connection, batch_key, others - revived)
    return len(revived)


def _size(row: Numbered) -> int:
    return len(repr(row[1].metadata)) if isinstance(row[1], Claim) else 0


class ContentIds:
    """Gives a claim without an id one made from its content, so a second import adds nothing."""

    def __init__(self, desk: Desk) -> None:
        # An id is also a link, so it must not be guessable from the claim.
        with desk.database.write() as connection:
            self.secret = stored_secret(connection, "import_key").encode()
        self.repeats: Counter[bytes] = Counter()

    def identify(self, claim: Claim) -> Claim:
        if claim.id is not None:
            return claim
        content = json.dumps(claim_record(claim), sort_keys=True).encode()
        digest = hashlib.blake2b(content, key=self.secret, digest_size=12).digest()
        self.repeats[digest] += 1
        suffix = f"-{self.repeats[digest]}" if self.repeats[digest] > 1 else ""
        return replace(claim, id=f"c-{digest.hex()}{suffix}")


def _with_ids(desk: Desk, path: Path, options: ReadOptions) -> Iterator[Numbered]:
    ids = ContentIds(desk)
    for number, row in numbered_claims(path, options):
        yield number, ids.identify(row) if isinstance(row, Claim) else row

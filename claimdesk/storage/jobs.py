"""Every change of job state. A worker may change only the rows whose lease it still holds."""

import itertools
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from claimdesk.domain import Status
from claimdesk.storage.database import clock, upsert
from claimdesk.storage.tables.core import claims, jobs, runs

MAX_ATTEMPTS = 4
WORKER_DIED = "The worker stopped each time that it worked on this claim."

_FRESH = jobs.c.attempts == 0
# The order of the queue's index. Asking for it keeps Postgres on that index even when its
# statistics are stale, as they always are for a table that fills and drains.
_IN_LINE = (jobs.c.attempts, jobs.c.urgent, jobs.c.turn)


class Stage(StrEnum):
    RETRIEVAL = "retrieval"
    MODELS = "models"


@dataclass(frozen=True, slots=True)
class Lease:
    token: str
    # Each row has the claim's own columns, and what retrieval found.
    rows: Sequence[sa.Row[Any]]

    @property
    def urgent(self) -> bool:
        return bool(self.rows[0].urgent)


@dataclass(frozen=True, slots=True)
class Candidates:
    report_ids: Sequence[str]
    notice: str | None = None


def current_turn(connection: sa.Connection) -> int:
    """The turn of the bulk job that is next in line."""
    waiting = sa.select(sa.func.min(jobs.c.turn)).where(_FRESH, jobs.c.urgent == sa.false())
    heads = (connection.scalar(waiting.where(jobs.c.stage == stage)) for stage in Stage)
    return min((turn for turn in heads if turn is not None), default=0)


def enqueue(
    connection: sa.Connection, claim_keys: Sequence[int], *, urgent: bool, turn: int | None = None
) -> None:
    """Queue claims in order, bulk ones from `turn` on. A claim that has a job keeps it."""
    if not claim_keys:
        return
    turns: Iterable[int] = claim_keys  # urgent claims go oldest first
    if not urgent:
        turns = itertools.count(current_turn(connection) if turn is None else turn)
    connection.execute(
        upsert(connection, jobs).on_conflict_do_nothing(),
        [
            {"claim_key": key, "stage": Stage.RETRIEVAL, "urgent": urgent, "turn": its_turn}
            for key, its_turn in zip(claim_keys, turns, strict=False)
        ],
    )


def requeue(connection: sa.Connection, claim_keys: Sequence[int], *, urgent: bool) -> None:
    """Start claims again from retrieval. A worker that holds one of them loses it."""
    _drop(connection, claim_keys)
    enqueue(connection, claim_keys, urgent=urgent)
    _set_status(connection, claim_keys, Status.QUEUED)


def fail(connection: sa.Connection, claim_keys: Sequence[int], reason: str) -> None:
    """End those of these claims that still have a job, whoever holds it."""
    _set_status(connection, _drop(connection, claim_keys), Status.FAILED, reason)


def fail_exhausted(connection: sa.Connection, stage: Stage) -> list[int]:
    """End the claims that have used up their attempts, and return their keys."""
    exhausted = sa.select(jobs.c.claim_key, jobs.c.error).where(
        _due(connection, stage), jobs.c.attempts >= MAX_ATTEMPTS
    )
    rows = connection.execute(exhausted.with_for_update(skip_locked=True)).all()
    for key, error in rows:
        fail(connection, [key], error or WORKER_DIED)
    return [row.claim_key for row in rows]


def lease(
    connection: sa.Connection, stage: Stage, limit: int, seconds: float, *, urgent_only: bool
) -> Lease | None:
    """Take due jobs: urgent ones, else one whose last attempt went wrong, else bulk ones."""
    token = secrets.token_hex(16)
    choices: list[tuple[sa.ColumnElement[bool], int]] = [
        (_FRESH & (jobs.c.urgent == sa.true()), limit)
    ]
    if not urgent_only:
        # A suspect goes alone, so that a claim that kills workers takes no others with it.
        suspect = jobs.c.attempts.between(1, MAX_ATTEMPTS - 1)
        choices += [(suspect, 1), (_FRESH & (jobs.c.urgent == sa.false()), limit)]
    for condition, count in choices:
        if keys := _take(connection, _due(connection, stage) & condition, count, token, seconds):
            if stage is Stage.RETRIEVAL:
                _set_status(connection, keys, Status.RETRIEVING)
            return Lease(token, _leased_rows(connection, keys))
    return None


def has_due(connection: sa.Connection, stage: Stage) -> bool:
    first = sa.select(jobs.c.claim_key).where(_due(connection, stage)).order_by(*_IN_LINE).limit(1)
    return connection.scalar(first) is not None


def renew(connection: sa.Connection, lease: Lease, seconds: float) -> None:
    connection.execute(jobs.update().where(_held(lease)).values(due_at=clock(connection) + seconds))


def lock_held(connection: sa.Connection, lease: Lease) -> set[int]:
    """The claims that this lease still holds, locked until the transaction ends."""
    query = sa.select(jobs.c.claim_key).where(_held(lease)).order_by(jobs.c.claim_key)
    return set(connection.scalars(query.with_for_update()))


def hand_to_models(
    connection: sa.Connection, lease: Lease, found: Sequence[Candidates], seconds: float
) -> None:
    held = lock_held(connection, lease)
    if not held:
        return
    connection.execute(
        jobs.update()
        .where(jobs.c.claim_key == sa.bindparam("held_key"))
        .values(stage=Stage.MODELS, attempts=0, lease=None, due_at=0, error=None),
        [
            {
                "held_key": row.key,
                "candidates": list(candidates.report_ids),
                "notice": candidates.notice,
                "retrieval_seconds": seconds / len(found),
            }
            for row, candidates in zip(lease.rows, found, strict=True)
            if row.key in held
        ],
    )
    _set_status(connection, list(held), Status.VERIFYING)


def complete(connection: sa.Connection, claim_keys: Sequence[int]) -> None:
    """Remove jobs that lock_held returned in this transaction."""
    connection.execute(jobs.delete().where(jobs.c.claim_key.in_(claim_keys)))


def postpone(connection: sa.Connection, lease: Lease) -> None:
    """Give the jobs back at no cost in attempts, because nothing was wrong with them."""
    connection.execute(
        jobs.update().where(_held(lease)).values(lease=None, attempts=jobs.c.attempts - 1, due_at=0)
    )


def refund_lost(connection: sa.Connection, lease: Lease, stage: Stage) -> None:
    """Take back the attempt of jobs that went to another worker while the database was away."""
    connection.execute(
        jobs.update()
        .where(jobs.c.claim_key.in_([row.key for row in lease.rows]), jobs.c.stage == stage)
        .where(jobs.c.attempts > 1, jobs.c.lease != lease.token)
        .values(attempts=jobs.c.attempts - 1)
    )


def release_after_error(connection: sa.Connection, lease: Lease, error: str) -> None:
    connection.execute(jobs.update().where(_held(lease)).values(lease=None, due_at=0, error=error))


def expire_leases(connection: sa.Connection) -> None:
    """Free every job at once. Only for a caller that knows no other worker runs."""
    connection.execute(jobs.update().where(jobs.c.lease.is_not(None)).values(lease=None, due_at=0))


def discard_drafts(connection: sa.Connection, claim_keys: Sequence[int]) -> None:
    connection.execute(
        runs.delete().where(runs.c.claim_key.in_(claim_keys), runs.c.rationale.is_(None))
    )


def _held(lease: Lease) -> sa.ColumnElement[bool]:
    return jobs.c.lease == lease.token


def _due(connection: sa.Connection, stage: Stage) -> sa.ColumnElement[bool]:
    return (jobs.c.stage == stage) & (jobs.c.due_at <= clock(connection))


def _take(
    connection: sa.Connection,
    condition: sa.ColumnElement[bool],
    limit: int,
    token: str,
    seconds: float,
) -> Sequence[int]:
    # Two statements, because Postgres may run a SKIP LOCKED subquery past its LIMIT.
    due = sa.select(jobs.c.claim_key).where(condition).order_by(*_IN_LINE).limit(limit)
    keys = connection.scalars(due.with_for_update(skip_locked=True)).all()
    if keys:
        connection.execute(
            jobs.update()
            .where(jobs.c.claim_key.in_(keys))
            .values(lease=token, attempts=jobs.c.attempts + 1, due_at=clock(connection) + seconds)
        )
    return keys


def _leased_rows(connection: sa.Connection, claim_keys: Sequence[int]) -> Sequence[sa.Row[Any]]:
    claim = claims.c["key", "id", "text", "date", "report_ids", "attached_ids"]
    job = jobs.c["urgent", "candidates", "notice", "retrieval_seconds"]
    query = sa.select(*claim, *job).join_from(jobs, claims).where(jobs.c.claim_key.in_(claim_keys))
    # Said of both tables, or stale statistics can make Postgres merge through every claim.
    query = query.where(claims.c.key.in_(claim_keys))
    return connection.execute(query.order_by(jobs.c.turn)).all()


def _drop(connection: sa.Connection, claim_keys: Sequence[int]) -> Sequence[int]:
    dropped = connection.scalars(
        jobs.delete().where(jobs.c.claim_key.in_(claim_keys)).returning(jobs.c.claim_key)
    ).all()
    discard_drafts(connection, dropped)
    return dropped


def _set_status(
    connection: sa.Connection, claim_keys: Sequence[int], status: Status, error: str | None = None
) -> None:
    connection.execute(
        claims.update().where(claims.c.key.in_(claim_keys)).values(status=status, error=error)
    )

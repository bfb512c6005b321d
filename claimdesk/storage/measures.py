"""Figures about the queue. They come from the database, so every web process gives the same."""

import statistics
from dataclasses import dataclass

import sqlalchemy as sa

from claimdesk.domain import Status
from claimdesk.storage.jobs import Stage
from claimdesk.storage.tables.base import utc_now
from claimdesk.storage.tables.core import claims, jobs, runs

RECENT_RUNS = 1_000


@dataclass(frozen=True, slots=True)
class StageMeasures:
    claims: int
    urgent: int
    retrying: int
    oldest_seconds: float
    # Seconds a claim over the recent runs: each batch's time divided by its size.
    median_seconds: float | None
    slow_seconds: float | None


def of_stage(connection: sa.Connection, stage: Stage) -> StageMeasures:
    count = sa.func.count()
    queued, urgent, retrying, oldest = connection.execute(
        sa.select(
            count,
            count.filter(jobs.c.urgent),
            count.filter(jobs.c.attempts > 1),
            sa.func.min(jobs.c.created_at),
        ).where(jobs.c.stage == stage)
    ).one()
    age = max(0.0, (utc_now() - oldest).total_seconds()) if oldest else 0.0

    column = runs.c.model_seconds if stage is Stage.MODELS else runs.c.retrieval_seconds
    recent = sa.select(column).order_by(runs.c.key.desc()).limit(RECENT_RUNS)
    times = sorted(seconds for seconds in connection.scalars(recent) if seconds is not None)
    if not times:
        return StageMeasures(queued, urgent, retrying, age, None, None)
    slow = times[int(0.95 * len(times))]
    return StageMeasures(queued, urgent, retrying, age, statistics.median(times), slow)


def failed_claims(connection: sa.Connection) -> int:
    failed = sa.select(sa.func.count()).where(claims.c.status == Status.FAILED)
    return connection.execute(failed).scalar_one()


def runs_so_far(connection: sa.Connection) -> int:
    """The last run's number, since counting a large table is slow."""
    return connection.scalar(sa.select(sa.func.max(runs.c.key))) or 0

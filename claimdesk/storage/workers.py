"""Which workers are alive, and what keeps them from working."""

import datetime as dt
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from claimdesk.storage.database import upsert
from claimdesk.storage.jobs import Stage
from claimdesk.storage.tables.base import utc_now
from claimdesk.storage.tables.core import workers

ALIVE_FOR = dt.timedelta(seconds=45)
# The kind of worker that is not a stage.
SCHEDULER = "scheduler"
KINDS = (*Stage, SCHEDULER)


def check_in(connection: sa.Connection, name: str, stage: str, problem: str | None) -> None:
    state = {"seen_at": utc_now(), "problem": problem}
    gone = sa.select(workers.c.name).where(workers.c.seen_at < utc_now() - ALIVE_FOR)
    connection.execute(
        workers.delete().where(workers.c.name.in_(gone.with_for_update(skip_locked=True)))
    )
    connection.execute(
        upsert(connection, workers)
        .values(name=name, stage=stage, **state)
        .on_conflict_do_update(index_elements=["name", "stage"], set_=state)
    )


def forget(connection: sa.Connection, name: str) -> None:
    connection.execute(workers.delete().where(workers.c.name == name))


def forget_all(connection: sa.Connection) -> None:
    connection.execute(workers.delete())


def alive(connection: sa.Connection) -> Sequence[sa.Row[Any]]:
    query = workers.select().where(workers.c.seen_at >= utc_now() - ALIVE_FOR)
    return connection.execute(query.order_by(workers.c.stage, workers.c.name)).all()


def problems(connection: sa.Connection) -> list[str]:
    return sorted({worker.problem for worker in alive(connection) if worker.problem})


def absences(connection: sa.Connection) -> list[str]:
    """A sentence for each kind of worker that a distributed installation lacks."""
    present = {worker.stage for worker in alive(connection)}
    return [
        f"No {kind} worker is running. Start `claimdesk worker {kind}`."
        for kind in KINDS
        if kind not in present
    ]

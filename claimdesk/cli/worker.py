"""`claimdesk worker`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from claimdesk.domain import ClaimdeskError, Unavailable
lazy from claimdesk.migrations import require_current
lazy from claimdesk.services.desk import Desk
lazy from claimdesk.settings import load_settings
lazy from claimdesk.storage.jobs import Stage
lazy from claimdesk.worker.distributed import run_worker
lazy from claimdesk.worker.logs import configure_logging
lazy from claimdesk.worker.scheduler import run_scheduler
lazy from claimdesk.worker.stage import persist


@click.group()
def worker() -> None:
    """Run one worker of a distributed installation."""


@worker.command()
@click.option("--processes", type=click.IntRange(1), default=2, show_default=True)
def retrieval(processes: int) -> None:
    """Find candidate reports for queued claims."""
    _run_stage("retrieval", processes)


@worker.command()
@click.option(
    "--processes", type=click.IntRange(1), help="By default one a GPU, or one for all cores."
)
def models(processes: int | None) -> None:
    """Select evidence, decide verdicts and write rationales."""
    _run_stage("models", processes)


@worker.command()
def scheduler() -> None:
    """Keep the workers called, and run the periodic chores."""
    with _distributed_desk() as desk:
        run_scheduler(desk)


def _run_stage(stage: str, processes: int | None) -> None:
    with _distributed_desk() as desk:
        desk.database.engine.dispose()  # connections must not cross the fork
        status = run_worker(desk.settings, Stage(stage), processes)
    sys.exit(status)


@contextmanager
def _distributed_desk() -> Iterator[Desk]:
    settings = load_settings()
    if settings.embedded:
        raise ClaimdeskError(
            "Workers need CLAIMDESK_BROKER_URL, CLAIMDESK_DATABASE_URL and CLAIMDESK_SEARCH_URL. "
            "Without them, `claimdesk serve` does the work itself."
        )
    configure_logging(settings)
    desk = Desk(settings)
    desk.report_index  # noqa: B018  (a wrong search setting stops the worker here)
    persist(lambda: require_current(desk.database))
    yield desk
    # If a migration is what stopped the worker, this says so.
    with suppress(Unavailable):
        require_current(desk.database)

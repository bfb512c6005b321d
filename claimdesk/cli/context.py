"""What most commands begin with."""

import logging
from collections.abc import Callable

import click

lazy from claimdesk.migrations import require_current
lazy from claimdesk.services.desk import Desk
lazy from claimdesk.settings import load_settings
lazy from claimdesk.worker.embedded import work_until

# Where `serve` listens, for links when CLAIMDESK_PUBLIC_URL is not set.
DEFAULT_SITE = "http://127.0.0.1:8000"


def open_desk() -> Desk:
    desk = Desk(load_settings())
    require_current(desk.database)
    return desk


def tell(message: str) -> None:
    click.echo(message, err=True)


def wait_until(desk: Desk, finished: Callable[[], bool]) -> None:
    """Wait for queued claims, and do the work here if no other process will."""
    # Problems reach the user as sentences, and failures with their claims.
    logging.getLogger("claimdesk.worker").setLevel(logging.CRITICAL)
    work_until(desk, finished, tell)

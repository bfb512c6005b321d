"""Showing that a process still works on what it has leased."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import sqlalchemy as sa

from claimdesk.domain import Unavailable
from claimdesk.services.desk import Desk


@contextmanager
def heartbeat(desk: Desk, renew: Callable[[sa.Connection], object]) -> Iterator[None]:
    """Call `renew` in a transaction three times a lease, until the block ends."""
    finished = threading.Event()

    def beat() -> None:
        while not finished.wait(desk.settings.lease_seconds / 3):
            with suppress(Unavailable), desk.database.write() as connection:
                renew(connection)

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()

"""Showing that a process still works on what it has leased."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from claimdesk.domain import Unavailable
from claimdesk.services.desk import Desk


@contextmanager
def heartbeat(desk: Desk, renew: Callable[[sa.Connection], object]) -> Iterator[threading.Event]:
    """Call `renew` in a transaction three times a lease, until the block ends.

    The event that it gives is set once a database outage has stopped a renewal.
    """
    finished, missed = threading.Event(), threading.Event()

    def beat() -> None:
        while not finished.wait(desk.settings.lease_seconds / 3):
            try:
                with desk.database.write() as connection:
                    renew(connection)
            except Unavailable:
                missed.set()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield missed
    finally:
        finished.set()

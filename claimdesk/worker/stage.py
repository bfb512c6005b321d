"""What both stages share: lease a batch, keep it alive, and give it back if the work fails."""

import logging
import os
import socket
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import ClassVar, TypeVar

from claimdesk.domain import Unavailable
from claimdesk.services.desk import Desk
from claimdesk.storage import jobs, workers

log = logging.getLogger(__name__)
T = TypeVar("T")

OUTAGE_PAUSE_SECONDS = 2.0
CHECK_IN_SECONDS = 15.0


class StageWorker(ABC):
    stage: ClassVar[jobs.Stage]

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.batch_size = desk.settings.batch_size
        self.problem: str | None = None
        self._checked_in_at = -CHECK_IN_SECONDS

    def prepare(self) -> None:  # noqa: B027
        """Get ready before any lease, so that a failure here costs no claim an attempt."""

    @abstractmethod
    def process(self, lease: jobs.Lease) -> None: ...

    def work_batch(self, *, urgent_only: bool = False) -> int:
        """Work one batch, and return its size. An outage sets `problem` and returns 0."""
        try:
            size = self._work_batch(urgent_only)
        except Unavailable as error:
            self.check_in(str(error))
            return 0
        self.check_in(None)
        return size

    def check_in(self, problem: str | None) -> None:
        """Record that this worker is alive, and why it cannot work if it cannot."""
        if problem == self.problem and time.monotonic() < self._checked_in_at + CHECK_IN_SECONDS:
            return
        if problem and problem != self.problem:
            log.warning(problem)
        self.problem = problem
        with suppress(Unavailable), self.desk.database.write() as connection:
            name = f"{socket.gethostname()}:{os.getpid()}"
            workers.check_in(connection, name, self.stage, problem)
            self._checked_in_at = time.monotonic()

    def _work_batch(self, urgent_only: bool) -> int:
        with self.desk.database.read() as connection:
            if not jobs.has_due(connection, self.stage):
                return 0
        self.prepare()
        seconds = self.desk.settings.lease_seconds
        with self.desk.database.write() as connection:
            lease = jobs.lease(
                connection, self.stage, self.batch_size, seconds, urgent_only=urgent_only
            )
        if lease is None:
            return 0
        try:
            with self._renewing(lease, seconds):
                self.process(lease)
        except Unavailable:
            persist(lambda: self._postpone(lease))
            raise
        except (KeyboardInterrupt, SystemExit):
            self._postpone(lease)
            raise
        except Exception as error:
            ids = [row.id for row in lease.rows]
            log.exception("A batch failed", extra={"stage": self.stage, "claim_ids": ids})
            with self.desk.database.write() as connection:
                reason = f"The {self.stage} stage failed: {type(error).__name__}: {error}"
                jobs.release_after_error(connection, lease, reason[:500].replace("\0", ""))
        return len(lease.rows)

    def _postpone(self, lease: jobs.Lease) -> None:
        with self.desk.database.write() as connection:
            jobs.postpone(connection, lease, 0)

    @contextmanager
    def _renewing(self, lease: jobs.Lease, seconds: float) -> Iterator[None]:
        finished = threading.Event()

        def renew() -> None:
            while not finished.wait(seconds / 3):
                with suppress(Unavailable), self.desk.database.write() as connection:
                    jobs.renew(connection, lease, seconds)

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            finished.set()


def persist(write: Callable[[], T]) -> T:
    """Repeat a write through a database outage, so that finished work is not lost."""
    while True:
        try:
            return write()
        except Unavailable as error:
            log.warning(str(error))
            time.sleep(OUTAGE_PAUSE_SECONDS)

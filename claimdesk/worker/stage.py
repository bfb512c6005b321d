"""What both stages share: lease a batch, keep it alive, and give it back if the work fails."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import ClassVar

from claimdesk.domain import Event, Unavailable
from claimdesk.services.desk import Desk
from claimdesk.services.events import announce
from claimdesk.services.heartbeat import heartbeat
from claimdesk.storage import jobs
from claimdesk.worker.presence import Presence

log = logging.getLogger(__name__)

OUTAGE_PAUSE_SECONDS = 2.0


class StageWorker(ABC):
    stage: ClassVar[jobs.Stage]

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.batch_size = desk.settings.batch_size
        self.presence = Presence(desk, self.stage)

    def prepare(self) -> None:  # noqa: B027
        """Get ready before any lease, so that a failure here costs no claim an attempt."""

    def warm_up(self) -> None:  # noqa: B027
        """Do slow one-time work before any claim comes. It never raises; it tries again."""

    @abstractmethod
    def process(self, lease: jobs.Lease) -> None: ...

    def work_batch(self, *, urgent_only: bool = False) -> int:
        """Work one batch, and return its size. An outage is reported, and returns 0."""
        try:
            size = self._work_batch(urgent_only)
        except Unavailable as error:
            self.presence.report(str(error))
            return 0
        self.presence.report(None)
        return size

    def log_done(self, message: str, claim_ids: list[str], seconds: float) -> None:
        fields = {"stage": self.stage, "claim_ids": claim_ids, "seconds": round(seconds, 3)}
        log.info(message, extra=fields)

    def after_error(self, lease: jobs.Lease, error: Exception) -> None:
        """Free the batch, whose claims will be tried one at a time."""
        ids = [row.id for row in lease.rows]
        log.error("A batch failed", exc_info=error, extra={"stage": self.stage, "claim_ids": ids})
        reason = self.desk.settings.redact(
            f"The {self.stage} stage failed: {type(error).__name__}: {error}"
        )
        with self.desk.database.write() as connection:
            jobs.release_after_error(connection, lease, reason[:500].replace("\0", ""))

    def postpone(self, lease: jobs.Lease) -> None:
        with self.desk.database.write() as connection:
            jobs.postpone(connection, lease)

    def _work_batch(self, urgent_only: bool) -> int:
        with self.desk.database.read() as connection:
            if not jobs.has_due(connection, self.stage):
                return 0
        self.prepare()
        seconds = self.desk.settings.lease_seconds
        with self.desk.database.write() as connection:
            if not urgent_only and (failed := jobs.fail_exhausted(connection, self.stage)):
                announce(connection, Event.FAILED, failed)
            lease = jobs.lease(
                connection, self.stage, self.batch_size, seconds, urgent_only=urgent_only
            )
        if lease is None:
            return 0
        with self._renewing(lease, seconds):
            try:
                self.desk.wake(self.stage)  # an idle worker can take the next batch
                self.process(lease)
            except Unavailable:
                persist(lambda: self.postpone(lease))
                raise
            except KeyboardInterrupt, SystemExit:
                self.postpone(lease)
                raise
            except Exception as error:
                self.after_error(lease, error)
        return len(lease.rows)

    @contextmanager
    def _renewing(self, lease: jobs.Lease, seconds: float) -> Iterator[None]:
        with heartbeat(self.desk, lambda c: jobs.renew(c, lease, seconds)) as missed:
            try:
                yield
            finally:
                if missed.is_set():
                    with suppress(Unavailable), self.desk.database.write() as connection:
                        jobs.refund_lost(connection, lease, self.stage)


def persist[T](write: Callable[[], T]) -> T:
    """Repeat a write through a database outage, so that finished work is not lost."""
    while True:
        try:
            return write()
        except Unavailable as error:
            log.warning(str(error))
            time.sleep(OUTAGE_PAUSE_SECONDS)

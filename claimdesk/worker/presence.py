"""Telling the rest of the installation that a worker is alive, and what holds it up."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from claimdesk.domain import Unavailable
from claimdesk.services.desk import Desk
from claimdesk.storage import workers

log = logging.getLogger(__name__)

CHECK_IN_SECONDS = 10.0


class Presence:
    def __init__(self, desk: Desk, kind: str) -> None:
        self._desk = desk
        self._kind = kind
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self.problem: str | None = None
        self._recorded: str | None = None
        self._recorded_at = -CHECK_IN_SECONDS

    def report(self, problem: str | None) -> None:
        """Say why this worker cannot work, or with None that it can."""
        if problem and problem != self.problem:
            log.warning(problem, extra={"stage": self._kind})
        self.problem = problem
        self.check_in()

    def check_in(self) -> None:
        problem = self.problem
        if problem == self._recorded and time.monotonic() < self._recorded_at + CHECK_IN_SECONDS:
            return
        with suppress(Unavailable):
            with self._desk.database.write() as connection:
                workers.check_in(connection, self._name, self._kind, problem)
            self._recorded, self._recorded_at = problem, time.monotonic()

    def keep_checking_in(self) -> None:
        """For a thread of its own, which goes on while the worker loads, idles or computes."""
        while True:
            self.check_in()
            time.sleep(CHECK_IN_SECONDS / 2)

    def check_out(self) -> None:
        with suppress(Unavailable), self._desk.database.write() as connection:
            workers.forget(connection, self._name)


def in_background(target: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=target, args=arguments, daemon=True).start()

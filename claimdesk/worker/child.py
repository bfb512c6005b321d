"""The embedded worker as a child of `serve`, which keeps the models out of the web process."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

lazy from claimdesk.services.desk import Desk
lazy from claimdesk.settings import load_settings
lazy from claimdesk.worker.embedded import work_for_ever
lazy from claimdesk.worker.logs import configure_logging

log = logging.getLogger(__name__)

RESTART_PAUSE_SECONDS = 1
STOP_SECONDS = 10


@contextmanager
def worker_process() -> Iterator[None]:
    """Run the worker for as long as the block lasts, and start it again if it dies."""
    stopping = threading.Event()

    def supervise() -> None:
        while not stopping.is_set():
            child = multiprocessing.get_context("spawn").Process(target=_work)
            child.start()
            while child.is_alive() and not stopping.wait(RESTART_PAUSE_SECONDS):
                pass
            if stopping.is_set():
                _stop(child)
            else:
                log.warning("The worker stopped with code %s; starting another.", child.exitcode)

    supervisor = threading.Thread(target=supervise)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()


def _stop(child: BaseProcess) -> None:
    child.terminate()
    child.join(STOP_SECONDS)
    child.kill()


def _work() -> None:
    # Ctrl-C reaches the whole process group; the parent then stops this process in good order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    threading.Thread(target=_stop_with_parent, daemon=True).start()

    settings = load_settings()
    configure_logging(settings)
    work_for_ever(Desk(settings))


def _stop_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)

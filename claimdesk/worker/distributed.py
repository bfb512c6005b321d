"""A stage as a Celery worker. Celery hands out the calls, replaces dead processes and kills
stuck ones; the leases in the database decide who works on what."""

import os
import signal
import socket
import threading
import time
import warnings

from billiard.process import current_process
from billiard.util import get_logger
from celery import signals
from celery.exceptions import SecurityWarning

from claimdesk.services.desk import Desk
from claimdesk.settings import Settings
from claimdesk.storage.broker import WORK_TASK, celery_app
from claimdesk.storage.jobs import Stage
from claimdesk.worker import processors
from claimdesk.worker.model_stage import ModelStage
from claimdesk.worker.presence import in_background
from claimdesk.worker.retrieval_stage import RetrievalStage
from claimdesk.worker.stage import StageWorker
from claimdesk.worker.watchdog import watch

# A task takes batch after batch for this long, and then lets Celery stop or reconnect.
TASK_SECONDS = 5


class PoolProcess:
    """What one process of the pool does. Nothing is opened or loaded until after the fork."""

    worker: StageWorker

    def __init__(self, settings: Settings, stage: Stage, shares: list[dict[str, str]]) -> None:
        self._settings = settings
        self._stage = stage
        self._shares = shares
        self._ready = threading.Event()

    def start(self, **_: object) -> None:
        os.environ.update(self._shares[current_process().index % len(self._shares)])
        desk = Desk(self._settings)
        self.worker = ModelStage(desk) if self._stage is Stage.MODELS else RetrievalStage(desk)
        in_background(self.worker.presence.keep_checking_in)
        in_background(watch, desk, os.getppid())
        # Celery kills a process that is slow to start, so the models load on the side.
        in_background(self._get_ready)

    def _get_ready(self) -> None:
        self.worker.warm_up()
        self._ready.set()

    def work(self) -> None:
        wake = self.worker.desk.wake
        if not self._ready.is_set():
            wake(self._stage)  # passes the call on to a process that is ready
            if not self._ready.wait(TASK_SECONDS):
                return
        deadline = time.monotonic() + TASK_SECONDS
        while self.worker.work_batch():
            if time.monotonic() > deadline:
                wake(self._stage)
                return

    def stop(self, **_: object) -> None:
        self.worker.presence.check_out()


def run_worker(settings: Settings, stage: Stage, processes: int | None) -> int:
    """Work until stopped, and return the exit status."""
    shares = (
        processors.share_out(settings.device, processes)
        if stage is Stage.MODELS
        else [{}] * (processes or 1)
    )
    process = PoolProcess(settings, stage, shares)
    app = celery_app(settings)

    @app.task(name=WORK_TASK, time_limit=TASK_SECONDS + settings.batch_seconds, shared=False)
    def work() -> None:
        # The time limit sends SIGTERM first. As an orderly exit it would cost the claim no
        # attempt, and a claim that never ends would be tried for ever.
        orderly = signal.signal(signal.SIGTERM, signal.SIG_DFL)
        try:
            process.work()
        finally:
            signal.signal(signal.SIGTERM, orderly)

    signals.worker_process_init.connect(process.start, weak=False)
    signals.worker_process_shutdown.connect(process.stop, weak=False)
    # Any receiver of this signal keeps Celery from replacing our logging.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    get_logger().propagate = True
    # Its warning about root concerns pickled messages, which it does not accept here.
    warnings.simplefilter("ignore", SecurityWarning)
    worker = app.Worker(
        hostname=f"{stage}@{socket.gethostname()}",
        queues=[stage.value],
        concurrency=len(shares),
        pool_cls="prefork",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()
    return int(worker.exitcode or 0)

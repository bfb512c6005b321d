"""Celery beat, which calls the workers whatever became of earlier messages, and the chores."""

import os
import signal
import sys
from typing import Any

from celery import beat

from claimdesk.domain import Unavailable
from claimdesk.services.desk import Desk
from claimdesk.storage.broker import WORK_TASK, celery_app
from claimdesk.storage.jobs import Stage
from claimdesk.storage.workers import SCHEDULER
from claimdesk.worker.chores import start_chores
from claimdesk.worker.presence import Presence, in_background
from claimdesk.worker.watchdog import watch

CALL_SECONDS = 2


def run_scheduler(desk: Desk) -> None:
    presence = Presence(desk, SCHEDULER)

    class Caller(beat.Scheduler):
        """Sends through our broker, so that calls do not pile up while the workers are away."""

        producer = None

        def apply_entry(self, entry: beat.ScheduleEntry, producer: Any = None) -> None:
            try:
                desk.broker.call(Stage(entry.name))
            except Unavailable as error:
                presence.report(str(error))
            else:
                presence.report(None)

    app = celery_app(desk.settings)
    app.conf.result_expires = None  # or beat adds a clean-up task of its own
    app.conf.beat_schedule = {
        stage.value: {"task": WORK_TASK, "schedule": CALL_SECONDS} for stage in Stage
    }
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    in_background(watch, desk, os.getpid())
    # They run here, so that a slow feed or webhook never holds up a worker's claims.
    start_chores(desk)
    beat.Service(app, scheduler_cls=Caller).start()
    presence.check_out()

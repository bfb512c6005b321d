"""Both stages in one process, for an installation with no broker."""

import time
from collections.abc import Callable
from contextlib import ExitStack

from filelock import FileLock, Timeout

from claimdesk.domain import Unavailable
from claimdesk.services.desk import Desk
from claimdesk.storage import jobs, workers
from claimdesk.worker.chores import start_chores
from claimdesk.worker.model_stage import ModelStage, VerifierLoader
from claimdesk.worker.presence import in_background
from claimdesk.worker.retrieval_stage import RetrievalStage
from claimdesk.worker.stage import OUTAGE_PAUSE_SECONDS, StageWorker

POLL_SECONDS = 0.05
WATCH_SECONDS = 0.2


def work_for_ever(desk: Desk, load: VerifierLoader | None = None) -> None:
    """The worker behind `serve`."""
    with _worker_lock(desk):
        _take_over(desk)
        start_chores(desk)
        # Retrieval has a thread, so that a claim from the form is ready for the next model step.
        in_background(_keep_working, RetrievalStage(desk))
        _keep_working(ModelStage(desk, load))


def work_until(
    desk: Desk,
    finished: Callable[[], bool],
    on_problem: Callable[[str], None],
    load: VerifierLoader | None = None,
) -> None:
    """Wait for the workers. In embedded mode with no server running, be the worker."""
    stages = (RetrievalStage(desk), ModelStage(desk, load, paced=False))
    told: set[str] = set()
    working = False
    with ExitStack() as held:
        while not finished():
            working = working or (desk.settings.embedded and _try_take_over(desk, held))
            if working and sum(stage.work_batch() for stage in stages) > 0:
                continue
            with desk.database.read() as connection:
                problems = workers.problems(connection)
                if not desk.settings.embedded:
                    problems += workers.absences(connection)
            if working and problems:
                raise Unavailable(f"{problems[0]} The claims stay queued.")
            for problem in set(problems) - told:
                told.add(problem)
                on_problem(problem)
            time.sleep(WATCH_SECONDS)


def _worker_lock(desk: Desk) -> FileLock:
    return FileLock(desk.settings.home / "worker.lock")


def _try_take_over(desk: Desk, held: ExitStack) -> bool:
    try:
        held.enter_context(_worker_lock(desk).acquire(blocking=False))
    except Timeout:
        return False
    _take_over(desk)
    return True


def _take_over(desk: Desk) -> None:
    # The lock's holder is the only worker, so whatever is leased was left by a dead one.
    with desk.database.write() as connection:
        jobs.expire_leases(connection)
        workers.forget_all(connection)


def _keep_working(stage: StageWorker) -> None:
    in_background(stage.presence.keep_checking_in)
    stage.warm_up()
    while True:
        if not stage.work_batch():
            time.sleep(OUTAGE_PAUSE_SECONDS if stage.presence.problem else POLL_SECONDS)

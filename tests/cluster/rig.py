"""A distributed installation of real processes, for tests and benchmarks to work on."""

import json
import os
import secrets
import sys
import time
from contextlib import ExitStack, suppress

import sqlalchemy as sa

from claimdesk import migrations
from claimdesk.domain import Claim, Report, Unavailable, Verdict
from claimdesk.services import submission
from claimdesk.services.desk import Desk
from claimdesk.services.indexing import store_reports
from claimdesk.settings import Settings
from claimdesk.storage.tables import core
from deploy.local.cluster import claimdesk_process, variables

STAND_IN = (sys.executable, "-m", "tests.cluster.standin_cli")
TOWNS = 200
PATIENCE_SECONDS = 120


def town_reports():
    """Reports on which the stand-in refutes claims about odd towns, and supports the others."""
    return [
        Report(f"r{town}", f"Town{town} bridge{town} did {'not ' * (town % 2)}close. It rained.")
        for town in range(TOWNS)
    ]


def town_claim(number):
    town = number % TOWNS
    return Claim(f"Town{town} bridge{town} did close, says post {number}.", f"claim-{number}")


def wait_for(condition, what, seconds=PATIENCE_SECONDS):
    deadline = time.monotonic() + seconds
    while True:
        with suppress(Unavailable):
            if found := condition():
                return found
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.1)


def rows(desk, query):
    with desk.database.read() as connection:
        return connection.execute(query).all()


def wrong_endings(desk, ids):
    """Say what is amiss with each town claim that lacks its one right verdict."""
    claims, runs = core.claims, core.runs
    query = sa.select(claims.c["id", "text", "status", "verdict"], sa.func.count(runs.c.key))
    joined = query.join_from(claims, runs, runs.c.claim_key == claims.c.key, isouter=True)
    stored = {id_: rest for id_, *rest in rows(desk, joined.group_by(claims.c.key))}
    wrong = {}
    for id_ in ids:
        text, status, verdict, count = stored.get(id_, ("Town0", "lost", None, 0))
        odd = int(text.split()[0].removeprefix("Town")) % 2
        if (status, verdict, count) != ("done", Verdict.REFUTED if odd else Verdict.SUPPORTED, 1):
            wrong[id_] = f"{status}, {verdict}, {count} runs"
    return wrong


class Trap:
    """Catches a process with a batch in hand; see standin_cli."""

    def __init__(self, folder, stage):
        self._caught, self._left = folder / f"{stage}.caught", folder / f"{stage}.left"
        self._left.unlink(missing_ok=True)
        (folder / stage).touch()

    def wait(self):
        wait_for(self._caught.exists, "a worker to take a batch")
        caught = json.loads(self._caught.read_text())
        self.pid, self.ids = caught["pid"], caught["ids"]

    def open(self):
        self._caught.unlink()

    def wait_until_left(self):
        wait_for(self._left.exists, "the worker to end its batch")


class Rig(ExitStack):
    def __init__(self, folder, postgres, redis, search, **settings):
        super().__init__()
        self.folder, self.postgres, self.redis, self.search = folder, postgres, redis, search
        database_url = postgres.new_database()
        self.callback(postgres.drop_database, database_url)
        self.variables = variables(folder / "home", database_url, redis.url, search.url)
        settings["search_prefix"] = secrets.token_hex(6)
        self.variables |= {f"CLAIMDESK_{k.upper()}": str(v) for k, v in settings.items()}
        self.desk = Desk(
            Settings(**{k.removeprefix("CLAIMDESK_").lower(): v for k, v in self.variables.items()})
        )
        self.callback(self.desk.database.engine.dispose)
        migrations.upgrade(self.desk.database)
        self.processes = []
        self.accepted = []

    def start(self, *arguments, program=STAND_IN, **environment):
        log = self.folder / f"{len(self.processes)}-{'-'.join(arguments[:2])}.log"
        environment |= {**self.variables, "TRAPS": str(self.folder)}
        process = claimdesk_process(arguments, log, environment, program)
        process.start()
        self.callback(process.kill)
        self.processes.append(process)
        return process

    def start_worker(self, kind, **options):
        single = ("--processes", "1") if kind == "retrieval" else ()
        return self.start("worker", kind, *single, **options)

    def process_of(self, pid):
        return next(process for process in self.processes if process.pid == os.getpgid(pid))

    def add_town_reports(self):
        store_reports(self.desk, town_reports())

    def feed(self, count):
        """Accept claims as an import does."""
        new = [town_claim(len(self.accepted) + n) for n in range(count)]
        with self.desk.database.write() as connection:
            submission.accept(connection, new, urgent=False)
        self.desk.wake()
        self.accepted += [claim.id for claim in new]

    def catch(self, stage, claims):
        trap = Trap(self.folder, stage)
        self.feed(claims)
        trap.wait()
        return trap

    def wait_until_ended(self, ids=None, seconds=PATIENCE_SECONDS):
        left = sa.select(core.jobs.c.claim_key).limit(1)
        if ids is not None:
            left = left.join(core.claims).where(core.claims.c.id.in_(ids))
        wait_for(lambda: not rows(self.desk, left), "the claims to end", seconds)

    def logs(self):
        return "".join(process.log.read_text() for process in self.processes)

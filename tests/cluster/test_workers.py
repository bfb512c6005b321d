import json
import os
import subprocess
from pathlib import Path

import redis
import sqlalchemy as sa

from claimdesk.domain import Claim, Report
from claimdesk.services import submission
from claimdesk.services.indexing import store_reports
from claimdesk.services.results import result_of
from claimdesk.storage import workers
from claimdesk.storage.jobs import Stage
from claimdesk.storage.tables import core
from deploy.local.cluster import CLAIMDESK, KINDS
from tests.cluster.rig import rows, wait_for, wrong_endings
from tests.cluster.standin_cli import ENDLESS

REPORTS = [
    Report(
        "bridge",
        "🌉 The harbour bridge stayed open all year.\r\nEngineers said that it never closed.",
    ),
    Report("ferry", "Ferry fares rose by a tenth in May. The timetable did not change."),
]


def loaded_torch(pid):
    return "libtorch" in Path(f"/proc/{pid}/maps").read_text()


def test_a_claim_goes_through_celery_and_the_real_models(make_rig):
    rig = make_rig()
    store_reports(rig.desk, REPORTS)
    started = [rig.start_worker(kind, program=CLAIMDESK) for kind in KINDS]

    def run(*arguments):
        environment = {**os.environ, **rig.variables}
        command = [*CLAIMDESK, *arguments]
        return subprocess.check_output(command, env=environment, text=True, timeout=900)

    result = json.loads(run("check", "--json", "The harbour bridge was closed all year."))
    assert result["verdict"] == "refuted"
    assert "[1]" in result["rationale"]
    texts = {report.id: report.text for report in REPORTS}
    assert result["evidence"][0]["report"] == "bridge"
    for span in result["evidence"]:
        assert texts[span["report"]][span["start"] : span["end"]] == span["text"]

    with rig.desk.database.read() as connection:
        pids = {w.stage: w.name.rpartition(":")[2] for w in workers.alive(connection)}
    assert {kind: loaded_torch(pid) for kind, pid in pids.items()} == {
        "retrieval": False,
        "models": True,
        "scheduler": False,
    }
    for process in started:
        process.stop()
    assert rows(rig.desk, core.workers.select()) == []
    lines = [json.loads(line) for line in rig.logs().splitlines() if line.startswith("{")]
    assert {line["stage"] for line in lines if result["id"] in line.get("claim_ids", ())} == {
        *Stage
    }


def test_a_stuck_batch_is_killed_and_a_migration_stops_the_worker(make_rig):
    rig = make_rig(lease_seconds=1, batch_seconds=0.1)
    rig.add_town_reports()
    started = [rig.start_worker(kind) for kind in KINDS]
    submission.submit(rig.desk, Claim(ENDLESS, "endless"))
    again = sa.select(core.jobs).where(core.jobs.c.stage == Stage.MODELS, core.jobs.c.attempts == 2)
    wait_for(lambda: rows(rig.desk, again), "a new process to take the stuck claim")
    assert result_of(rig.desk, "endless")["status"] == "verifying"

    with rig.desk.database.write() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    wait_for(lambda: not any(process.running for process in started), "the workers to stop")
    assert rig.logs().count("Upgrade claimdesk") == len(started)


def test_calls_do_not_pile_up_while_no_worker_runs(make_rig):
    rig = make_rig()
    rig.add_town_reports()
    for _ in range(5):
        rig.feed(1)
    with redis.Redis.from_url(rig.redis.url) as client:
        assert client.llen(Stage.RETRIEVAL) == 1
    # With no scheduler, so that each stage must be called by the one before it.
    rig.start_worker("retrieval")
    rig.start_worker("models")
    rig.wait_until_ended()
    assert wrong_endings(rig.desk, rig.accepted) == {}

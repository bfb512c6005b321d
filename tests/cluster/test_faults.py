import json
import signal
import subprocess

from claimdesk.services.indexing import store_reports
from claimdesk.services.results import result_of
from claimdesk.storage.jobs import WORKER_DIED, Stage
from deploy.local.cluster import claimdesk_process
from tests.cluster import faults
from tests.cluster.rig import STAND_IN, Trap, town_claim, town_reports, wrong_endings


def test_every_accepted_claim_ends_with_exactly_one_verdict(make_rig):
    rig = make_rig(lease_seconds=2)
    faults.run_faults(rig, 550)
    assert len(rig.accepted) >= 550
    assert wrong_endings(rig.desk, rig.accepted) == {}
    poison = result_of(rig.desk, "poison")
    assert (poison["status"], poison["error"]) == ("failed", WORKER_DIED)
    for server in (rig.postgres, rig.redis):
        assert (server.log.parent / "password").read_text() not in rig.logs()


def test_without_the_lease_check_the_same_run_stores_verdicts_twice(make_rig):
    rig = make_rig(lease_seconds=2)
    faults.run_faults(rig, 20, [faults.freeze_model_worker], WITHOUT_LEASE_CHECK="1")
    endings = wrong_endings(rig.desk, rig.accepted).values()
    assert any(ending.endswith("2 runs") for ending in endings)


def test_an_embedded_import_survives_kill_9_in_each_stage(desk, tmp_path):
    store_reports(desk, town_reports())
    claims = [town_claim(number) for number in range(300)]
    source = tmp_path / "claims.jsonl"
    source.write_text("".join(json.dumps({"id": c.id, "claim": c.text}) + "\n" for c in claims))
    command = ["claims", "import", source, "--wait"]
    for stage in (Stage.RETRIEVAL, Stage.MODELS, Stage.MODELS):
        trap = Trap(tmp_path, stage)
        with claimdesk_process(
            command, tmp_path / "log", {"TRAPS": str(tmp_path)}, STAND_IN
        ) as run:
            trap.wait()
            run.signal_all(signal.SIGKILL)
        trap.open()
    subprocess.run([*STAND_IN, *command], check=True)
    assert wrong_endings(desk, [claim.id for claim in claims]) == {}

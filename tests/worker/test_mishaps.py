import threading

import pytest
import sqlalchemy as sa

from claimdesk.domain import Unavailable
from claimdesk.services.results import stream_results
from claimdesk.storage import jobs
from claimdesk.storage.tables import core
from claimdesk.worker import processors, stage
from claimdesk.worker.model_stage import ModelStage
from claimdesk.worker.retrieval_stage import RetrievalStage
from tests.standin import StandIn, drain
from tests.worker.test_jobs import add_bulk, lease


def attempts(desk):
    with desk.database.read() as connection:
        return connection.scalars(sa.select(core.jobs.c.attempts)).all()


def failing(error, when=lambda cases: True):
    class Failing(StandIn):
        def verify(self, cases):
            if when(cases):
                raise error
            return super().verify(cases)

    return Failing


def test_running_out_of_memory_halves_the_batch(desk):
    sizes = []

    def too_many(cases):
        sizes.append(len(cases))
        return len(cases) > 10

    add_bulk(desk, "a", 32)
    drain(desk, failing(RuntimeError("CUDA out of memory. Tried to allocate 2 GiB"), too_many))
    assert sizes == [32, 16, 8, 8, 8, 8]
    assert {result["status"] for result in stream_results(desk)} == {"done"}


def test_a_claim_too_large_on_its_own_fails(desk):
    add_bulk(desk, "a", 1)
    drain(desk, failing(MemoryError()))
    [result] = stream_results(desk)
    assert "MemoryError" in result["error"]


def test_a_broken_gpu_ends_the_process_and_not_the_claims(desk):
    add_bulk(desk, "a", 3)
    with pytest.raises(SystemExit, match="GPU"):
        drain(desk, failing(RuntimeError("CUDA error: an illegal memory access was encountered")))
    drain(desk)
    assert [result["status"] for result in stream_results(desk)] == ["done"] * 3


def test_an_outage_costs_no_attempt(any_desk):
    add_bulk(any_desk, "a", 2)
    RetrievalStage(any_desk).work_batch()
    models = ModelStage(any_desk, failing(Unavailable("The server is away.")))
    for _ in range(jobs.MAX_ATTEMPTS + 1):
        assert models.work_batch() == 0
    assert models.presence.problem == "The server is away."
    assert attempts(any_desk) == [0, 0]


def test_a_lease_that_an_outage_let_lapse_costs_no_attempt(any_desk, monkeypatch):
    lapsed = threading.Event()

    def cannot_renew(*_):
        if asked:
            lapsed.set()
        asked.append(True)
        raise Unavailable("The database is away.")

    class Overtaken(stage.StageWorker):
        stage = jobs.Stage.RETRIEVAL

        def process(self, _):
            lapsed.wait()
            while not lease(any_desk):
                pass
            assert attempts(any_desk) == [2]

    asked = []
    monkeypatch.setattr(jobs, "renew", cannot_renew)
    any_desk.settings = any_desk.settings.model_copy(update={"lease_seconds": 0.05})
    add_bulk(any_desk, "a", 1)
    Overtaken(any_desk).work_batch()
    assert attempts(any_desk) == [1]


def test_workers_that_lease_together_share_no_claim(any_desk):
    add_bulk(any_desk, "a", 200)
    taken = []

    def take_all():
        while held := lease(any_desk, limit=7, seconds=3600):
            taken.extend(row.id for row in held.rows)

    threads = [threading.Thread(target=take_all) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(taken) == sorted(f"a{n}" for n in range(200))


def test_each_gpu_gets_a_process_of_its_own(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,5")
    shares = processors.share_out("auto", None)
    assert shares == [{"CUDA_VISIBLE_DEVICES": "2"}, {"CUDA_VISIBLE_DEVICES": "5"}]
    assert processors.share_out("cpu", None) == [{}]


def test_processes_on_the_cpu_divide_its_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(8)))
    assert processors.share_out("cpu", 2) == [{"OMP_NUM_THREADS": "4"}] * 2

import pytest
import sqlalchemy as sa

from claimdesk.domain import Claim, Report, Unavailable
from claimdesk.services import submission
from claimdesk.services.indexing import store_reports
from claimdesk.services.results import result_of, stream_results
from claimdesk.storage import jobs
from claimdesk.storage.tables import core
from claimdesk.worker.model_stage import ModelStage
from claimdesk.worker.retrieval_stage import RetrievalStage
from tests.standin import StandIn, drain

BRIDGE = Report("r1", "🌉 News.\r\nThe harbour bridge did not close.", "Bridge")


def add_bulk(desk, prefix, count):
    new = [Claim(f"Harbour bridge claim {prefix}{n}", f"{prefix}{n}") for n in range(count)]
    with desk.database.write() as connection:
        submission.accept(connection, new, urgent=False)


def lease(desk, stage=jobs.Stage.RETRIEVAL, limit=10, seconds=30):
    with desk.database.write() as connection:
        return jobs.lease(connection, stage, limit, seconds, urgent_only=False)


def count(desk, table):
    with desk.database.read() as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(table))


def test_a_claim_ends_with_exact_spans(any_desk):
    store_reports(any_desk, [BRIDGE])
    claim_id = submission.submit(any_desk, Claim('The harbour bridge AND "closed* (title:x'))
    drain(any_desk)
    result = result_of(any_desk, claim_id)
    assert (result["status"], result["verdict"], result["model"]) == ("done", "refuted", "stand-in")
    [span] = result["evidence"]
    assert BRIDGE.text[span["start"] : span["end"]] == span["text"]
    assert count(any_desk, core.jobs) == 0


def test_an_empty_desk_says_how_to_add_reports(any_desk):
    claim_id = submission.submit(any_desk, Claim("The harbour bridge closed."))
    drain(any_desk)
    result = result_of(any_desk, claim_id)
    assert result["verdict"] == "not_enough_evidence"
    assert "claimdesk reports add" in result["notice"]


def test_named_reports_limit_the_evidence(any_desk):
    store_reports(any_desk, [BRIDGE, Report("r2", "The harbour bridge closed.")])
    claim_id = submission.submit(any_desk, Claim("Harbour bridge closed", reports=("r2", "gone")))
    drain(any_desk)
    result = result_of(any_desk, claim_id)
    assert [span["report"] for span in result["evidence"]] == ["r2"]
    assert "gone" in result["notice"]


def test_an_id_in_use_is_refused_unless_the_claim_is_the_same(any_desk):
    new = [Claim("One", "a"), Claim("One", "a"), Claim("Two", "a")]
    with any_desk.database.write() as connection:
        acceptance = submission.accept(connection, new, urgent=False)
    assert len(acceptance.added_keys) == 1
    assert list(acceptance.refusals) == [2]


def test_the_form_goes_first_and_imports_take_turns(any_desk):
    add_bulk(any_desk, "a", 50)
    add_bulk(any_desk, "b", 50)
    urgent = submission.submit(any_desk, Claim("From the form"))
    assert [row.id for row in lease(any_desk).rows] == [urgent]
    assert sorted(row.id[0] for row in lease(any_desk).rows) == list("aaaaabbbbb")


def test_a_worker_that_lost_its_lease_stores_nothing(any_desk):
    add_bulk(any_desk, "a", 1)
    RetrievalStage(any_desk).work_batch()
    expired = lease(any_desk, jobs.Stage.MODELS, seconds=-1)
    drain(any_desk)
    ModelStage(any_desk, StandIn).process(expired)
    assert count(any_desk, core.runs) == 1


@pytest.mark.parametrize("step", ["verify", "rationalize"])
def test_a_claim_that_breaks_the_model_fails_alone_and_can_be_retried(any_desk, step):
    def breaking(self, cases, *rest):
        if any(case.claim.endswith("a3") for case in cases):
            raise ValueError("cannot read")
        return getattr(StandIn, step)(self, cases, *rest)

    add_bulk(any_desk, "a", 6)
    drain(any_desk, type("Breaking", (StandIn,), {step: breaking}))
    failed = [result for result in stream_results(any_desk) if result["status"] != "done"]
    assert [result["id"] for result in failed] == ["a3"]
    assert "cannot read" in failed[0]["error"]
    assert count(any_desk, core.runs) == 5

    submission.run_again(any_desk, [4])
    drain(any_desk)
    assert result_of(any_desk, "a3")["status"] == "done"


def test_a_claim_waits_for_a_model_that_cannot_be_loaded(any_desk):
    def missing(settings):
        raise Unavailable("Cannot download the model.")

    claim_id = submission.submit(any_desk, Claim("The harbour bridge closed."))
    for _ in range(jobs.MAX_ATTEMPTS + 1):
        with pytest.raises(Unavailable, match="Cannot download"):
            drain(any_desk, missing)
    drain(any_desk)
    assert result_of(any_desk, claim_id)["status"] == "done"

import io
import json
from unittest.mock import ANY

import pytest

from claimdesk.domain import InputError, Report
from claimdesk.intake.records import ReadOptions
from claimdesk.services import batches, imports, uploads
from claimdesk.services.indexing import store_reports
from claimdesk.services.results import stream_results
from claimdesk.storage import review_queue
from claimdesk.storage.batches import Kind
from claimdesk.storage.queue_filters import Filters
from claimdesk.storage.tables.intake import batches as batch_table
from claimdesk.storage.tables.intake import upload_parts
from claimdesk.worker.model_stage import ModelStage
from claimdesk.worker.retrieval_stage import RetrievalStage
from tests.standin import StandIn, drain

TABLE = "claim;source\nThe harbour bridge closed.;X\n;Y\nRents rose 4,5%;Z\nRents rose 4,5%;Z\n"
MANY = "".join(f"Claim number {n}.\n" for n in range(25))


def stored(desk, field="claim"):
    return [result[field] for result in stream_results(desk)]


def uploaded(desk, content, name="a.csv", **options):
    batch_id = uploads.upload(desk, Kind.CLAIMS, io.BytesIO(content.encode()), name=name, **options)
    uploads.read_uploads(desk)
    return batches.batch_of(desk, batch_id)


@pytest.fixture
def small_transactions(monkeypatch):
    monkeypatch.setattr(imports, "CLAIMS_PER_TRANSACTION", 10)


def test_import_keeps_the_good_rows_and_waits_for_their_verdicts(any_desk, cli, save):
    store_reports(any_desk, [Report("r", "The harbour bridge was not closed.")])
    result = cli("claims", "import", save("a.csv", TABLE), "--wait")
    assert result.exit_code == 1
    assert "Row 3: The claim is empty." in result.stderr
    assert stored(any_desk, "verdict") == ["refuted", *["not_enough_evidence"] * 2]
    batch = json.loads(cli("batches", "show", result.stdout.strip()).stdout)
    assert (batch["status"], batch["verdicts"]["refuted"], batch["refused"]) == ("done", 1, 1)


def test_the_same_claims_add_nothing_however_they_are_saved(any_desk, cli, save):
    cli("claims", "import", save("a.csv", TABLE))
    ids = stored(any_desk, "id")
    assert "0 added, 3 already stored" in cli("claims", "import", save("b.csv", TABLE)).stderr
    longer = (TABLE + "Wages fell.;W\n").replace(";", "\t").encode("utf-16")
    assert "1 added, 3 already" in cli("claims", "import", "-", "--wait", input=longer).stderr
    assert stored(any_desk, "id")[:-1] == ids
    assert stored(any_desk, "status") == ["done"] * 4


def test_waiting_covers_claims_that_an_earlier_import_queued(desk, cli, save):
    cli("claims", "import", save("a.txt", MANY))
    assert cli("claims", "import", save("b.txt", MANY + "\n"), "--wait").exit_code == 0
    assert set(stored(desk, "status")) == {"done"}


def test_a_batch_holds_the_claims_that_an_earlier_one_stored(any_desk, cli, save):
    first = cli("claims", "import", save("a.txt", "One rose.\nTwo rose.\n")).stdout.strip()
    second = cli("claims", "import", save("b.txt", "Two rose.\nThree rose.\n")).stdout.strip()
    lines = cli("claims", "export", "--batch", second).stdout.splitlines()
    assert [json.loads(line)["claim"] for line in lines] == ["Two rose.", "Three rose."]
    assert [batch["unfinished"] for batch in batches.list_batches(any_desk)] == [2, 2]
    with any_desk.database.read() as connection:
        assert review_queue.matching(connection, Filters(batch=second)) == [2, ANY]

    batches.cancel(any_desk, second)
    drain(any_desk)
    assert [batches.batch_of(any_desk, batch)["done"] for batch in (first, second)] == [2, 1]


def test_an_id_cannot_pass_to_another_claim(any_desk, cli, save):
    result = cli("claims", "import", save("a.csv", "id,claim\n1,One.\n1,Two.\n1,One.\n"))
    assert "Row 3: The id '1' already belongs" in result.stderr
    assert stored(any_desk) == ["One."]


def test_a_dry_run_prints_the_claims_and_stores_none(desk, cli, save):
    result = cli(
        "claims",
        "import",
        save("a.csv", "post,date\nRents rose.,03/04/2026\n"),
        "--dry-run",
        "--column",
        "post",
        "--date-order",
        "day-first",
    )
    assert json.loads(result.stdout) == {"claim": "Rents rose.", "date": "2026-04-03"}
    assert stored(desk) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("claim,date\n" + "One.,\n" * 15 + "Two.,03/04/2026\n", "--date-order"),
        ("claim\n", "no claims"),
    ],
    ids=["ambiguous", "empty"],
)
def test_a_fault_of_the_whole_file_imports_none_of_it(
    desk, cli, save, small_transactions, content, cause
):
    result = cli("claims", "import", save("a.csv", content))
    assert result.exit_code == 1
    assert cause in result.stderr
    assert stored(desk) == []


def interrupt(position):
    raise KeyboardInterrupt


def test_an_interrupted_import_resumes_in_its_own_batch(any_desk, cli, save, small_transactions):
    path, options = save("a.txt", MANY), ReadOptions("a.txt")
    batch = imports.open_batch(any_desk, path, options, 25)
    with pytest.raises(KeyboardInterrupt):
        imports.read_into(any_desk, batch, path, options, on_position=interrupt)
    assert batches.batch_of(any_desk, batch.id)["status"] == "interrupted"
    result = cli("claims", "import", path)
    assert (result.stdout.strip(), stored(any_desk)) == (batch.id, MANY.splitlines())
    assert "15 added, 10 already stored" in result.stderr


def test_an_upload_waits_for_answers_and_for_agreement(any_desk):
    batch = uploaded(any_desk, "post,date\nRents rose.,03/04/2026\n", preview=True)
    assert batch["preview"] == {"question": "column", "columns": ["post", "date"]}
    for answer in ({"column": "post"}, {"date_order": "month-first"}):
        uploads.choose(any_desk, batch["id"], **answer, preview=True)
        uploads.read_uploads(any_desk)
    preview = batches.batch_of(any_desk, batch["id"])["preview"]
    assert preview["first_claims"] == [{"claim": "Rents rose.", "date": "2026-03-04"}]
    assert stored(any_desk) == []

    uploads.choose(any_desk, batch["id"])
    with pytest.raises(InputError, match="not waiting"):
        uploads.choose(any_desk, batch["id"])
    uploads.read_uploads(any_desk)
    assert stored(any_desk, "date") == ["2026-03-04"]
    with any_desk.database.read() as connection:
        assert not connection.execute(upload_parts.select()).all()


def test_the_claims_imported_from_an_address_are_those_previewed(on_loopback, desk):
    on_loopback.pages["/a.txt"] = "Rents rose."
    batch_id = uploads.upload(desk, Kind.CLAIMS, f"{on_loopback.url}/a.txt", preview=True)
    uploads.read_uploads(desk)
    on_loopback.pages["/a.txt"] = "Something else."
    uploads.choose(desk, batch_id)
    uploads.read_uploads(desk)
    assert stored(desk) == ["Rents rose."]


def test_another_worker_resumes_an_upload(any_desk, small_transactions, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(any_desk, "wake", lambda: interrupt(0))
        uploaded(any_desk, MANY, "a.txt")
    assert len(stored(any_desk)) == 10
    uploads.read_uploads(any_desk)
    (batch,) = batches.list_batches(any_desk)
    assert (batch["added"], batch["known"], stored(any_desk)) == (25, 0, MANY.splitlines())


def test_a_file_that_kills_its_workers_fails_and_can_be_retried(desk):
    batch_id = uploads.upload(desk, Kind.CLAIMS, io.BytesIO(b"Rents rose."), name="a.txt")
    with desk.database.write() as connection:
        connection.execute(batch_table.update().values(attempts=uploads.MAX_ATTEMPTS))
    uploads.read_uploads(desk)
    assert "stopped each time" in batches.batch_of(desk, batch_id)["error"]
    batches.retry(desk, batch_id)
    uploads.read_uploads(desk)
    assert stored(desk) == ["Rents rose."]


def test_cancel_keeps_the_verdicts_reached_and_retry_does_the_rest(any_desk):
    batch_id = uploaded(any_desk, MANY, "a.txt")["id"]
    RetrievalStage(any_desk).work_batch()
    done = ModelStage(any_desk, StandIn).work_batch()
    assert batches.batch_of(any_desk, batch_id)["seconds_left"] > 0
    batches.cancel(any_desk, batch_id)
    batch = batches.batch_of(any_desk, batch_id)
    assert (batch["status"], batch["done"], batch["failed"]) == ("cancelled", done, 25 - done)
    batches.retry(any_desk, batch_id)
    drain(any_desk)
    batch = batches.batch_of(any_desk, batch_id)
    assert (batch["status"], batch["done"], batch["seconds_left"]) == ("done", 25, None)


def test_cancel_stops_the_reading(desk, save, small_transactions):
    path, options = save("a.txt", MANY), ReadOptions("a.txt")
    batch = imports.open_batch(desk, path, options, 25)
    imports.read_into(
        desk, batch, path, options, on_position=lambda _: batches.cancel(desk, batch.id)
    )
    assert stored(desk, "status") == ["failed"] * 10


def test_importing_a_cancelled_file_again_revives_its_claims(desk):
    batches.cancel(desk, uploaded(desk, MANY, "a.txt")["id"])
    batch = uploaded(desk, MANY, "a.txt")
    assert batch["unfinished"] == 25
    with desk.database.read() as connection:
        assert len(review_queue.matching(connection, Filters(batch=batch["id"]))) == 25
    assert len(stored(desk)) == 25


def test_an_abandoned_upload_is_discarded(desk, monkeypatch):
    batch = uploaded(desk, TABLE, preview=True)
    uploads.discard_old_uploads(desk)
    assert batches.batch_of(desk, batch["id"])["status"] == "waiting"
    monkeypatch.setattr(uploads, "KEPT_FOR", -uploads.KEPT_FOR)
    uploads.discard_old_uploads(desk)
    with pytest.raises(InputError, match="no longer here"):
        batches.retry(desk, batch["id"])


def test_half_an_upload_is_never_imported(desk):
    class BrokenOff(io.BytesIO):
        def read(self, size):
            return super().read(size) or interrupt(0)

    with pytest.raises(KeyboardInterrupt):
        uploads.upload(desk, Kind.CLAIMS, BrokenOff(b"Rents rose by 4"), name="a.txt")
    (batch,) = batches.list_batches(desk)
    batches.cancel(desk, batch["id"])
    with pytest.raises(InputError, match="no longer here"):
        batches.retry(desk, batch["id"])

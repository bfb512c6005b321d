import io

import pytest

from claimdesk.services.feeds import poll_due_feeds
from claimdesk.services.uploads import read_uploads
from tests.intake.sites import Site, rss
from tests.standin import drain

BATCHES = "/api/v1/batches"
REPORTS = "/api/v1/reports"


@pytest.fixture
def publisher(home, monkeypatch):
    with Site() as site:
        monkeypatch.setenv("CLAIMDESK_INTERNAL_HOSTS", site.host)
        yield site


def upload(api, content, name="claims.csv", headers=None, **fields):
    form = {"file": (io.BytesIO(content.encode()), name), **fields}
    return api.post(BATCHES, data=form, headers=headers)


def after_reading(desk, api, reply):
    read_uploads(desk)
    return api.get(f"{BATCHES}/{reply.json['id']}").json


def test_a_file_is_read_in_the_background_and_can_be_cancelled_and_retried(any_desk, any_api):
    reply = upload(any_api, f"claim;source\nRents rose 4,5%;X\n{'x' * 2001};Y\nBuses ran;Z\n")
    path = f"{BATCHES}/{reply.json['id']}"
    assert (reply.status_code, reply.json["added"]) == (202, 0)

    batch = after_reading(any_desk, any_api, reply)
    assert (batch["status"], batch["added"]) == ("checking", 2)
    assert [error["row"] for error in batch["errors"]] == [3]
    assert any_api.post(f"{path}/cancel").json["failed"] == 2
    assert any_api.post(f"{path}/retry").json["unfinished"] == 2
    drain(any_desk)

    assert any_api.get(path).json["verdicts"]["not_enough_evidence"] == 2
    listed = any_api.get("/api/v1/claims", query_string={"batch": batch["id"]}).json
    assert [claim["claim"] for claim in listed["items"]] == ["Rents rose 4,5%", "Buses ran"]


def test_a_question_about_the_file_is_answered_by_confirming(desk, api):
    reply = upload(api, "claim,date\nRents rose,03/04/2026\n")
    assert after_reading(desk, api, reply)["preview"]["question"] == "date_order"

    api.post(f"{BATCHES}/{reply.json['id']}/confirm?date_order=day-first")

    assert after_reading(desk, api, reply)["added"] == 1
    assert api.get("/api/v1/claims").json["items"][0]["date"] == "2026-04-03"


def test_a_preview_imports_nothing(desk, api):
    batch = after_reading(desk, api, upload(api, "claim\nRents rose\n", preview="true"))
    assert (batch["status"], batch["preview"]["claims"], batch["added"]) == ("waiting", 1, 0)


def test_a_large_upload_sent_twice_with_a_key_is_one_batch(api):
    content, key = "claim\n" + "Rents rose\n" * 300_000, {"Idempotency-Key": "upload-1"}
    first, again = upload(api, content, headers=key), upload(api, content, headers=key)
    second = upload(api, "claim\nOther\n")

    assert (first.status_code, again.json) == (202, first.json)
    assert upload(api, content + "More\n", headers=key).status_code == 422
    page = api.get(f"{BATCHES}?limit=1").json
    last = api.get(f"{BATCHES}?limit=1&cursor={page['next_cursor']}").json
    assert [page["items"][0]["id"], last["items"][0]["id"]] == [second.json["id"], first.json["id"]]
    assert last["next_cursor"] is None


def test_reports_are_added_searched_read_and_removed(any_desk, any_api):
    added = any_api.post(REPORTS, json={"id": "a/b", "text": "The ferry ran.\r\n"})
    many = [{"text": "Rents rose.", "published": "2026-01-02"}, {"text": " "}]
    bulk = any_api.post("/api/v1/bulk/reports", json={"reports": many}).json
    after_reading(any_desk, any_api, upload(any_api, "Trams ran.", "trams.txt", kind="reports"))

    assert added.status_code == 201
    assert (bulk["added"], bulk["items"][1]["error"]) == (1, "The report's text is empty.")
    assert len(any_api.get(REPORTS).json["items"]) == 3
    assert [report["id"] for report in any_api.get(f"{REPORTS}?q=ferry").json["items"]] == ["a/b"]
    assert any_api.get(f"{REPORTS}/a%2Fb").json["text"] == "The ferry ran.\r\n"
    assert any_api.delete(f"{REPORTS}/a%2Fb").status_code == 204
    assert any_api.get(f"{REPORTS}/a%2Fb").status_code == 404


def test_an_address_is_imported_once_or_followed(publisher, desk, api):
    publisher.pages["/once.txt"] = "Buses ran on time"
    publisher.pages["/feed"] = rss("<title>Rents rose</title>")

    once = api.post(BATCHES, data={"url": f"{publisher.url}/once.txt"})
    feed = api.post("/api/v1/feeds", json={"kind": "claims", "url": f"{publisher.url}/feed"}).json
    poll_due_feeds(desk)

    assert after_reading(desk, api, once)["added"] == 1
    path = f"/api/v1/feeds/{feed['id']}"
    assert api.get(path).json["added"] == 1
    assert api.post(f"{path}/poll").json["seconds_to_next_poll"] == 0
    assert api.delete(path).status_code == 204
    assert api.get("/api/v1/feeds").json == {"items": []}


def test_sources_change_only_where_asked(api):
    api.patch("/api/v1/sources", json={"blocked_domains": ["https://www.Example.com/x"]})
    sources = api.patch("/api/v1/sources", json={"published_by_claim_date": True}).json
    assert (sources["blocked_domains"], sources["wikipedia"]) == (["example.com"], False)
    assert api.get("/api/v1/sources").json["published_by_claim_date"]

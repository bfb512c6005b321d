from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
import requests

from claimdesk.domain import Role, Unavailable
from claimdesk.services import idempotency
from claimdesk.services.results import result_of
from tests.standin import drain

CLAIMS = "/api/v1/claims"
BULK = "/api/v1/bulk/claims"
KEY = {"Idempotency-Key": "try-1"}


def stored(api):
    return api.get(CLAIMS).json["items"]


def test_a_claim_goes_in_and_its_spans_match_the_report(any_desk, any_api, add_bridge):
    add_bridge(any_desk)
    claim = {"id": "https://x.example/a?b#c", "claim": "The harbour bridge shut\0 in May."}
    extra = {"date": "2026-05-02", "tag": "roads", "metadata": {"n": 1}}

    accepted = any_api.post(CLAIMS, json=claim | extra)
    drain(any_desk)
    result = any_api.get(f"{CLAIMS}/{quote(claim['id'], safe='')}").json

    assert (accepted.status_code, accepted.json["status"]) == (202, "queued")
    assert result == result_of(any_desk, claim["id"])
    assert (result["verdict"], result["metadata"]) == ("refuted", {"tag": "roads", "n": 1})
    (span,) = result["evidence"]
    report = any_api.get(f"/api/v1/reports/{span['report']}").json
    assert report["text"][span["start"] : span["end"]] == span["text"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ('{"claim": "  "}', 422, "The claim is empty."),
        (f'{{"claim": "{"x" * 2001}"}}', 422, "2,001 characters"),
        ('{"text": "Rents rose."}', 422, "claim: Field required"),
        ('{"claim": "a", "date": "03/04/2026"}', 422, "YYYY-MM-DD"),
        ('{"claim": "a", "id": true}', 422, "id"),
        ('{"claim": "a", "x": ' + "[" * 50 + "]" * 50 + "}", 422, "nested"),
        ("[" * 100_000, 400, "valid JSON"),
        ('{"claim": ', 400, "valid JSON"),
        (b'{"claim": "\xe9"}', 400, "UTF-8"),
        ("x" * 3_000_000, 413, "limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_the_one_error_form_and_stores_nothing(api, body, status, cause):
    reply = api.post(CLAIMS, data=body, content_type="application/json")

    assert reply.status_code == status
    assert set(reply.json["error"]) == {"code", "message", "fields"}
    assert cause in reply.json["error"]["message"]
    assert stored(api) == []


def test_half_an_emoji_and_nan_are_stored_as_json_can_hold_them(any_api):
    body = '{"claim": "Cut off \\ud83d", "score": NaN}'
    result = any_api.post(CLAIMS, data=body, content_type="application/json").json
    assert (result["claim"], result["metadata"]) == ("Cut off \ufffd", {"score": None})


def test_bulk_keeps_the_good_claims_and_says_what_became_of_each(any_api):
    claims = [
        {"id": 1, "claim": "One"},
        {"id": "2", "claim": ""},
        {"id": "1", "claim": "One"},
        {"id": "1", "claim": "Another"},
        {"claim": "No id"},
    ]
    reply = any_api.post(BULK, json={"claims": claims}).json

    outcomes = [item["outcome"] for item in reply["items"]]
    assert outcomes == ["added", "refused", "known", "refused", "added"]
    assert (reply["added"], reply["known"], reply["refused"]) == (2, 1, 2)
    assert [claim["id"] for claim in stored(any_api)] == ["1", reply["items"][4]["id"]]
    assert any_api.post(BULK, json={"claims": claims[1:2]}).json["refused"] == 1


@pytest.mark.parametrize("newest_first", [False, True])
def test_cursors_give_each_claim_once_while_more_arrive(any_api, newest_first):
    any_api.post(BULK, json={"claims": [{"id": n, "claim": "A"} for n in range(6)]})
    query = {"limit": 2, "newest_first": newest_first}
    pages = [any_api.get(CLAIMS, query_string=query).json]
    any_api.post(CLAIMS, json={"id": 6, "claim": "A"})
    while cursor := pages[-1]["next_cursor"]:
        pages.append(any_api.get(CLAIMS, query_string=query | {"cursor": cursor}).json)

    seen = "".join(claim["id"] for page in pages for claim in page["items"])
    assert seen == ("543210" if newest_first else "0123456")


@pytest.mark.parametrize("query", ["verdcit=refuted", "cursor=x", "limit=501", "since=yesterday"])
def test_a_mistyped_filter_is_refused_rather_than_ignored(api, query):
    reply = api.get(f"{CLAIMS}?{query}")
    assert (reply.status_code, list(reply.json["error"]["fields"])) == (422, [query.split("=")[0]])


def test_an_idempotency_key_replays_one_request_of_one_user(api, api_as):
    assert api.post(CLAIMS, json={"claim": ""}, headers=KEY).status_code == 422
    first = api.post(CLAIMS, json={"claim": "Once"}, headers=KEY)
    again = api.post(CLAIMS, json={"claim": "Once"}, headers=KEY)
    changed = api.post(CLAIMS, json={"claim": "Changed"}, headers=KEY)
    other = api_as(Role.SUBMITTER).post(CLAIMS, json={"claim": "Once"}, headers=KEY)

    assert (again.status_code, again.json) == (202, first.json)
    assert "Idempotent-Replayed" in again.headers and "Idempotent-Replayed" not in first.headers
    assert changed.status_code == 422
    assert [claim["id"] for claim in stored(api)] == [first.json["id"], other.json["id"]]


def test_concurrent_retries_store_one_claim(any_api):
    def send(_):
        client = any_api.application.test_client()
        headers = KEY | {"Authorization": f"Bearer {any_api.token}"}
        return client.post(CLAIMS, json={"claim": "Once"}, headers=headers)

    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(send, range(24)))

    (claim,) = stored(any_api)
    assert {reply.status_code for reply in replies} <= {202, 409}
    assert {reply.json["id"] for reply in replies if reply.status_code == 202} == {claim["id"]}


def test_a_retry_after_a_failure_past_the_commit_adds_nothing(desk, api, monkeypatch):
    def fail(*_):
        raise Unavailable("The server at an internal address has gone.")

    with monkeypatch.context() as patch:
        patch.setattr(desk, "wake", fail)
        failed = api.post(CLAIMS, json={"claim": "Once"}, headers=KEY)
    retried = api.post(CLAIMS, json={"claim": "Once"}, headers=KEY)

    assert failed.status_code == 503 and "internal" not in failed.text
    assert [claim["id"] for claim in stored(api)] == [retried.json["id"]]


def test_only_old_keys_are_forgotten(desk, api, monkeypatch):
    def id_after_the_chore():
        idempotency.forget_old_idempotency_keys(desk)
        return api.post(CLAIMS, json={"claim": "Once"}, headers=KEY).json["id"]

    first = id_after_the_chore()
    assert id_after_the_chore() == first
    monkeypatch.setattr(idempotency, "KEPT_FOR", 0 * idempotency.KEPT_FOR)
    assert id_after_the_chore() != first


def test_an_id_of_dots_has_a_path(api, site):
    api.post("/api/v1/claims", json={"id": "..", "claim": "Rents rose."})
    headers = {"Authorization": f"Bearer {api.token}"}
    assert requests.get(f"{site}/api/v1/claims/..%20", headers=headers).json()["id"] == ".."

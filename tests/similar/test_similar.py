import json

import pytest

from claimdesk.domain import Claim
from claimdesk.evaluation.scratch import queue_claims
from claimdesk.services.matching import plain_words
from claimdesk.services.similar import request_similar, similar_claims
from claimdesk.storage import inquiries
from claimdesk.worker.inquiries import InquiryWorker
from tests.standin import StandIn

CHECKED = [
    Claim("The Marrowby harbour bridge closed in May.", "bridge"),
    Claim("Tollmere's tap water contains dangerous levels of lead.", "water"),
    Claim("A photograph shows a dog.", "dog", title="Does a giant dog weigh 450 pounds?"),
    Claim("Physicians recommend vaccinating infants.", "vaccines"),
]


def test_the_command_finds_matches_by_words_title_and_meaning(desk, cli):
    queue_claims(desk, CHECKED)
    posts = {
        "water": "don't drink it!! #TollmereWater is full of lead https://t.example/x",
        "dog": "450-pound hound 😱",
        "vaccines": "Doctors say babies should get their shots",
        "nothing": "Quarterly zinc futures (AND bonds*) slid overnight",
    }
    lines = "".join(json.dumps({"id": id_, "claim": text}) + "\n" for id_, text in posts.items())
    result = cli("claims", "similar", input=lines)
    found = {row["id"]: row["matches"][:1] for row in map(json.loads, result.stdout.splitlines())}
    assert found == {"water": ["water"], "dog": ["dog"], "vaccines": ["vaccines"], "nothing": []}


def test_an_empty_desk_has_no_matches(desk, cli):
    result = cli("claims", "similar", input='{"id": "a", "claim": "Anything."}\n')
    assert json.loads(result.stdout)["matches"] == []


def test_a_page_asks_and_a_worker_answers(any_desk):
    queue_claims(any_desk, [Claim("Marrowby shut its harbour bridge during May.", "new"), *CHECKED])
    worker = InquiryWorker(any_desk, StandIn)
    assert request_similar(any_desk, 1)
    assert worker.answer_one()
    assert not request_similar(any_desk, 1)
    assert not worker.answer_one()
    with any_desk.database.read() as connection:
        found = [row.id for row in similar_claims(connection, 1)]
    assert found[0] == "bridge"
    assert "new" not in found


def test_a_page_shows_nothing_rather_than_a_claim_that_shares_a_name(desk, cli):
    text = "Marrowby's harbour master doubled her own salary."
    queue_claims(desk, CHECKED)
    assert json.loads(cli("claims", "similar", input=text).stdout)["matches"] == ["bridge"]
    queue_claims(desk, [Claim(text, "new")])
    key = len(CHECKED) + 1
    request_similar(desk, key)
    assert InquiryWorker(desk, StandIn).answer_one()
    with desk.database.read() as connection:
        assert similar_claims(connection, key) == []


def test_an_inquiry_that_kills_workers_ends_with_an_error(any_desk, monkeypatch):
    monkeypatch.setattr(inquiries, "LEASE_SECONDS", -1)
    with any_desk.database.write() as connection:
        inquiries.ask(connection, inquiries.Kind.SIMILAR, 1)
        taken = [inquiries.take(connection) is not None for _ in range(3)]
        assert taken == [True, True, False]
        assert "stopped" in inquiries.find(connection, inquiries.Kind.SIMILAR, 1).error


@pytest.mark.parametrize(
    ("post", "words"),
    [("#SaveTheNHS2026 now https://t.example/a", "Save The NHS2026 now"), ("@user", "@user")],
)
def test_plain_words(post, words):
    assert plain_words(post) == words

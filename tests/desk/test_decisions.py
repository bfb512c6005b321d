import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from claimdesk.domain import Report
from claimdesk.services.indexing import store_reports
from claimdesk.services.results import result_of
from claimdesk.storage.tables import review as tables
from tests.desk.world import actions, dossier, seen, set_policy, text_of
from tests.standin import drain


@pytest.fixture
def desk(any_desk):
    return any_desk


def markup(page):
    blocks = re.findall(r'<script type="application/ld\+json">(.*?)</script>', page.text)
    return [json.loads(block) for block in blocks]


def test_an_override_needs_a_reason_and_its_own_explanation(desk, keys, ana):
    key = keys["bridge"]
    rationale = dossier(desk, key).rationale
    for fields, cause in [
        ({"explanation": "It shut.", "reason": " "}, "Give a reason"),
        ({"explanation": rationale, "reason": "Old report."}, "still argues"),
        ({"explanation": "x" * 10_001, "reason": "Old report."}, "limit is 10,000"),
    ]:
        response = ana.act(key, "decide", rating="Supported", **fields)
        assert (response.status_code, cause in response.text) == (400, True)
        assert fields["explanation"] in text_of(response)
    assert result_of(desk, "bridge")["review"] is None

    ana.decide(key, "Supported", "It shut.\r\nFor\0 good.", "Old report.")
    result = result_of(desk, "bridge")
    assert (result["verdict"], result["review"]["verdict"]) == ("refuted", "supported")
    assert result["review"]["explanation"] == "It shut.\nFor good."
    assert actions(desk, key) == ["overrode the suggestion"]


def test_of_two_who_decide_at_once_one_is_told(desk, keys, ana, ben):
    key = keys["bridge"]
    form = {"seen": seen(desk, key), "rating": "Refuted"}
    with ThreadPoolExecutor() as pool:
        sent = {
            words: pool.submit(who.act, key, "decide", explanation=words, **form)
            for who, words in ((ana, "By Ana."), (ben, "By Ben."))
        }
    by_status = {answer.result().status_code: words for words, answer in sent.items()}
    assert dossier(desk, key).decision.explanation == by_status[303]
    assert f"{by_status[409]}</textarea>" in sent[by_status[409]].result().text


def test_a_new_run_never_replaces_a_decision(desk, keys, ana):
    key = keys["comet"]
    ana.decide(key, "Not enough evidence")
    ana.do(key, "publish")
    ana.do(key, "run")
    drain(desk)
    assert key not in ana.queue()
    assert ana.queue("state=new_reports") == []

    before = seen(desk, key)
    store_reports(desk, [Report("sky", "Astronomers spotted three comets.")])
    assert ana.queue("state=new_reports") == [key]
    ana.bulk("run", [], "state=new_reports", all="on")
    drain(desk)

    result = result_of(desk, "comet")
    assert result["verdict"] == "supported"
    assert result["review"]["published"]["verdict"] == "not_enough_evidence"
    assert ana.queue()[0] == key
    same = {"rating": "Not enough evidence", "explanation": "We checked."}
    assert ana.act(key, "decide", seen=before, **same).status_code == 409
    ana.do(key, "decide", **same)
    assert key not in ana.queue()
    assert result_of(desk, "comet")["review"] == result["review"]
    assert actions(desk, key)[-2:] == ["returned this to the queue", "kept the decision"]


def test_publishing_correcting_and_withdrawing_are_visible(desk, app, keys, ana):
    set_policy(desk, public_verdicts=True, desk_name="Harbour Checks")
    key, visitor = keys["bridge"], app.test_client()
    assert "Nobody has decided" in ana.act(key, "publish").text
    ana.decide(key, "Refuted", "It stayed open [1]. </script>")
    ana.do(key, "publish")
    path = result_of(desk, "bridge")["review"]["published"]["path"]
    (first,) = markup(visitor.get(path))
    assert first["url"] == f"http://localhost{path}"
    assert first["author"]["name"] == "Harbour Checks"
    assert first["reviewRating"]["ratingExplanation"] == "It stayed open [1]. </script>"

    ana.decide(key, "Mixed", "One lane shut.")
    assert markup(visitor.get(path)) == [first]
    assert "Tell readers" in ana.act(key, "publish").text
    ana.do(key, "publish", correction="We missed a lane.")
    page = visitor.get(path)
    assert markup(page)[0]["reviewRating"]["alternateName"] == "Mixed"
    assert all(words in page.text for words in ("Corrected on", "We missed a lane.", "Refuted"))
    assert visitor.get("/verdicts").text.count(path) == 1

    ana.do(key, "withdraw", withdrawal="Our source was wrong.")
    page = visitor.get(path)
    assert (markup(page), "One lane shut." in page.text) == ([], False)
    assert "Our source was wrong." in page.text
    assert path not in visitor.get("/verdicts").text
    assert result_of(desk, "bridge")["review"]["published"] is None


def test_a_sign_off_comes_from_someone_who_did_not_write_the_decision(desk, keys, ana, ben):
    set_policy(desk, second_sign_off=True)
    key = keys["bridge"]
    ana.decide(key, "Refuted")
    ana.do(key, "publish")
    ana.bulk("publish", [key])
    assert dossier(desk, key).review.published_key is None
    assert (ana.next() != key, ben.next()) == (True, key)

    before_the_edit = seen(desk, key)
    ben.decide(key, "Refuted", "Better words.")
    ben.do(key, "publish")
    assert ana.act(key, "publish", seen=before_the_edit).status_code == 409
    assert dossier(desk, key).review.published_key is None
    ana.do(key, "publish")
    assert result_of(desk, "bridge")["review"]["published"]["explanation"] == "Better words."
    assert actions(desk, key)[-1] == "signed off and published"


def test_the_database_refuses_to_edit_the_record(desk, keys, ana):
    ana.decide(keys["bridge"], "Refuted")
    ana.do(keys["bridge"], "publish")
    for table in (tables.history, tables.decisions, tables.publications):
        refused = pytest.raises(sa.exc.IntegrityError, match="cannot be edited")
        with refused, desk.database.write() as connection:
            connection.execute(table.update().values(claim_key=keys["ferry"]))

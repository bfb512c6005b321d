import gzip
import io
import json
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimdesk.domain import Report
from claimdesk.models.training import examples
from claimdesk.services.evidence import locate
from claimdesk.services.indexing import store_reports
from claimdesk.services.results import result_of
from tests.desk.world import REPORTS, dossier
from tests.intake.sites import Site, article
from tests.standin import drain


@given(st.text("ab🌉 \r\n.(", min_size=1), st.data())
def test_a_selection_is_found_where_it_was_made(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    selected = text[start : data.draw(st.integers(start + 1, len(text)))]
    if words := selected.strip():
        first = start + selected.index(words)
        assert locate(text, words.replace("\r\n", "\n"), start) == (first, first + len(words))


def test_a_rejected_span_stays_rejected_and_cannot_be_cited(desk, keys, ana):
    key = keys["school"]
    first, second = dossier(desk, key).exhibits
    ana.do(key, "mark", number=1)
    ana.do(key, "run")
    drain(desk)
    assert (
        "which is rejected" in ana.act(key, "decide", rating="Mixed", explanation="See [1].").text
    )
    ana.decide(key, "Mixed", "See [2].")
    assert [s["text"] for s in result_of(desk, "school")["review"]["evidence"]] == [second.text]
    ana.do(key, "mark", number=1, stance=first.stance)
    assert "evidence has changed" in ana.act(key, "publish").text


def test_citations_keep_their_spans_when_a_new_run_finds_others(desk, keys, ana):
    key = keys["bridge"]
    ana.decide(key, "Refuted", "It stayed open [1].")
    ana.do(key, "attach", source="Police closed the harbour bridge at noon.", title="Police log")
    drain(desk)
    now = dossier(desk, key)
    assert [e.title for e in now.exhibits] == ["Bridge", "Police log"]
    assert now.run.rationale.endswith("noon. [1]")
    assert now.rationale.endswith("noon. [2]")


def test_a_span_must_quote_its_report(keys, ana):
    response = ana.act(keys["ferry"], "add_span", report="ferry", quote="Free!", stance="refutes")
    assert "does not contain" in response.text


@pytest.fixture
def news(monkeypatch, home):
    with Site() as site:
        monkeypatch.setenv("CLAIMDESK_INTERNAL_HOSTS", site.host)
        yield site


def test_attaching_a_link(news, desk, keys, ana):
    story = "Astronomers spotted two comets from the hill. " + "The night was clear and cold. " * 9
    news.pages["/sky"] = article("Night sky", story)
    assert ana.act(keys["comet"], "attach", source=f"{news.url}/gone").status_code == 400
    ana.do(keys["comet"], "attach", source=f"{news.url}/sky")
    drain(desk)
    assert result_of(desk, "comet")["evidence"][0]["url"] == f"{news.url}/sky"


def test_decisions_export_as_a_set_that_evaluate_and_train_read(desk, keys, ana, cli, tmp_path):
    folder = tmp_path / "labels"
    assert "No claim has been decided" in cli("claims", "labels", folder).stderr
    ana.do(keys["bridge"], "add_span", report="bridge", quote="Tolls rise", stance="neutral")
    ana.decide(keys["bridge"], "Refuted", "It stayed open [1].")
    ana.decide(keys["school"], "Supported")
    ana.bulk("accept", [keys["ferry"]])
    store_reports(desk, [Report("school-2", "Rewritten.")])

    assert cli("claims", "labels", folder).exit_code == 0
    reports = examples.read_reports(folder / "reports.jsonl.gz")
    bridge, school = examples.read_examples(folder / "claims.jsonl.gz", reports, "desk")
    assert (bridge.label, bridge.explanation) == ("refuted", "It stayed open.")
    quoted = [REPORTS[0].text[span.start : span.end] for span in bridge.evidence]
    assert quoted == ["The harbour bridge did not close.", "Tolls rise"]
    assert [span.report for span in school.evidence] == ["school-1"]
    evaluated = cli("evaluate", folder / "claims.jsonl.gz", "--json", "--html", tmp_path / "e.html")
    assert json.loads(evaluated.stdout)[0]["claims"] == 2
    assert "exists already" in cli("claims", "labels", folder).stderr

    with ana.client.get("/labels.zip") as download:
        zipped = ZipFile(io.BytesIO(download.data)).read("labels/claims.jsonl.gz")
    assert gzip.decompress(zipped) == gzip.decompress((folder / "claims.jsonl.gz").read_bytes())


def test_an_explanation_cannot_cite_a_span_that_is_not_there(keys, ana):
    page = ana.act(keys["school"], "decide", rating="Mixed", explanation="See [9].")
    assert "cites [9], which is no span" in page.text

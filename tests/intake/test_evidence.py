import datetime as dt
import json

import pytest

from claimdesk.domain import Claim, InputError, Report
from claimdesk.services import indexing, sources
from claimdesk.services.indexing import store_reports
from claimdesk.services.results import result_of
from claimdesk.services.submission import submit
from claimdesk.storage.tables.core import runs
from tests.intake.sites import article, rss
from tests.standin import drain

CLAIM = "The harbour bridge closed."
STORY = "The harbour bridge closed on Monday after a ship struck a pier. Ferries will run instead."


def read_for(desk, **fields):
    """The reports that reach the models for the claim, and the result's notice."""
    claim_id = submit(desk, Claim(CLAIM, **fields))
    drain(desk)
    with desk.database.read() as connection:
        run = connection.execute(runs.select().order_by(runs.c.key.desc())).first()
    return sorted(run.reports_read), result_of(desk, claim_id)["notice"]


def test_reports_come_from_folders_and_addresses_once(on_loopback, any_desk, cli, save, tmp_path):
    save("papers/note.txt", "The ferry timetable changes in June.")
    save("papers/2026/rows.csv", "id;text\n1;Tolls rose 4,5%\n2;\n")
    save("papers/scan.pdf", "%PDF-1.4 cut")
    save("papers/photo.jpg", "")
    on_loopback.pages["/bridge"] = article("Bridge shut", STORY)
    arguments = ("reports", "add", tmp_path / "papers", f"{on_loopback.url}/bridge")

    result = cli(*arguments)
    assert result.exit_code == 1
    for message in ("3 added", "rows.csv, row 3", "scan.pdf is a damaged", "photo.jpg"):
        assert message in result.stderr
    assert "0 added, 3 already stored" in cli(*arguments).stderr
    found = json.loads(cli("reports", "search", "ship pier").stdout)
    assert (found["title"], found["published"]) == ("Bridge shut", "2026-03-04")

    on_loopback.pages["/bridge"] = article("Bridge shut", STORY, "It has since reopened.")
    assert "1 replaced" in cli(*arguments).stderr
    assert cli("reports", "remove", found["id"], "unknown").exit_code == 1
    assert "reopened" in cli("reports", "show", found["id"]).stdout
    cli("reports", "remove", found["id"])
    assert cli("reports", "search", "ship pier").stdout == ""


def test_one_id_for_two_texts_in_a_file_is_refused(desk, cli, save):
    result = cli("reports", "add", save("a.csv", "id,text\n1,One.\n1,Two.\n"))
    assert "row 3: An earlier row has the id '1'" in result.stderr
    assert json.loads(cli("reports", "show", "1").stdout)["text"] == "One."


def test_a_feeds_summaries_give_way_to_its_pages(on_loopback, desk, cli):
    on_loopback.pages["/bridge"] = article("Bridge", STORY)
    on_loopback.pages["/feed"] = rss(
        "<title>Bridge</title><link>/bridge</link><description>Read on.</description>",
        "<title>Tolls</title><link>/gone</link><description>Tolls rose.</description>",
    )
    assert "summary was kept" in cli("reports", "add", f"{on_loopback.url}/feed").stderr
    found = cli("reports", "search", "bridge tolls").stdout.splitlines()
    assert {json.loads(line)["text"] for line in found} == {STORY, "Tolls rose."}


def test_copies_neither_count_twice_nor_crowd_out_other_reports(any_desk):
    copies = [Report(f"copy-{n:02}", f"{STORY}\nPaper {n}") for n in range(40)]
    other = Report("other", "The bridge is in fact open. " + "The tide came in as usual. " * 20)
    store_reports(any_desk, [*copies, other])
    (copy, last), _ = read_for(any_desk)
    assert (copy[:4], last) == ("copy", "other")


def test_two_editions_of_a_book_are_both_read_without_being_compared(desk):
    book = "The tide came in as usual. " * 10_000 + STORY
    store_reports(desk, [Report("first", book), Report("second", f"Second edition. {book}")])
    assert read_for(desk)[0] == ["first", "second"]


def test_long_reports_are_indexed_a_few_at_a_time(any_desk, monkeypatch):
    monkeypatch.setattr(indexing, "CHARACTERS_PER_COMMIT", 2 * len(STORY))
    commits = []
    monkeypatch.setattr(any_desk.report_index, "add", lambda some: commits.append(len([*some])))
    store_reports(any_desk, [Report(str(n), STORY * times) for n, times in enumerate((1, 1, 3, 1))])
    assert commits == [2, 1, 1]


@pytest.mark.parametrize("named", [False, True])
def test_blocked_domains_and_later_reports_are_left_out(desk, cli, named):
    day = dt.date(2026, 3, 4)
    about = {
        "blocked": {"url": "https://news.Rumour.example./1"},
        "no-scheme": {"url": "rumour.example/2"},
        "lookalike": {"url": "https://norumour.example/"},
        "same-day": {"published": day},
        "later": {"published": day + dt.timedelta(days=1)},
    }
    store_reports(
        desk, [Report(i, f"The harbour bridge closed, {i} says.", **about[i]) for i in about]
    )
    limit = {"reports": tuple(about)} if named else {}
    assert read_for(desk, date=day, **limit)[0] == sorted(about)
    cli("sources", "--block", "https://www.rumour.example/story", "--by-claim-date")
    assert read_for(desk, date=day, **limit)[0] == ["lookalike", "same-day"]
    assert read_for(desk, **limit)[0] == ["later", "lookalike", "same-day"]
    cli("sources", "--unblock", "Rumour.example", "--any-date")
    assert read_for(desk, date=day, **limit)[0] == sorted(about)


@pytest.mark.parametrize(
    "typed", ["*.bücher.example", "BÜCHER.example.", "http://bücher.example:80"]
)
def test_a_domain_is_stored_in_one_spelling(typed):
    assert sources.clean_domain(typed) == "xn--bcher-kva.example"


@pytest.mark.parametrize("typed", ["", "two words", "a..b", "[", "a\0b"])
def test_what_is_no_domain_is_refused(typed):
    with pytest.raises(InputError):
        sources.clean_domain(typed)

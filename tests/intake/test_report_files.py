import datetime as dt
import json

import pytest

from claimdesk.domain import InputError, Report
from claimdesk.intake.sources import folder_files
from claimdesk.intake.stories import are_copies, distinct_stories, fingerprint
from tests.intake.sites import article, rss

MARCH_4 = dt.date(2026, 3, 4)
OPEN = "The harbour bridge stayed open all year, the council said on Monday."
TOLLS = "Tolls paid for the repairs."


def pdf(*lines):
    drawn = "BT /F 11 Tf 14 TL 50 750 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
    return f"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length {len(drawn)}>> stream
{drawn}
endstream endobj
5 0 obj <</Title(Bridge stays open)/CreationDate(D:20260304090000Z)>> endobj
trailer <</Root 1 0 R/Info 5 0 R>>"""


def test_text_is_kept_exactly_apart_from_nul(reports_in):
    text = "  Open 😀 all year.\r\n\r\nTolls\0 fell.\r\n"
    row = {"id": 4, "text": text, "url": "https://example.org/", "published": "2026-03-04"}
    kept = text.replace("\0", "")
    assert reports_in("a.jsonl", json.dumps(row)) == [Report("4", kept, None, row["url"], MARCH_4)]
    assert reports_in("a.csv", f'text\r\n"{text}"\r\n')[0].text == kept
    (note,) = reports_in("Bridge note.txt", text)
    assert (note.text, note.title) == (kept, "Bridge note")


def test_a_report_without_an_id_gets_a_stable_one(reports_in):
    first = reports_in("a.csv", "text,url\nOne.,https://a.example\nTwo.,https://a.example\n")
    again = reports_in("b.jsonl", '{"text": "Two.", "url": "https://a.example"}')
    assert first[0].id != first[1].id == again[0].id


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", article("Bridge stays open", OPEN, TOLLS)),
        (
            "a.pdf",
            pdf("The harbour bridge stayed open all year, the", "council said on Monday.", TOLLS),
        ),
        (
            "a.md",
            "---\ntitle: Bridge stays open\ndate: 2026-03-04\n---\nThe **harbour** bridge stayed\n"
            f"open all year, the [council](https://example.org) said on Monday.\n\n- {TOLLS}\n",
        ),
        (
            "a.xml",
            rss(
                "<title>Bridge stays open</title><pubDate>4 Mar 2026 09:00 GMT</pubDate>"
                f"<content:encoded><![CDATA[<p>{OPEN}</p><p>{TOLLS}</p>]]></content:encoded>"
            ),
        ),
    ],
    ids=["html", "pdf", "markdown", "feed"],
)
def test_a_document_keeps_its_title_and_date_and_loses_its_markup(reports_in, name, content):
    (report,) = reports_in(name, content)
    assert report.text == f"{OPEN}\n\n{TOLLS}"
    assert (report.title, report.published) == ("Bridge stays open", MARCH_4)


def test_a_year_in_the_text_is_not_the_date_of_publication(reports_in):
    (report,) = reports_in("a.html", f"<html><body><p>{OPEN} It was built in 2019.</p></html>")
    assert report.published is None


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.pdf", pdf(), "OCR"), ("a.pdf", "%PDF-1.4 cut", "damaged"), ("a.txt", " \n", "no text")],
    ids=range(3),
)
def test_a_document_without_text_is_refused(reports_in, name, content, cause):
    with pytest.raises(InputError, match=cause):
        reports_in(name, content)


def test_a_folder_gives_its_documents_and_names_the_rest(save, tmp_path):
    wanted = [save("a.txt", "A."), save("deep/b.JSONL.gz", "")]
    photo = save("photo.jpg", "")
    save(".git/c.txt", "C.")
    save("~$d.xlsx", "")
    assert folder_files(tmp_path) == (wanted, [photo])


STORY = (
    "The council’s ferry carried 900 people on Sunday. It was the busiest day since the service "
    "began. Extra boats were hired from the island. Queues reached the fish market by noon. "
    "Officials will review the timetable in June."
)
CLAIM = "The ferry carried 900 people on Sunday."


def kept(*texts):
    reports = [Report(str(n), text) for n, text in enumerate(texts)]
    return [int(report.id) for report in distinct_stories(CLAIM, reports)]


def test_copies_of_a_story_count_once():
    copies = [STORY.replace("’", "'").upper(), f"By Staff\r\n{STORY}\r\nShare this.", STORY[:-46]]
    assert all(are_copies(fingerprint(STORY), fingerprint(copy)) for copy in copies)
    assert not are_copies(fingerprint(STORY), fingerprint(f"{STORY[:50]} {OPEN} {TOLLS}"))
    assert kept(STORY, *copies, OPEN) == [0, 4]


@pytest.mark.parametrize(
    "changed",
    [STORY.replace("900", "90"), f"{STORY} None of this is true.", f"{STORY} It wasn’t so."],
)
def test_a_copy_that_changes_the_facts_is_kept(changed):
    assert kept(STORY, changed) == [0, 1]


def test_a_page_is_read_in_the_encoding_that_it_names(reports_in):
    story = "Wałęsa said on Monday that the bridge in Gdańsk had stayed open all year."
    page = f'<html><head><meta charset="iso-8859-2"></head><body><p>{story}</p></body></html>'
    assert reports_in("a.html", page.encode("iso-8859-2"))[0].text == story


@pytest.mark.parametrize("name", ["a.md", "a.html"])
def test_a_raised_number_does_not_join_the_one_before(reports_in, name):
    story = '<p>It held 10<sup>6</sup> litres in 2020<sup><a href="#n">3</a></sup>, we found.</p>'
    assert reports_in(name, story)[0].text == "It held 10⁶ litres in 2020³, we found."


def test_a_short_line_in_a_pdf_cuts_no_sentence(reports_in):
    lines = ["The council said on Monday, in its yearly report, that", "it did not", "shut it."]
    assert reports_in("a.pdf", pdf(*lines))[0].text == " ".join(lines)


def test_a_document_that_opens_like_a_header_stays_whole(reports_in):
    text = "Report\tQ1\nRents rose\tby 4%.\nWages fell.\n"
    assert [report.text for report in reports_in("a.txt", text)] == [text]


def test_emphasis_and_links_cut_no_sentence_of_a_short_page(reports_in):
    page = '<html><body><p>It did <b>not</b> close in <a href="/may">May</a>.</p></body></html>'
    assert reports_in("a.html", page)[0].text == "It did not close in May."

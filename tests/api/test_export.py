import codecs
import csv
import datetime as dt
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimdesk.domain import Claim, Role
from claimdesk.services import spreadsheets
from claimdesk.services.results import result_of
from claimdesk.services.submission import submit
from claimdesk.web.downloads import EXPORTS_AT_ONCE
from tests.api.moderator import Moderator
from tests.standin import drain

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "{=1+1}", "＝1+1", '=HYPERLINK("x","y")']
CLOSED = "The harbour bridge did close in May."


def ids(output):
    return [json.loads(line)["id"] for line in output.splitlines()]


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode(), newline="")))


def workbook(cli):
    return openpyxl.load_workbook(io.BytesIO(cli("claims", "export", "--format=xlsx").stdout_bytes))


def sheet_rows(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_the_command_the_api_and_the_site_give_the_same_records(
    desk, cli, api, client_as, add_bridge
):
    add_bridge(desk)
    submit(desk, Claim(CLOSED, id="done", metadata={"note": "a\u2028b"}))
    drain(desk)
    submit(desk, Claim("Still queued", id="queued"))

    output = cli("claims", "export").stdout
    records = [json.loads(line) for line in output.splitlines()]

    assert records == [result_of(desk, "done"), result_of(desk, "queued")]
    assert [record["verdict"] for record in records] == ["refuted", None]
    assert api.get("/api/v1/export").text == output
    assert client_as().get("/export/file?format=jsonl&verdict=&since=").text == output
    assert api.get("/api/v1/claims").json["items"] == records


def test_filters(any_desk, cli, add_bridge):
    add_bridge(any_desk)
    rows = (
        f'{{"id": "a", "claim": "{CLOSED}", "date": "2020-05-01"}}\n{{"id": "b", "claim": "Odd"}}'
    )
    batch = cli("claims", "import", "-", "--wait", input=rows).stdout.strip()
    submit(any_desk, Claim("Later", id="c"))
    today = dt.datetime.now(dt.UTC).date()
    day = dt.timedelta(days=1)

    def exported(*filters):
        return ids(cli("claims", "export", *filters).stdout)

    assert exported("--batch", batch) == ["a", "b"]
    assert exported("--batch", batch, "--verdict", "refuted") == ["a"]
    assert exported("--status", "queued") == ["c"]
    assert exported("--since", today - day, "--until", today) == ["a", "b", "c"]
    assert exported("--until", today - 2 * day) == exported("--since", today + day) == []
    assert exported("--by-claim-date", "--since", "2020-05-01", "--until", "2020-05-01") == ["a"]
    unknown = cli("claims", "export", "--format=csv", "--batch", "b-none")
    assert (unknown.exit_code, unknown.stdout) == (1, "")
    assert "No batch has the id" in unknown.stderr


def test_no_cell_becomes_a_formula(desk, cli):
    for text in FORMULAS:
        submit(desk, Claim(text, id=text, speaker=text))

    for row in csv_rows(cli("claims", "export", "--format=csv").stdout_bytes):
        assert not any(cell.startswith(tuple("=+-@＝")) for cell in row.values())
        assert row["claim"].removeprefix("'") in FORMULAS
    sheet = workbook(cli)["Claims"]
    assert [row["claim"] for row in sheet_rows(sheet)] == FORMULAS
    assert {cell.data_type for row in sheet.rows for cell in row} <= {"s", "n"}


@given(st.text(st.sampled_from("=+-@ \t\r\n\",;'aé😀"), min_size=1))
def test_csv_keeps_any_text_and_at_most_puts_an_apostrophe_first(text):
    result = {"claim": text, "review": None, "probabilities": None, "evidence": [], "metadata": {}}
    (row,) = csv_rows(b"".join(spreadsheets.as_csv([result])))
    assert row["claim"] in (text, f"'{text}")
    assert not row["claim"].lstrip().startswith(tuple("=+-@"))


@pytest.mark.parametrize("text", ["<r>a</r>", "https://example.org/x", "007", "a\nb 😀 & <c>"])
def test_a_workbook_keeps_text_as_text(desk, cli, text):
    submit(desk, Claim(text))
    assert sheet_rows(workbook(cli)["Claims"])[0]["claim"] == text


@pytest.mark.parametrize("note", ["x" * 70_000, "😀" * 17_000], ids=["letters", "emoji"])
def test_a_cell_too_long_for_excel_is_marked_and_kept_whole_elsewhere(desk, cli, note):
    submit(desk, Claim("Long", id="long", metadata={"note": note}))

    book = workbook(cli)

    assert sheet_rows(book["Claims"])[0]["metadata"].endswith(spreadsheets.CONTINUED)
    parts = sheet_rows(book["Long cells"])
    assert {(part["id"], part["column"]) for part in parts} == {("long", "metadata")}
    assert json.loads("".join(part["text"] for part in parts)) == {"note": note}
    assert all(len(part["text"].encode("utf-16-le")) <= 2 * 32_767 for part in parts)


def test_rows_past_the_end_of_a_sheet_go_on_the_next(desk, cli, monkeypatch):
    monkeypatch.setattr(spreadsheets, "ROWS_PER_SHEET", 3)
    for number in range(5):
        submit(desk, Claim(f"Claim {number}", id=str(number)))

    book = workbook(cli)

    assert book.sheetnames == ["Claims", "Claims 2", "Claims 3"]
    assert [row["id"] for sheet in book for row in sheet_rows(sheet)] == list("01234")


def test_only_published_verdicts_become_claim_review(any_desk, cli, monkeypatch):
    monkeypatch.setenv("CLAIMDESK_PUBLIC_URL", "https://desk.example")
    for name in ("model", "draft", "published", "withdrawn"):
        submit(any_desk, Claim(f"The {name} claim </script>", id=name))
    drain(any_desk)
    moderator = Moderator(any_desk)
    moderator.decide("draft", "Refuted")
    moderator.publish("published", "Mixed")
    moderator.decide("published", "Supported")
    moderator.publish("withdrawn", "Refuted")
    moderator.withdraw("withdrawn", "We misread it.")

    output = cli("claims", "export", "--format=claimreview").stdout

    (review,) = json.loads(output)
    assert review["claimReviewed"] == "The published claim </script>"
    assert review["reviewRating"]["alternateName"] == "Mixed"
    assert review["url"].startswith("https://desk.example/verdicts/")
    assert "</script>" not in output
    read_back = cli("claims", "import", "-", "--dry-run", input=output).stdout
    assert json.loads(read_back)["claim"].startswith("The published claim")
    (row,) = csv_rows(cli("claims", "export", "--format=csv", "--published").stdout_bytes)
    assert (row["review_verdict"], row["published_verdict"]) == ("supported", "mixed")


def test_a_copy_of_a_published_claim_is_exported_as_published(any_desk, cli):
    for name, text in (("first", CLOSED), ("copy", CLOSED), ("other", "Rents rose.")):
        submit(any_desk, Claim(text, id=name))
    Moderator(any_desk).publish("first", "Refuted")

    assert ids(cli("claims", "export", "--published").stdout) == ["first", "copy"]
    assert len(json.loads(cli("claims", "export", "--format=claimreview").stdout)) == 1


def test_a_submitter_downloads_only_their_own_claims_without_drafts(desk, api_as):
    submitter = api_as(Role.SUBMITTER)
    submitter.post("/api/v1/claims", json={"id": "mine", "claim": "Mine"})
    submit(desk, Claim("Theirs", id="theirs"))
    Moderator(desk).decide("mine", "Refuted")

    assert ids(submitter.get("/api/v1/export").text) == ["mine"]
    for file_format in ("jsonl", "csv", "claimreview"):
        text = submitter.get(f"/api/v1/export?format={file_format}").text
        assert "Theirs" not in text and "We find" not in text


def test_csv_has_the_mark_for_excel_on_the_site_and_on_request(desk, cli, client_as):
    plain = cli("claims", "export", "--format=csv").stdout_bytes
    marked = codecs.BOM_UTF8 + plain

    assert plain.startswith(b"id,claim,")
    assert cli("claims", "export", "--format=csv", "--bom").stdout_bytes == marked
    assert client_as().get("/export/file?format=csv").data == marked


def test_exports_leave_threads_for_pages_and_give_their_places_back(api):
    running = [api.get("/api/v1/export?format=csv") for _ in range(EXPORTS_AT_ONCE)]

    refused = api.get("/api/v1/export")

    assert (refused.status_code, "Retry-After" in refused.headers) == (429, True)
    assert api.get("/api/v1/claims").status_code == 200
    for response in running:
        response.close()
    for _ in range(EXPORTS_AT_ONCE + 1):
        assert api.head("/api/v1/export", buffered=True).status_code == 200

import io

from playwright.sync_api import expect

from claimdesk.domain import Report, Role
from claimdesk.services.feeds import poll_due_feeds
from claimdesk.services.indexing import store_reports
from claimdesk.services.sources import sources_of
from claimdesk.services.uploads import read_uploads
from tests.standin import drain

STORY = "The harbour bridge was not closed in May. It was not closed, the <b>office</b> says."


def press(page, button):
    with page.expect_navigation():
        page.get_by_role("button", name=button).click()


def test_a_spreadsheet_is_previewed_imported_cancelled_and_resumed(desk, page_as, save):
    store_reports(desk, [Report("r", STORY)])
    table = "post;date\nThe harbour bridge closed.;03/04/2026\n<i>Rents</i> rose 4,5%;\n;1/1/26\n"
    page = page_as(Role.MODERATOR)
    page.goto("/batches")
    # Past the limit of an ordinary form.
    page.get_by_label("Files").set_input_files(
        save("march.csv", table + (" " * 1_000 + ";\n") * 2_200)
    )
    for button in ("Preview", "Use this column", "Day first"):
        press(page, button)
        read_uploads(desk)
    expect(page.get_by_text("<i>Rents</i> rose 4,5%")).to_be_visible()
    expect(page.get_by_text("3 Apr 2026")).to_be_visible()
    press(page, "Import 2 claims")
    read_uploads(desk)
    expect(page.get_by_text("0 of 2 checked")).to_be_visible()
    expect(page.get_by_role("row", name="4 The claim is empty.")).to_be_visible()
    press(page, "Cancel")
    press(page, "Resume")
    drain(desk)
    expect(page.get_by_role("row", name="Refuted 1")).to_be_visible()


def test_reports_are_added_found_read_and_removed(desk, page_as, save):
    page = page_as(Role.MODERATOR)
    page.get_by_role("link", name="Add some here").click()
    files = [save("Bridge.txt", STORY), save("Reprint.txt", f"{STORY}\nBy Staff")]
    page.get_by_label("Files").set_input_files(files)
    press(page, "Add")
    read_uploads(desk)
    expect(page.get_by_text("Reports added: 1")).to_have_count(2)
    page.goto("/reports")
    page.get_by_role("searchbox").fill('"staff (')
    press(page, "Search")
    page.get_by_role("link", name="Reprint").click()
    expect(page.get_by_role("article")).to_contain_text(STORY)
    expect(page.get_by_role("link", name="Bridge")).to_be_visible()
    page.get_by_text("Remove this report").click()
    press(page, "Remove it")
    expect(page.get_by_role("listitem")).to_have_count(1)


def test_an_empty_desk_offers_live_sources_to_its_admin(on_loopback, desk, client_as):
    admin = client_as(Role.ADMIN)
    assert "turn on Wikipedia" in admin.get("/").text
    assert "turn on Wikipedia" not in client_as(Role.MODERATOR).get("/").text
    refused = admin.post("/sources", data={"wikipedia": "on", "blocked_domains": "a.example\n!!"})
    assert (refused.status_code, "a.example" in refused.text) == (400, True)
    assert not sources_of(desk)["wikipedia"]
    admin.post("/sources", data={"wikipedia": "on", "blocked_domains": "a.example, b.example"})
    assert sources_of(desk)["blocked_domains"] == ["a.example", "b.example"]
    assert "no reports yet" not in admin.get("/").text


def test_the_feeds_page_shows_the_last_error_and_no_password(on_loopback, desk, client_as):
    admin = client_as(Role.ADMIN)
    admin.post("/feeds", data={"kind": "reports", "url": f"http://a:hunter2@{on_loopback.host}/"})
    poll_due_feeds(desk)
    page = admin.get("/feeds").text
    assert "answered HTTP 404" in page
    assert "hunter2" not in page


def test_a_bad_upload_says_why(desk, client_as):
    client = client_as(Role.MODERATOR)
    assert "Choose a file" in client.post("/batches").text
    assert "whole web address" in client.post("/reports", data={"url": "news.example"}).text
    batch = client.post("/batches", data={"file": (io.BytesIO(b"[{"), "a.json")}).location
    read_uploads(desk)
    assert "Line 1 is not valid JSON" in client.get(batch).text

import json
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from claimdesk.domain import Claim, Finding, Report, Role, Verdict
from claimdesk.services import submission
from claimdesk.services.indexing import store_reports
from claimdesk.storage import jobs
from claimdesk.web.app import create_app
from tests.standin import StandIn, drain

SPAN = "The harbour bridge did not <b>close</b>."
REPORT = Report(
    "r1", f"🌉🌉 Town news.\r\n\r\n{SPAN}\r\nMore soon.", "<i>Bridge</i>", "javascript:x"
)


def test_the_form_in_a_browser(desk, site, page_as):
    store_reports(desk, [REPORT])
    page = page_as(Role.SUBMITTER)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.get_by_label("Claim", exact=True).fill("The harbour bridge closed <script>x</script>")
    page.get_by_role("button", name="Check").click()
    expect(page.locator("[aria-current=step]")).to_have_text("Queued")

    drain(desk)

    expect(page.locator(".verdict h2")).to_have_text("Refuted")
    expect(page.locator("h1")).to_have_text("The harbour bridge closed <script>x</script>")
    assert page.locator("mark").text_content() == SPAN
    assert page.locator("blockquote").text_content() == REPORT.text
    assert page.locator("a[href^=javascript]").count() == 0
    page.locator(".citation").click()
    assert page.url.endswith("#span-1")
    assert all(url.startswith(site) for url in requested)


@pytest.mark.parametrize(("text", "cause"), [(" \n", "empty"), ("x" * 2001, "limit is 2,000")])
def test_a_bad_claim_is_refused_with_its_cause(client_as, text, cause):
    response = client_as().post("/", data={"claim": text})
    assert response.status_code == 400
    assert cause in response.text


def test_a_post_needs_its_csrf_token(desk, sign_in_path):
    client = create_app(desk).test_client()
    client.get(sign_in_path())
    response = client.post("/", data={"claim": "The bridge closed."})
    assert response.status_code == 400
    assert "CSRF" in response.text


def test_a_verdict_stays_readable_after_its_report_changes(desk, client_as):
    store_reports(desk, [REPORT])
    submission.submit(desk, Claim("The harbour bridge closed.", id="https://x.example/a?b#c"))
    drain(desk)
    store_reports(desk, [Report("r1", "Rewritten.")])
    page = client_as().get("/claims/https%3A%2F%2Fx.example%2Fa%3Fb%23c").text
    assert "<mark>The harbour bridge did not" in page
    assert "changed or gone" in page


@pytest.mark.parametrize("dots", [".", ".."])
def test_an_id_of_dots_has_a_page(desk, page_as, dots):
    store_reports(desk, [Report(dots, SPAN, "Bridge news")])
    submission.submit(desk, Claim("The harbour bridge closed.", id=dots))
    page = page_as(Role.MODERATOR)
    for listing, link in (("/claims", "The harbour bridge closed."), ("/reports", "Bridge news")):
        page.goto(listing)
        page.get_by_role("link", name=link).click()
        expect(page.locator("h1")).to_have_text(link)


def test_a_submitter_sees_only_their_own_claims(client_as):
    first, second = client_as(Role.SUBMITTER, "first"), client_as(Role.SUBMITTER, "second")
    url = first.post("/", data={"claim": "A private claim"}).location
    assert "A private claim" in first.get("/claims").text
    assert "A private claim" not in second.get("/claims").text
    assert (first.get(url).status_code, second.get(url).status_code) == (200, 404)


def test_only_a_moderator_reads_a_workers_error(desk, client_as):
    submitter = client_as(Role.SUBMITTER)
    url = submitter.post("/", data={"claim": "The bridge closed."}).location
    with desk.database.write() as connection:
        jobs.fail(connection, [1], "OSError: /srv/private")
    assert "/srv/private" in client_as(Role.MODERATOR).get(url).text
    for page in (url, "/export/file?format=jsonl"):
        text = submitter.get(page).text
        assert "A moderator can see" in text and "/srv/private" not in text


def test_only_a_moderator_reads_a_whole_report(desk, client_as):
    store_reports(desk, [Report("r1", f"{SPAN} {'More. ' * 100}Our source is Kim.")])
    submitter = client_as(Role.SUBMITTER)
    url = submitter.post("/", data={"claim": "The harbour bridge closed."}).location + "?whole=1"
    drain(desk)
    assert "Kim" in client_as(Role.MODERATOR).get(url).text
    assert "Kim" not in submitter.get(url).text


class Hesitant(StandIn):
    def finding(self, case):
        return Finding(
            Verdict.NOT_ENOUGH_EVIDENCE, dict(zip(Verdict, (0.1, 0.6, 0.1, 0.2), strict=True))
        )


def test_a_declined_verdict_explains_the_higher_probability(desk, cli, client_as, monkeypatch):
    monkeypatch.setattr("claimdesk.worker.model_stage.load_default_verifier", Hesitant)
    store_reports(desk, [REPORT])
    assert "leans to refuted at 60%" in cli("check", "The harbour bridge closed.").stdout
    claim_id = json.loads(cli("claims", "export").stdout)["id"]
    client = client_as()
    for page in (f"/claims/{claim_id}", "/review/1"):
        assert "leans to “refuted” (60%)" in client.get(page).text


def test_check_refuses_bytes_that_are_not_text(cli):
    assert "encoding" in cli("check", "The caf\udce9 closed.").stderr


def test_the_web_process_never_loads_torch():
    program = """
import sys
from claimdesk.cli.context import open_desk
from claimdesk.web.app import create_app
import claimdesk.cli.serve, claimdesk.worker.child
assert create_app(open_desk()).test_client().get("/signin").status_code == 200
assert not {"torch", "transformers"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)

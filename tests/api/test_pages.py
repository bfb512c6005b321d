import io

import openpyxl
import requests
from playwright.sync_api import expect

from claimdesk.domain import Claim, Role
from claimdesk.services.submission import submit


def test_a_token_is_made_used_and_revoked(page_as, site):
    page = page_as(Role.SUBMITTER)
    page.goto("/tokens")
    page.get_by_label("What will use it?").fill("<b>My script</b>")
    page.get_by_role("button", name="Make a token").click()
    token = page.locator("#new-token").inner_text()

    def status():
        headers = {"Authorization": f"Bearer {token}"}
        claim = {"claim": "Rents rose."}
        return requests.post(f"{site}/api/v1/claims", json=claim, headers=headers).status_code

    assert status() == 202
    page.goto("/tokens")
    assert token not in page.content()
    page.get_by_role("button", name="Revoke <b>My script</b>").click()
    expect(page.get_by_text("The token is revoked.")).to_be_visible()
    assert status() == 401


def test_the_export_form_downloads_a_workbook(desk, page_as):
    submit(desk, Claim("Rents rose."))
    page = page_as(Role.MODERATOR)
    page.goto("/export")
    page.get_by_label("Status").select_option("queued")

    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()

    assert download.value.suggested_filename.endswith(".xlsx")
    sheet = openpyxl.load_workbook(io.BytesIO(download.value.path().read_bytes()))["Claims"]
    assert sheet["B2"].value == "Rents rose."


def test_a_webhook_is_added_tried_and_removed(page_as, site):
    page = page_as(Role.ADMIN)
    page.goto("/webhooks")
    page.get_by_label("Address").fill(f"{site}/hook")
    page.get_by_role("button", name="Add").click()
    expect(page.locator("#new-secret")).to_contain_text("whsec_")

    page.get_by_role("button", name="Send a test").click()

    expect(page.get_by_text("Last error")).to_contain_text("CLAIMDESK_INTERNAL_HOSTS")
    page.get_by_text("Remove", exact=True).click()
    page.get_by_role("button", name="Remove it").click()
    expect(page.locator("article")).to_have_count(0)


def test_the_api_page_shows_every_operation_and_breaks_no_policy(page_as, site):
    page = page_as(Role.SUBMITTER)
    complaints, fetched = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda request: fetched.append(request.url))

    page.goto("/api/v1/docs")

    paths = page.request.get("/api/v1/openapi.json").json()["paths"]
    expect(page.locator(".operation")).to_have_count(sum(map(len, paths.values())))
    page.get_by_text("Submit a claim").click()
    expect(page.locator("#submit_claim pre")).to_contain_text('{"claim": "The harbour bridge')
    assert complaints == []
    assert all(url.startswith(site) for url in fetched)

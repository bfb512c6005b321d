import pytest
from playwright.sync_api import expect

from claimdesk.domain import Claim, Report
from claimdesk.services import submission
from claimdesk.services.indexing import store_reports
from claimdesk.storage import inquiries
from claimdesk.worker.inquiries import InquiryWorker
from tests.standin import StandIn, drain

REPORTS = [
    Report("a", "The harbour bridge did not close."),
    Report("b", "Engineers say the harbour bridge did not need repairs."),
]


@pytest.fixture
def checked(desk):
    store_reports(desk, REPORTS)
    submission.submit(desk, Claim("The harbour bridge closed.", "c", reports=("a", "b")))
    drain(desk)


def test_shapley_values_are_asked_for_stored_and_drawn(desk, checked, page_as):
    page = page_as()
    page.goto("/claims/c")
    page.get_by_role("button", name="Which evidence mattered?").click()
    expect(page.get_by_text("A worker is weighing")).to_be_visible()

    assert InquiryWorker(desk, StandIn).answer_one()

    with desk.database.read() as connection:
        values = inquiries.find(connection, inquiries.Kind.SHAPLEY, 1).answer
    # Either span alone lifts the verdict from 0.05 to 0.85; the rationale quotes the first.
    assert values["verdict"] == pytest.approx([0.4, 0.4])
    assert values["rationale"][0] > values["rationale"][1]
    expect(page.locator("mark.towards.strength-3").first).to_have_text(REPORTS[0].text)


def test_a_result_from_another_model_is_not_explained(desk, checked, client_as):
    client = client_as()
    client.post("/influence/c")
    InquiryWorker(desk, type("Newer", (StandIn,), {"version": "newer"})).answer_one()
    assert "Check the claim again first" in client.get("/influence/c").text

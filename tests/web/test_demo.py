from claimdesk.domain import Report
from claimdesk.services import demo
from claimdesk.services.indexing import store_reports


def test_samples_come_and_go_without_touching_the_desks_own_reports(desk, client_as):
    client = client_as()
    demo.add_sample_reports(desk)
    assert "Try an example" in client.get("/").text
    store_reports(desk, [Report("sample-bridge-open", "Ours, under a sample's id.")])

    assert demo.remove_sample_reports(desk) == len(demo.demo_corpus()["reports"]) - 1

    assert desk.report_index.count() == 1
    assert "Try an example" not in client.get("/").text

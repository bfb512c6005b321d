import json
import logging
import shutil

import pytest
import sqlalchemy as sa
from prometheus_client.parser import text_string_to_metric_families

from claimdesk.domain import Claim, Report, Role
from claimdesk.services import submission
from claimdesk.services.desk import Desk
from claimdesk.services.indexing import store_reports
from claimdesk.services.results import result_of
from claimdesk.settings import Settings
from claimdesk.storage import jobs
from claimdesk.web.app import create_app
from claimdesk.worker.logs import Formatter
from deploy.local.servers import free_port
from tests.standin import drain


@pytest.fixture(autouse=True)
def on_the_cpu(home, monkeypatch):
    monkeypatch.setenv("CLAIMDESK_DEVICE", "cpu")  # spares doctor the import of torch


def add_failed_claim(desk):
    submission.submit(desk, Claim("A <b>failed</b> claim", "failed"))
    with desk.database.write() as connection:
        jobs.fail(
            connection, connection.scalars(sa.text("SELECT claim_key FROM jobs")).all(), "Why"
        )


def test_metrics_need_the_token_and_describe_the_queue(any_desk, monkeypatch):
    submission.submit(any_desk, Claim("Done"))
    drain(any_desk)
    add_failed_claim(any_desk)
    submission.submit(any_desk, Claim("Waiting"))
    bearer = {"Authorization": "Bearer sesame"}
    assert create_app(any_desk).test_client().get("/metrics", headers=bearer).status_code == 401

    monkeypatch.setenv("CLAIMDESK_METRICS_TOKEN", "sesame")
    client = create_app(Desk(Settings())).test_client()
    assert client.get("/metrics", headers={"Authorization": "Bearer é"}).status_code == 401
    families = text_string_to_metric_families(client.get("/metrics", headers=bearer).text)
    figures = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
    assert figures["claimdesk_queue_claims", "retrieval"] == 1
    assert figures["claimdesk_queue_claims", "models"] == 0
    assert figures["claimdesk_queue_oldest_seconds", "retrieval"] > 0
    assert figures["claimdesk_stage_median_seconds", "models"] > 0
    assert figures["claimdesk_runs_total",] == figures["claimdesk_failed_claims",] == 1
    assert figures["claimdesk_workers", "models", "ready"] == 1


def test_health_follows_the_database(postgres_server, postgres_url, cli, monkeypatch):
    monkeypatch.setenv("CLAIMDESK_DATABASE_URL", postgres_url)
    cli("migrate")
    desk = Desk(Settings())
    client = create_app(desk).test_client()
    postgres_server.stop()
    try:
        assert client.get("/healthz").status_code == 503
    finally:
        postgres_server.start()
    assert client.get("/healthz").json == {"status": "ok"}
    with desk.database.write() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    assert client.get("/healthz").json == {"status": "wrong schema version"}


def test_an_admin_retries_a_failed_claim_from_the_status_page(desk, page_as):
    add_failed_claim(desk)
    page = page_as(Role.ADMIN)
    page.goto("/status")
    page.get_by_role("link", name="A <b>failed</b> claim").wait_for()
    page.get_by_role("button", name="Try again").click()
    page.get_by_text("The claim is queued again.").wait_for()
    assert result_of(desk, "failed")["status"] == "queued"


def test_doctor_finds_a_lost_or_stale_index_and_reindex_cures_it(desk, cli, home):
    store_reports(desk, [Report("r1", "A bridge."), Report("r2", "A ferry.")])
    assert cli("doctor").exit_code == 0
    for damage in (lambda: shutil.rmtree(home / "index"), lambda: desk.report_index.remove(["r1"])):
        damage()
        found = cli("doctor")
        assert (found.exit_code, "claimdesk reindex" in found.stdout) == (1, True)
        cli("reindex")
        assert cli("doctor").exit_code == 0


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("BATCH_SISE", "4", "Did you mean CLAIMDESK_BATCH_SIZE?"),
        ("BATCH_SIZE", "0", "CLAIMDESK_BATCH_SIZE"),
        ("MODELS_DIR", "no such folder", "CLAIMDESK_MODELS_DIR"),
        ("DATABASE_URL", "mysql://desk:hunter2@127.0.0.1:{}/desk", "postgresql://"),
        ("DATABASE_URL", "postgresql://desk:p@hunter2@127.0.0.1:{}/desk", "percent-encoded"),
        ("BROKER_URL", "redis://:hunter2/x@127.0.0.1:{}", "percent-encoded"),
        ("BROKER_URL", "redis://:hunter2@127.0.0.1:{}", "also set CLAIMDESK_DATABASE_URL"),
        ("SEARCH_URL", "127.0.0.1:{}", "https://"),
    ],
)
def test_doctor_names_a_wrong_setting(cli, monkeypatch, name, value, advice):
    monkeypatch.setenv(f"CLAIMDESK_{name}", value.format(free_port()))
    found = cli("doctor")
    assert (found.exit_code, advice in found.stdout) == (1, True)
    assert "hunter2" not in found.output


def test_doctor_names_each_server_that_refuses(cli, monkeypatch, postgres_server, redis_server):
    for name, server in (("DATABASE_URL", postgres_server), ("BROKER_URL", redis_server)):
        password = (server.log.parent / "password").read_text()
        monkeypatch.setenv(f"CLAIMDESK_{name}", server.url.replace(password, "hunter2"))
    monkeypatch.setenv("CLAIMDESK_SEARCH_URL", f"http://desk:hunter2@127.0.0.1:{free_port()}")
    found = cli("doctor").output
    for name in ("DATABASE", "BROKER", "SEARCH"):
        assert f"correct CLAIMDESK_{name}_URL" in found
    assert "hunter2" not in found


def test_a_log_line_is_one_json_object_without_secrets():
    settings = Settings(database_url="postgresql://desk:p%40ss@db/desk", search_api_key="a2V5")
    error = ValueError("p@ss and a2V5")
    record = logging.makeLogRecord(
        {"msg": "Lost p%40ss\nagain", "claim_ids": ["c-1"], "exc_info": (ValueError, error, None)}
    )
    [line] = Formatter(settings, as_json=True).format(record).splitlines()
    assert json.loads(line)["message"] == "Lost ***\nagain\nValueError: *** and ***"
    assert json.loads(line)["claim_ids"] == ["c-1"]

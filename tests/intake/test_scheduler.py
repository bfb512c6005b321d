import io
import os
import subprocess
import sys
import time

from claimdesk import migrations
from claimdesk.services import batches, feeds, reports, uploads
from claimdesk.services.desk import Desk
from claimdesk.settings import Settings
from claimdesk.storage.batches import Kind
from tests.intake.sites import rss


def test_a_scheduler_that_shares_no_disk_reads_uploads_and_feeds(
    on_loopback, postgres_url, redis_server, search_server, monkeypatch, tmp_path
):
    monkeypatch.setenv("CLAIMDESK_DATABASE_URL", postgres_url)
    monkeypatch.setenv("CLAIMDESK_BROKER_URL", redis_server.url)
    monkeypatch.setenv("CLAIMDESK_SEARCH_URL", search_server.url)
    monkeypatch.setenv("CLAIMDESK_SEARCH_PREFIX", "intake")
    desk = Desk(Settings())
    migrations.upgrade(desk.database)
    on_loopback.pages["/feed"] = rss("<title>Wages fell.</title>")
    feeds.subscribe(desk, Kind.CLAIMS, f"{on_loopback.url}/feed")
    uploads.upload(desk, Kind.CLAIMS, io.BytesIO(b"Rents rose."), name="claims.txt")
    uploads.upload(desk, Kind.REPORTS, io.BytesIO(b"The ferry is late."), name="Ferry.txt")

    def outcome():
        return sorted((batch["status"], batch["added"]) for batch in batches.list_batches(desk))

    expected = [("checking", 1), ("checking", 1), ("done", 1)]
    command = [sys.executable, "-m", "claimdesk", "worker", "scheduler"]
    elsewhere = os.environ | {"CLAIMDESK_HOME": str(tmp_path / "another-host")}
    with subprocess.Popen(command, env=elsewhere) as scheduler:
        give_up = time.monotonic() + 90
        while outcome() != expected and scheduler.poll() is None and time.monotonic() < give_up:
            time.sleep(0.2)
        scheduler.kill()
    assert outcome() == expected
    (found,) = reports.search_reports(desk, "ferry")
    reports.remove_reports(desk, [found.id])
    assert desk.report_index.count() == 0
    desk.database.engine.dispose()

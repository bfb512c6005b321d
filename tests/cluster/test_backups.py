import datetime as dt
import gzip
import io

import pytest
import sqlalchemy as sa

from claimdesk.domain import Claim, Query, Report
from claimdesk.migrations import HEAD
from claimdesk.services import submission
from claimdesk.services.desk import Desk
from claimdesk.services.indexing import store_reports
from claimdesk.services.results import result_of
from claimdesk.settings import Settings
from claimdesk.storage.backups import restore_backup
from claimdesk.storage.tables import core, metadata
from claimdesk.storage.tables.base import Moment
from tests.cluster.rig import rows
from tests.standin import drain

AWKWARD = 'a "quote", a \\, a 🌉 and\r\na line'
SAMPLES = {
    sa.Text: AWKWARD,
    sa.Integer: 7,
    sa.Float: 0.1,
    sa.Boolean: True,
    sa.Date: dt.date(1605, 11, 5),
    Moment: dt.datetime(2026, 3, 4, 5, 6, 7, 890, dt.UTC),
    sa.JSON: {"list": [1, None, AWKWARD]},
    sa.LargeBinary: bytes(range(256)),
}


def sample(column):
    return next(value for kind, value in SAMPLES.items() if isinstance(column.type, kind))


def contents(desk):
    tables = (table for table in metadata.sorted_tables if table is not core.workers)
    return {t.name: rows(desk, t.select().order_by(*t.primary_key)) for t in tables}


def add_bridge(desk):
    store_reports(desk, [Report("r1", "The harbour bridge did not close.")])
    submission.submit(desk, Claim("The harbour bridge closed.", "old"))
    drain(desk)


def test_every_column_of_every_table_goes_to_postgres_and_back(
    desk, cli, tmp_path, monkeypatch, postgres_url
):
    with desk.database.write() as connection:
        for table in metadata.sorted_tables:
            connection.execute(table.insert().values({c.name: sample(c) for c in table.c}))
        connection.execute(core.jobs.update().values(lease=None))
        connection.execute(core.reports.update().values(unindexed=None))
    saved = cli("backup", "-").stdout_bytes

    with monkeypatch.context() as patch:
        patch.setenv("CLAIMDESK_DATABASE_URL", postgres_url)
        patch.setenv("CLAIMDESK_HOME", str(tmp_path / "second"))
        assert cli("migrate").exit_code == 0
        assert cli("restore", "-", input=saved).exit_code == 0
        assert contents(Desk(Settings())) == contents(desk)
        saved = cli("backup", "-").stdout_bytes

    monkeypatch.setenv("CLAIMDESK_HOME", str(tmp_path / "third"))
    assert cli("restore", "-", input=saved).exit_code == 0
    assert contents(Desk(Settings())) == contents(desk)


def test_an_embedded_desk_moves_to_servers_and_goes_on(
    desk, cli, tmp_path, monkeypatch, postgres_url, search_server
):
    add_bridge(desk)
    submission.submit(desk, Claim("The harbour bridge closed in May.", "waiting"))
    file = tmp_path / "desk.backup"
    assert cli("backup", file).exit_code == 0
    assert file.stat().st_mode & 0o777 == 0o600

    monkeypatch.setenv("CLAIMDESK_DATABASE_URL", postgres_url)
    monkeypatch.setenv("CLAIMDESK_SEARCH_URL", search_server.url)
    monkeypatch.setenv("CLAIMDESK_SEARCH_PREFIX", postgres_url.rpartition("/")[2])
    assert "claimdesk migrate" in cli("restore", file).stderr
    cli("migrate")
    assert cli("restore", file).exit_code == 0

    moved = Desk(Settings())
    submission.submit(moved, Claim("The harbour bridge closed in June.", "new"))
    drain(moved)
    assert result_of(moved, "old") == result_of(desk, "old")
    assert [result_of(moved, id_)["verdict"] for id_ in ("waiting", "new")] == ["refuted"] * 2


def test_reports_are_found_even_if_a_restore_stops_before_indexing(desk, cli):
    add_bridge(desk)
    saved = io.BytesIO(cli("backup", "-").stdout_bytes)
    desk.report_index.rebuild([])
    restore_backup(desk.database, HEAD, saved, replace=True)
    submission.submit(desk, Claim("The harbour bridge closed in June.", "new"))
    drain(desk)
    assert result_of(desk, "new")["verdict"] == "refuted"


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved[:-5],
        lambda saved: saved[:-8] + bytes(8),
        lambda saved: gzip.compress(b"".join(gzip.decompress(saved).splitlines(True)[:-1])),
        lambda saved: b"claim,source\n",
        lambda saved: b"",
    ],
    ids=["cut", "checksum", "unfinished", "another file", "empty"],
)
def test_a_damaged_backup_changes_nothing(any_desk, cli, damage):
    saved = cli("backup", "-").stdout_bytes
    add_bridge(any_desk)
    before = contents(any_desk)
    refused = cli("restore", "-", "--replace", input=damage(saved))
    assert (refused.exit_code, "Nothing was changed" in refused.stderr) == (1, True)
    assert contents(any_desk) == before


def test_nothing_is_overwritten_unasked(any_desk, cli, tmp_path):
    file = tmp_path / "empty.backup"
    cli("backup", file)
    add_bridge(any_desk)
    assert "exists" in cli("backup", file).stderr
    assert "--replace" in cli("restore", file).stderr
    assert result_of(any_desk, "old")["status"] == "done"

    assert cli("restore", file, "--replace").exit_code == 0
    assert rows(any_desk, core.claims.select()) == []
    assert any_desk.report_index.search([Query("harbour")]) == [[]]

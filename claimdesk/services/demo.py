"""Fictional reports and claims, for trying a desk that has no corpus yet."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

import sqlalchemy as sa

from claimdesk.domain import Report
from claimdesk.services.desk import Desk
from claimdesk.services.indexing import store_reports
from claimdesk.services.reports import remove_reports
from claimdesk.storage import reports
from claimdesk.storage.tables import core


@cache
def demo_corpus() -> dict[str, Any]:
    return tomllib.loads(files("claimdesk").joinpath("demo.toml").read_text(encoding="utf-8"))


def add_sample_reports(desk: Desk) -> None:
    store_reports(desk, [Report(**report) for report in demo_corpus()["reports"]], sample=True)


def remove_sample_reports(desk: Desk) -> int:
    """Fiction must not stay among a real desk's evidence. Returns how many were removed."""
    with desk.database.read() as connection:
        ids = _stored_samples(connection)
    if ids:
        remove_reports(desk, ids)
    return len(ids)


def example_claims(connection: sa.Connection) -> list[str]:
    """Claims to try, while the sample reports are stored."""
    if not _stored_samples(connection):
        return []
    return [claim for claims in demo_corpus()["examples"].values() for claim in claims]


def _stored_samples(connection: sa.Connection) -> list[str]:
    ids = [report["id"] for report in demo_corpus()["reports"]]
    rows = reports.rows_by_id(connection, ids, *core.reports.c["id", "sample"])
    return [row.id for row in rows if row.sample]

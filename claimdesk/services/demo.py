"""Fictional reports and claims, for trying a desk that has no corpus yet."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

import sqlalchemy as sa

from claimdesk.domain import Report
from claimdesk.services.desk import Desk
from claimdesk.services.indexing import store_reports
from claimdesk.storage import reports


@cache
def demo_corpus() -> dict[str, Any]:
    return tomllib.loads(files("claimdesk").joinpath("demo.toml").read_text(encoding="utf-8"))


def add_sample_reports(desk: Desk) -> None:
    store_reports(desk, [Report(**report) for report in demo_corpus()["reports"]], sample=True)


def example_claims(connection: sa.Connection) -> list[str]:
    """Claims to try, while the sample reports are stored."""
    corpus = demo_corpus()
    if not reports.existing(connection, [report["id"] for report in corpus["reports"]]):
        return []
    return [claim for claims in corpus["examples"].values() for claim in claims]

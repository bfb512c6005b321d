"""Stored reports. The database holds the truth; the search index follows it."""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa
from more_itertools import chunked

from claimdesk.domain import Report
from claimdesk.storage.database import upsert
from claimdesk.storage.tables.core import reports

# Well under each database's limit on parameters.
IDS_PER_QUERY = 5_000


def store(connection: sa.Connection, new: Sequence[Report], *, sample: bool = False) -> None:
    """Add or replace reports, and mark them for indexing."""
    extra = {"sample": sample, "unindexed": secrets.token_hex(8)}
    rows = {report.id: asdict(report) | extra for report in new}
    if not rows:
        return
    insert = upsert(connection, reports)
    replaced = {name: insert.excluded[name] for name in next(iter(rows.values())) if name != "id"}
    connection.execute(
        insert.on_conflict_do_update(index_elements=["id"], set_=replaced), list(rows.values())
    )


def by_id(connection: sa.Connection, ids: Collection[str]) -> dict[str, Report]:
    return {row.id: as_report(row) for row in rows_by_id(connection, ids, reports)}


def existing(connection: sa.Connection, ids: Collection[str]) -> set[str]:
    return {row.id for row in rows_by_id(connection, ids, reports.c.id)}


def rows_by_id(connection: sa.Connection, ids: Collection[str], *columns: Any) -> list[sa.Row[Any]]:
    return [
        row
        for some in chunked(ids, IDS_PER_QUERY)
        for row in connection.execute(sa.select(*columns).where(reports.c.id.in_(some)))
    ]


def excerpt(
    connection: sa.Connection, report_id: str, start: int, length: int
) -> sa.Row[Any] | None:
    """Part of a report's text, counted in code points, and whether the report is a sample."""
    text = sa.func.substr(reports.c.text, start + 1, length).label("text")
    return connection.execute(
        sa.select(text, reports.c.sample).where(reports.c.id == report_id)
    ).first()


def any_stored(connection: sa.Connection) -> bool:
    return connection.scalar(sa.select(reports.c.key).limit(1)) is not None


def unindexed(connection: sa.Connection, limit: int) -> Sequence[sa.Row[Any]]:
    query = reports.select().where(reports.c.unindexed.is_not(None)).order_by(reports.c.key)
    return connection.execute(query.limit(limit)).all()


def mark_indexed(connection: sa.Connection, rows: Sequence[sa.Row[Any]]) -> None:
    """Clear the mark, unless the report has been written again since these rows were read."""
    connection.execute(
        reports.update()
        .where(
            reports.c.key.in_([row.key for row in rows]),
            reports.c.unindexed.in_({row.unindexed for row in rows}),
        )
        .values(unindexed=None)
    )


def as_report(row: sa.Row[Any]) -> Report:
    return Report(row.id, row.text, row.title, row.url, row.published)

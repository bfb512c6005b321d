"""Stored reports. The database holds the truth; the search index follows it."""

import datetime as dt
import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa
from more_itertools import chunked, constrained_batches

from claimdesk.domain import NotFound, Report
from claimdesk.storage.database import upsert
from claimdesk.storage.tables.base import utc_now
from claimdesk.storage.tables.core import reports

# Well under each database's limit on parameters.
IDS_PER_QUERY = 5_000

ORIGIN = tuple(reports.c["id", "url", "published"])
SUMMARY = (
    *ORIGIN,
    *reports.c["key", "title", "sample"],
    sa.func.substr(reports.c.text, 1, 300).label("text"),
)


def store(
    connection: sa.Connection,
    new: Sequence[Report],
    *,
    sample: bool = False,
    story_marks: Mapping[str, str] | None = None,
) -> None:
    """Add or replace reports, and mark them for indexing."""
    extra = {"sample": sample, "unindexed": secrets.token_hex(8), "created_at": utc_now()}
    marks = story_marks or {}
    rows = {r.id: asdict(r) | extra | {"story_marks": marks.get(r.id)} for r in new}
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
) -> sa.Row[Any, Any] | None:
    """Part of a report's text, counted in code points, and whether the report is a sample."""
    text = sa.func.substr(reports.c.text, start + 1, length).label("text")
    return connection.execute(
        sa.select(text, reports.c.sample).where(reports.c.id == report_id)
    ).first()


def find(connection: sa.Connection, report_id: str) -> sa.Row[Any]:
    query = reports.select().where(reports.c.id == report_id)
    if "\0" not in report_id and (row := connection.execute(query).first()):
        return row
    raise NotFound(f"No report has the id {report_id!r}.")


def page(connection: sa.Connection, after: int | None, limit: int) -> Sequence[sa.Row[Any]]:
    query = sa.select(*SUMMARY).order_by(reports.c.key.desc()).limit(limit)
    return connection.execute(query if after is None else query.where(reports.c.key < after)).all()


def delete(connection: sa.Connection, ids: Collection[str]) -> None:
    for some in chunked(ids, IDS_PER_QUERY):
        connection.execute(reports.delete().where(reports.c.id.in_(some)))


def story_marks(connection: sa.Connection, ids: Collection[str]) -> dict[str, list[str]]:
    rows = rows_by_id(connection, ids, reports.c.id, reports.c.story_marks)
    return {row.id: (row.story_marks or "").split() for row in rows}


def written_since(connection: sa.Connection, ids: Collection[str], moment: dt.datetime) -> set[str]:
    rows = rows_by_id(connection, ids, reports.c.id, reports.c.created_at)
    return {row.id for row in rows if row.created_at > moment}


def count(connection: sa.Connection) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(reports)).scalar_one()


def any_stored(connection: sa.Connection) -> bool:
    return connection.scalar(sa.select(reports.c.key).limit(1)) is not None


def unindexed(connection: sa.Connection, limit: int, characters: int) -> Sequence[sa.Row[Any]]:
    """The first `limit` that wait, or fewer if their text passes `characters`."""
    waiting = reports.c.unindexed.is_not(None)
    query = sa.select(reports.c.id, sa.func.length(reports.c.text).label("size")).where(waiting)
    rows = connection.execute(query.order_by(reports.c.key).limit(limit)).all()
    first = next(constrained_batches(rows, characters, get_len=lambda r: r.size, strict=False), ())
    return rows_by_id(connection, [row.id for row in first], reports)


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

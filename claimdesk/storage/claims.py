"""Stored claims."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from claimdesk.domain import Claim, NotFound, Status
from claimdesk.storage.database import upsert
from claimdesk.storage.tables.core import claims, jobs


def insert_new(connection: sa.Connection, new: Sequence[Claim], **columns: Any) -> list[int]:
    """Insert the claims whose ids are free, and return their keys."""
    if not new:
        return []
    rows = [
        {
            "id": claim.id,
            "text": claim.text,
            "title": claim.title,
            "speaker": claim.speaker,
            "date": claim.date,
            "url": claim.url,
            "report_ids": claim.reports,
            "metadata": dict(claim.metadata) or None,
            "status": Status.QUEUED,
            **columns,
        }
        for claim in new
    ]
    statement = upsert(connection, claims).on_conflict_do_nothing().returning(claims.c.key)
    return sorted(connection.scalars(statement, rows))


def find(connection: sa.Connection, claim_id: str) -> sa.Row[Any]:
    if "\0" not in claim_id and (
        row := connection.execute(claims.select().where(claims.c.id == claim_id)).first()
    ):
        return row
    raise NotFound(f"No claim has the id {claim_id!r}.")


def by_id(connection: sa.Connection, ids: Sequence[str]) -> dict[str, sa.Row[Any]]:
    return {row.id: row for row in connection.execute(claims.select().where(claims.c.id.in_(ids)))}


def page(
    connection: sa.Connection,
    conditions: Sequence[sa.ColumnElement[bool]],
    *,
    after: int | None,
    limit: int,
    newest_first: bool = False,
) -> Sequence[sa.Row[Any]]:
    """The claims that follow the one whose key is `after`."""
    query = claims.select().where(*conditions)
    if after is not None:
        query = query.where(claims.c.key < after if newest_first else claims.c.key > after)
    order = claims.c.key.desc() if newest_first else claims.c.key
    return connection.execute(query.order_by(order).limit(limit)).all()


def count_unfinished(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> int:
    query = sa.select(sa.func.count()).select_from(jobs.join(claims)).where(*conditions)
    return connection.execute(query).scalar_one()

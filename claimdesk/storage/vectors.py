"""Claims' sentence vectors, for finding similar claims."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from claimdesk.storage.database import upsert
from claimdesk.storage.tables.core import claims
from claimdesk.storage.tables.inquiries import claim_vectors


def lacking(connection: sa.Connection, limit: int) -> Sequence[sa.Row[Any]]:
    """The newest claims that have no vector."""
    return connection.execute(_lacking().order_by(claims.c.key.desc()).limit(limit)).all()


def count_lacking(connection: sa.Connection) -> int:
    return connection.execute(_lacking().with_only_columns(sa.func.count())).scalar_one()


def of_claims(connection: sa.Connection, claim_keys: Collection[int]) -> Sequence[sa.Row[Any]]:
    """Each claim's key, id, text and title, and its vector if it has one."""
    return connection.execute(_claims_with_vectors().where(claims.c.key.in_(claim_keys))).all()


def newest(connection: sa.Connection, limit: int) -> Sequence[sa.Row[Any]]:
    query = claim_vectors.select().order_by(claim_vectors.c.claim_key.desc()).limit(limit)
    return connection.execute(query).all()


def store(connection: sa.Connection, vectors: Mapping[int, bytes]) -> None:
    rows = [{"claim_key": key, "vector": vector} for key, vector in sorted(vectors.items())]
    connection.execute(upsert(connection, claim_vectors).on_conflict_do_nothing(), rows)


def _lacking() -> sa.Select[Any]:
    return _claims_with_vectors().where(claim_vectors.c.claim_key.is_(None))


def _claims_with_vectors() -> sa.Select[Any]:
    columns = claims.c["key", "id", "text", "title"]
    return sa.select(*columns, claim_vectors.c.vector).outerjoin_from(claims, claim_vectors)

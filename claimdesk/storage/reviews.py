"""Each claim's review state. Every change locks its rows first, in order of their keys."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from claimdesk.storage.tables.core import claims
from claimdesk.storage.tables.people import users
from claimdesk.storage.tables.review import decisions, publications, reviews

Row = sa.Row[Any]


class State(StrEnum):
    OPEN = "open"
    DECIDED = "decided"
    SIGN_OFF = "awaiting_sign_off"
    PUBLISHED = "published"
    WITHDRAWN = "withdrawn"


def by_claim(connection: sa.Connection, claim_keys: Collection[int]) -> dict[int, Row]:
    query = reviews.select().where(reviews.c.claim_key.in_(claim_keys))
    return {row.claim_key: row for row in connection.execute(query)}


def standing(connection: sa.Connection, claim_keys: Collection[int]) -> dict[int, Row]:
    """For each claim, the review that speaks for it: its own, or the one it is merged into."""
    own = reviews.alias()
    query = (
        sa.select(own.c.claim_key.label("asked"), reviews, claims.c.id)
        .select_from(own)
        .join(reviews, reviews.c.claim_key == sa.func.coalesce(own.c.merged_into, own.c.claim_key))
        .join(claims, claims.c.key == reviews.c.claim_key)
        .where(own.c.claim_key.in_(claim_keys))
    )
    return {row.asked: row for row in connection.execute(query)}


def lock(connection: sa.Connection, claim_keys: Collection[int]) -> dict[int, Row]:
    query = reviews.select().where(reviews.c.claim_key.in_(claim_keys))
    rows = connection.execute(query.order_by(reviews.c.claim_key).with_for_update())
    return {row.claim_key: row for row in rows}


def change(connection: sa.Connection, changes: Sequence[tuple[Row, Mapping[str, Any]]]) -> None:
    """Set the same columns on rows that `lock` returned, and put each in its place in the queue."""
    if changes:
        connection.execute(
            reviews.update().where(reviews.c.claim_key == sa.bindparam("changed")),
            [
                {"changed": row.claim_key, **values, **place_in_queue({**row._mapping, **values})}
                for row, values in changes
            ],
        )


def change_one(connection: sa.Connection, row: Row, **values: Any) -> None:
    change(connection, [(row, values)])


def place_in_queue(review: Mapping[str, Any]) -> dict[str, Any]:
    unsettled = review["state"] in (State.OPEN, State.SIGN_OFF) or review["returned"]
    need = 3.0 * review["returned"] + 2.0 * (review["state"] == State.SIGN_OFF)
    # Claims that the model has yet to read come last.
    if review["confidence"] is not None:
        # Grows towards 2: 0.4 for a second copy, 1 for five.
        popularity = 2 * (review["copies"] - 1) / (review["copies"] + 3)
        need += 1 + popularity + (1 - review["confidence"]) + 0.5 * review["conflicting"]
    return {"pending": unsettled and review["merged_into"] is None, "rank": -need}


def decisions_by_key(connection: sa.Connection, keys: Collection[int | None]) -> dict[int, Row]:
    """Decisions, each with the `name` of the person who made it."""
    wanted = [key for key in keys if key is not None]
    if not wanted:
        return {}
    query = sa.select(decisions, users.c.name).join_from(decisions, users)
    return {row.key: row for row in connection.execute(query.where(decisions.c.key.in_(wanted)))}


def publications_of(
    connection: sa.Connection, claim_keys: Collection[int]
) -> Mapping[int, list[Row]]:
    """Each claim's publications, corrections and withdrawals with their rating, oldest first."""
    found = defaultdict(list)
    if claim_keys:
        query = sa.select(publications, decisions.c.rating).join_from(publications, decisions)
        query = query.where(publications.c.claim_key.in_(claim_keys))
        for row in connection.execute(query.order_by(publications.c.key)):
            found[row.claim_key].append(row)
    return found


def claim_at(connection: sa.Connection, slug: str) -> Row | None:
    """The claim whose permanent page this is, with its `published_key`."""
    query = sa.select(claims, reviews.c.published_key).join_from(claims, reviews)
    return connection.execute(query.where(reviews.c.slug == slug)).first()


def published_page(connection: sa.Connection, after: int | None, limit: int) -> Sequence[Row]:
    """Verdicts that stand, the latest publication first, following the one whose key is `after`."""
    later = publications.alias()
    superseded = sa.exists().where(
        later.c.claim_key == publications.c.claim_key, later.c.key > publications.c.key
    )
    query = (
        sa.select(publications, claims.c.text, reviews.c.slug, *decisions.c["verdict", "rating"])
        .join_from(publications, decisions)
        .join(claims, claims.c.key == publications.c.claim_key)
        .join(reviews, reviews.c.claim_key == claims.c.key)
        .where(reviews.c.published_key.is_not(None), ~superseded)
    )
    if after is not None:
        query = query.where(publications.c.key < after)
    return connection.execute(query.order_by(publications.c.key.desc()).limit(limit)).all()

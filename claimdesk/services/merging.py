"""Merging claims that say the same thing, so that one decision stands for all of them."""

from collections.abc import Sequence

import sqlalchemy as sa

from claimdesk.domain import Conflict, InputError, NotFound
from claimdesk.services.desk import Desk
from claimdesk.storage import history, reviews
from claimdesk.storage.reviews import Row
from claimdesk.storage.tables import review as tables
from claimdesk.storage.tables.core import claims


def merge(desk: Desk, claim_key: int, into_key: int, by: int) -> int:
    """Merge a claim, with those merged into it, into another. Returns the claim that leads."""
    with desk.database.write() as connection:
        standing = reviews.standing(connection, [claim_key, into_key])
        if claim_key not in standing or into_key not in standing:
            raise NotFound("There is no such claim.")
        leader_key = standing[into_key].claim_key
        if standing[claim_key].claim_key == leader_key:
            raise InputError("These are one claim already.")
        locked = reviews.lock(connection, [claim_key, leader_key])
        review, leader = locked[claim_key], locked[leader_key]
        if review.merged_into is not None or leader.merged_into is not None:
            raise Conflict("One of these has been merged into another claim. Look again.")
        if review.published_key is not None:
            raise InputError("A published claim cannot be merged away. Merge the other into it.")
        _move(connection, tables.reviews.c.merged_into == claim_key, leader_key)
        reviews.change_one(connection, review, merged_into=leader_key, copies=1)
        reviews.change_one(connection, leader, copies=leader.copies + review.copies)
        history.record(connection, [claim_key], by, "merged this into", standing[into_key].id)
        history.record(connection, [leader_key], by, "merged in", standing[claim_key].id)
    return leader_key


def unmerge(desk: Desk, claim_key: int, by: int) -> None:
    """Make a claim its own again. Its identical copies follow, unless it leaves one of them."""
    with desk.database.write() as connection:
        standing = reviews.standing(connection, [claim_key]).get(claim_key)
        if standing is None:
            raise NotFound("There is no such claim.")
        locked = reviews.lock(connection, [claim_key, standing.claim_key])
        review, leader = locked[claim_key], locked[standing.claim_key]
        if review.merged_into != leader.claim_key:
            raise Conflict("This claim is not merged into another.")
        leaving = 1
        if review.fingerprint != leader.fingerprint:
            column = tables.reviews.c
            twins = (column.fingerprint == review.fingerprint) & (column.claim_key != claim_key)
            leaving += _move(
                connection, twins & (column.merged_into == leader.claim_key), claim_key
            )
        reviews.change_one(connection, review, merged_into=None, copies=leaving)
        reviews.change_one(connection, leader, copies=leader.copies - leaving)
        claim_id = connection.scalar(sa.select(claims.c.id).where(claims.c.key == claim_key))
        history.record(connection, [claim_key], by, "unmerged this from", standing.id)
        history.record(connection, [leader.claim_key], by, "unmerged", claim_id)


def members(connection: sa.Connection, leader: Row, limit: int) -> Sequence[Row]:
    """Claims merged into this one: those in other words first, then the newest."""
    column = tables.reviews.c
    identical = (column.fingerprint == leader.fingerprint).label("identical")
    query = sa.select(claims, identical).join(tables.reviews)
    query = query.where(column.merged_into == leader.claim_key)
    return connection.execute(query.order_by(identical, claims.c.key.desc()).limit(limit)).all()


def _move(connection: sa.Connection, which: sa.ColumnElement[bool], leader_key: int) -> int:
    update = tables.reviews.update().where(which).values(merged_into=leader_key)
    return connection.execute(update).rowcount

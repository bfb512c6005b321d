"""Reading the review queue."""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import sqlalchemy as sa

from claimdesk.storage import locks
from claimdesk.storage.history import SKIPPED
from claimdesk.storage.queue_filters import Filters, conditions
from claimdesk.storage.reviews import Row, State
from claimdesk.storage.tables.base import utc_now
from claimdesk.storage.tables.core import claims
from claimdesk.storage.tables.people import users
from claimdesk.storage.tables.review import decisions, history, reviews, tags

SKIP_LASTS = dt.timedelta(hours=12)


def matching(
    connection: sa.Connection, filters: Filters, *, offset: int = 0, limit: int | None = None
) -> Sequence[int]:
    return connection.scalars(_ordered(filters).offset(offset).limit(limit)).all()


def next_for(
    connection: sa.Connection, filters: Filters, user_key: int, leaving: int | None
) -> int | None:
    """The first matching claim that this person can take up: their own before unassigned ones."""
    column = reviews.c
    skipped = sa.select(history.c.claim_key).where(
        history.c.user_key == user_key,
        history.c.action == SKIPPED,
        history.c.created_at > utc_now() - SKIP_LASTS,
    )
    author = sa.select(decisions.c.user_key).where(decisions.c.key == column.decision_key)
    # A sign-off is for anyone but the author, who often still holds the claim.
    to_sign = column.state == State.SIGN_OFF
    query = _ordered(filters).where(
        column.claim_key.is_distinct_from(leaving),
        column.claim_key.not_in(skipped),
        to_sign | column.claim_key.not_in(locks.held_by_others(user_key)),
        ~to_sign | (author.scalar_subquery() != user_key),
    )
    if filters.state != State.DECIDED:
        query = query.where(column.pending)
    if filters.assignee:
        return connection.scalar(query.limit(1))
    free = column.assignee_key.is_(None) | to_sign
    mine = sa.select(column.claim_key).where(column.assignee_key == user_key).correlate(None)
    own = connection.scalar(query.where(column.claim_key.in_(mine)).limit(1))
    return own or connection.scalar(query.where(free).limit(1))


def has_new_reports(connection: sa.Connection, claim_key: int) -> bool:
    """Whether the claim lacked evidence, and reports have arrived since."""
    query = _ordered(Filters(state="new_reports")).where(reviews.c.claim_key == claim_key)
    return connection.scalar(query) is not None


def rows(connection: sa.Connection, claim_keys: Sequence[int]) -> list[Row]:
    """What a line of the queue shows, in the order of the keys."""
    query = (
        sa.select(
            reviews,
            *claims.c["id", "text", "speaker", "status", "run_key", "metadata"],
            users.c.name.label("assignee"),
            decisions.c.rating,
        )
        .join_from(reviews, claims)
        .outerjoin(users, users.c.key == reviews.c.assignee_key)
        .outerjoin(decisions, decisions.c.key == reviews.c.decision_key)
        .where(reviews.c.claim_key.in_(claim_keys))
    )
    found = {row.claim_key: row for row in connection.execute(query)}
    return [found[key] for key in claim_keys if key in found]


def tags_of(connection: sa.Connection, claim_keys: Collection[int]) -> Mapping[int, list[str]]:
    found = defaultdict(list)
    query = tags.select().where(tags.c.claim_key.in_(claim_keys)).order_by(tags.c.name)
    for row in connection.execute(query):
        found[row.claim_key].append(row.name)
    return found


def tag_names(connection: sa.Connection, limit: int = 50) -> list[str]:
    """One index step a name, since DISTINCT would read every tagged claim."""
    names = [""]
    following = sa.select(sa.func.min(tags.c.name)).where(tags.c.name > sa.bindparam("last"))
    while len(names) <= limit and (name := connection.scalar(following, {"last": names[-1]})):
        names.append(name)
    return names[1:]


def _ordered(filters: Filters) -> sa.Select[int]:
    column = reviews.c
    query = sa.select(column.claim_key)
    if filters == Filters():
        return query.where(column.pending == sa.true()).order_by(column.rank, column.claim_key)
    query = query.where(*conditions(filters))
    if filters.sort == "need":
        # The sum keeps the index out of it. If few rows match, one scan is far quicker.
        return query.order_by(column.rank + 0, column.claim_key)
    return query.order_by(column.claim_key.desc() if filters.sort == "newest" else column.claim_key)

"""What a moderator can ask of the review queue, as conditions on `reviews`."""

import datetime as dt
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from claimdesk.domain import Status, Verdict
from claimdesk.storage.arrivals import searchable
from claimdesk.storage.reviews import State
from claimdesk.storage.tables.core import claims, reports
from claimdesk.storage.tables.intake import batch_repeats, batches
from claimdesk.storage.tables.people import users
from claimdesk.storage.tables.review import reviews, tags

Condition = sa.ColumnElement[bool]
View = Literal["pending", "returned", "new_reports", "failed", "merged", "all"]

# The lower edge of each band, and the upper edge that it stops short of.
CONFIDENCE_BANDS = {"low": (0.0, 0.6), "medium": (0.6, 0.85), "high": (0.85, 2.0)}
NOBODY = "-"
_NO_NUL = r"^[^\x00]*$"


class Filters(BaseModel, frozen=True):
    """Each field is a parameter of the queue's URL."""

    q: str = Field(default="", max_length=500, pattern=_NO_NUL)
    state: View | State = "pending"
    verdict: Verdict | None = None
    confidence: Literal["low", "medium", "high"] | None = None
    batch: str = Field(default="", pattern=_NO_NUL)
    assignee: str = Field(default="", pattern=_NO_NUL)
    tag: str = Field(default="", pattern=_NO_NUL)
    since: dt.date | None = None
    until: dt.date | None = None
    sort: Literal["need", "newest", "oldest"] = "need"

    def parameters(self) -> dict[str, str]:
        return self.model_dump(mode="json", exclude_defaults=True)


def conditions(filters: Filters) -> list[Condition]:
    column = reviews.c
    found = [_state(filters.state)]
    if filters.verdict:
        found.append(sa.func.coalesce(column.decided, column.suggested) == filters.verdict)
    if filters.confidence:
        low, high = CONFIDENCE_BANDS[filters.confidence]
        found += [column.confidence >= low, column.confidence < high]
    if filters.assignee == NOBODY:
        found.append(column.assignee_key.is_(None))
    elif filters.assignee:
        named = sa.select(users.c.key).where(users.c.name == filters.assignee)
        found.append(column.assignee_key == named.scalar_subquery())
    if filters.tag:
        tagged = sa.select(tags.c.claim_key).where(tags.c.name == filters.tag.strip().lower())
        found.append(column.claim_key.in_(tagged))
    if own := _of_one_claim(filters, reviews):
        # A claim also answers for those merged into it.
        member = reviews.alias()
        leaders = sa.select(member.c.merged_into).where(
            member.c.merged_into.is_not(None), *_of_one_claim(filters, member)
        )
        found.append(sa.and_(*own) | column.claim_key.in_(leaders))
    return found


def _state(state: View | State) -> Condition:
    column = reviews.c
    match state:
        case "merged":
            return column.merged_into.is_not(None)
        case "pending":
            # Written so that SQLite scans the table, which beats its index on most rows.
            return column.pending != sa.false()
        case "all":
            chosen: Condition = sa.true()
        case "returned":
            chosen = column.returned == sa.true()
        case "failed":
            failed = sa.select(claims.c.key).where(claims.c.status == Status.FAILED)
            chosen = column.claim_key.in_(failed)
        case "new_reports":
            newest = sa.select(reports.c.created_at).order_by(reports.c.key.desc()).limit(1)
            verdict = sa.func.coalesce(column.decided, column.suggested)
            lacked = verdict == Verdict.NOT_ENOUGH_EVIDENCE
            chosen = (column.run_at < newest.scalar_subquery()) & lacked
        case State.PUBLISHED:
            chosen = column.published_key.is_not(None)
        case _:
            chosen = column.state == state
    return chosen & column.merged_into.is_(None)


def _of_one_claim(filters: Filters, table: sa.FromClause) -> list[Condition]:
    found: list[Condition] = [
        table.c.search_text.contains(word, autoescape=True)
        for word in dict.fromkeys(searchable(filters.q).split())
    ]
    if filters.since:
        found.append(table.c.created_at >= dt.datetime.combine(filters.since, dt.time.min, dt.UTC))
    if filters.until:
        found.append(table.c.created_at <= dt.datetime.combine(filters.until, dt.time.max, dt.UTC))
    if filters.batch:
        batch = sa.select(batches.c.key).where(batches.c.id == filters.batch).scalar_subquery()
        repeated = sa.select(batch_repeats.c.claim_key).where(batch_repeats.c.batch_key == batch)
        found.append((table.c.batch_key == batch) | table.c.claim_key.in_(repeated))
    return found

"""The figures behind the overview's charts."""

import datetime as dt
from collections import Counter
from dataclasses import dataclass

import sqlalchemy as sa

from claimdesk.domain import Verdict
from claimdesk.storage.tables.base import utc_now
from claimdesk.storage.tables.review import decisions, reviews

DAYS = 30
# Each band's name, and the number of days or the confidence that it stops short of.
AGES = {"Under a day": 1, "1 to 3 days": 3, "3 to 7 days": 7, "1 to 4 weeks": 28, "Older": 100_000}
CONFIDENCES = {
    "Under 60%": 0.6,
    "60 to 70%": 0.7,
    "70 to 80%": 0.8,
    "80 to 90%": 0.9,
    "90% and up": 2,
}


@dataclass(frozen=True, slots=True)
class Agreement:
    agreed: int
    decided: int


def claims_a_day(connection: sa.Connection) -> dict[dt.date, int]:
    today = utc_now().date()
    days = [today - dt.timedelta(days=back) for back in reversed(range(DAYS))]
    day = sa.cast(sa.func.date(reviews.c.created_at), sa.Text)
    recent = reviews.c.created_at >= dt.datetime.combine(days[0], dt.time.min, dt.UTC)
    counts = _counts(connection, day, recent)
    return {day: counts[day.isoformat()] for day in days}


def verdicts(connection: sa.Connection, column: str) -> dict[Verdict, int]:
    """`column` is "suggested" or "decided". Merged claims count once."""
    counts = _counts(connection, reviews.c[column], reviews.c.merged_into.is_(None))
    return {verdict: counts[verdict] for verdict in Verdict}


def backlog_ages(connection: sa.Connection) -> dict[str, int]:
    now, submitted = utc_now(), reviews.c.created_at
    age = sa.case(*((submitted > now - dt.timedelta(days), name) for name, days in AGES.items()))
    counts = _counts(connection, age, reviews.c.pending)
    return {name: counts[name] for name in AGES}


def agreement(connection: sa.Connection) -> dict[str, Agreement]:
    """Each claim's latest decision against the run that its author saw.

    Accepting in bulk is left out: it would show agreement where nobody looked.
    """
    band = sa.case(*((decisions.c.confidence < top, name) for name, top in CONFIDENCES.items()))
    latest = decisions.c.key.in_(sa.select(reviews.c.decision_key))
    looked = latest & ~decisions.c.in_bulk
    decided = _counts(connection, band, looked)
    agreed = _counts(connection, band, looked & (decisions.c.verdict == decisions.c.suggested))
    return {name: Agreement(agreed[name], decided[name]) for name in CONFIDENCES}


def _counts(
    connection: sa.Connection, group: sa.ColumnElement[str], condition: sa.ColumnElement[bool]
) -> Counter[str]:
    values = sa.select(group.label("value")).where(condition).subquery()
    query = sa.select(values.c.value, sa.func.count()).group_by(values.c.value)
    return Counter(dict(connection.execute(query).all()))

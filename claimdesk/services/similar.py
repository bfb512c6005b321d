"""Similar claims as a page sees them. A model worker finds them; see matching.py."""

import datetime as dt
from typing import Any

import sqlalchemy as sa

from claimdesk.services.desk import Desk
from claimdesk.storage import inquiries
from claimdesk.storage.jobs import Stage
from claimdesk.storage.tables.base import utc_now
from claimdesk.storage.tables.core import claims

FRESH_FOR = dt.timedelta(minutes=10)


def request_similar(desk: Desk, claim_key: int) -> bool:
    """Ask for a claim's matches, unless they are fresh. Returns whether an answer is awaited."""
    with desk.database.read() as connection:
        inquiry = inquiries.find(connection, inquiries.Kind.SIMILAR, claim_key)
    if inquiry and inquiry.due_at is not None:
        return True
    if inquiry and utc_now() - inquiry.answered_at < FRESH_FOR:
        return False
    with desk.database.write() as connection:
        inquiries.ask(connection, inquiries.Kind.SIMILAR, claim_key)
    desk.wake(Stage.MODELS)
    return True


def similar_claims(connection: sa.Connection, claim_key: int) -> list[sa.Row[Any]]:
    """The matches last found, best first."""
    inquiry = inquiries.find(connection, inquiries.Kind.SIMILAR, claim_key)
    keys = (inquiry and inquiry.answer) or []
    rows = connection.execute(claims.select().where(claims.c.key.in_(keys)))
    return sorted(rows, key=lambda row: keys.index(row.key))

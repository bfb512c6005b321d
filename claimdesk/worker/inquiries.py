"""Answering pages' inquiries, in a model worker, between batches."""

import logging
from collections.abc import Callable
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from claimdesk.domain import ClaimdeskError, Matcher, Unavailable, Verifier
from claimdesk.services.desk import Desk
from claimdesk.storage import inquiries
from claimdesk.storage.tables.core import claims

log = logging.getLogger(__name__)

MATCHES_SHOWN = 5
OUTAGE_SECONDS = 10


class InquiryWorker:
    def __init__(self, desk: Desk, verifier: Callable[[], Verifier]) -> None:
        self.desk = desk
        self._verifier = verifier

    @cached_property
    def matcher(self) -> Matcher:
        from claimdesk.models.similar import ClaimMatcher

        return ClaimMatcher(self.desk.settings)

    def answer_one(self) -> bool:
        """Returns whether an inquiry was due."""
        with self.desk.database.read() as connection:
            if not inquiries.has_due(connection):
                return False
        with self.desk.database.write() as connection:
            inquiry = inquiries.take(connection)
        if inquiry is None:
            return False
        answer, error = None, None
        try:
            answer = self._answer(inquiry)
        except Unavailable as outage:
            log.warning(str(outage))
            with self.desk.database.write() as connection:
                inquiries.postpone(connection, inquiry, OUTAGE_SECONDS)
            return False
        except ClaimdeskError as refusal:
            error = str(refusal)
        except Exception as failure:
            log.exception("An inquiry failed")
            error = f"The worker failed with {type(failure).__name__}."
        with self.desk.database.write() as connection:
            inquiries.close(connection, inquiry, answer, error)
        return True

    def _answer(self, inquiry: sa.Row[Any]) -> object:
        return self._similar(inquiry.subject)

    def _similar(self, claim_key: int) -> list[int]:
        from claimdesk.services.matching import ClaimFinder, embed_some_claims

        with self.desk.database.read() as connection:
            claim = connection.execute(claims.select().where(claims.c.key == claim_key)).one()
        embed_some_claims(self.desk, self.matcher)
        matches = ClaimFinder(self.desk, self.matcher).find(claim.text, claim.id)
        return [match.key for match in matches[:MATCHES_SHOWN]]

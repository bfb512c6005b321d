"""Answering pages' inquiries, in a model worker, between batches."""

import logging
from collections.abc import Callable
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from claimdesk.domain import ClaimdeskError, Matcher, Unavailable, Verifier
from claimdesk.services.desk import Desk
from claimdesk.storage import inquiries, runs
from claimdesk.storage.tables.core import claims
lazy from claimdesk.models.attribution import shapley_values
lazy from claimdesk.models.similar import ClaimMatcher
lazy from claimdesk.services.matching import ClaimFinder, embed_some_claims

log = logging.getLogger(__name__)

MATCHES_SHOWN = 5
OUTAGE_SECONDS = 10


class InquiryWorker:
    def __init__(
        self,
        desk: Desk,
        verifier: Callable[[], Verifier],
        work_urgent: Callable[[], object] = lambda: None,
    ) -> None:
        """`work_urgent` is called during long answers, so that the form is not kept waiting."""
        self.desk = desk
        self._verifier = verifier
        self._work_urgent = work_urgent

    @cached_property
    def matcher(self) -> Matcher:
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
        answers = {inquiries.Kind.SIMILAR: self._similar, inquiries.Kind.SHAPLEY: self._shapley}
        return answers[inquiry.kind](inquiry.subject)

    def _similar(self, claim_key: int) -> list[int]:
        claim = self._claim(claim_key)
        embed_some_claims(self.desk, self.matcher)
        matches = ClaimFinder(self.desk, self.matcher).find(claim.text, claim.id)
        return [match.key for match in matches[:MATCHES_SHOWN]]

    def _shapley(self, run_key: int) -> dict[str, list[float]]:
        with self.desk.database.read() as connection:
            run = runs.by_key(connection, [run_key])[run_key]
            spans = runs.spans_of(connection, [run_key])[run_key]
        verifier = self._verifier()
        if run.model != verifier.version:
            raise ClaimdeskError(
                f"This result is from the model {run.model}, and the desk now runs "
                f"{verifier.version}. Check the claim again first."
            )
        return shapley_values(
            verifier,
            self._claim(run.claim_key).text,
            runs.as_finding(run, spans),
            run.rationale,
            {span.report_id: span.title for span in spans},
            self._work_urgent,
        )

    def _claim(self, claim_key: int) -> sa.Row[Any]:
        with self.desk.database.read() as connection:
            return connection.execute(claims.select().where(claims.c.key == claim_key)).one()

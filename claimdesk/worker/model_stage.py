"""The second stage: select evidence, decide, and write the rationale."""

import logging
import time
from collections.abc import Callable
from functools import cached_property

from claimdesk.domain import Case, Verifier
from claimdesk.services import verdicts
from claimdesk.services.desk import Desk
from claimdesk.settings import Settings
from claimdesk.storage import jobs, reports
from claimdesk.worker.stage import StageWorker, persist

log = logging.getLogger(__name__)

VerifierLoader = Callable[[Settings], Verifier]

# A claim from the form waits for at most one step of a bulk batch, so steps are kept this short.
STEP_SECONDS = 2.0
FIRST_BATCH_SIZE = 4


def load_default_verifier(settings: Settings) -> Verifier:
    from claimdesk.models.pipeline import load_verifier

    return load_verifier(settings)


class ModelStage(StageWorker):
    stage = jobs.Stage.MODELS

    def __init__(
        self, desk: Desk, load: VerifierLoader | None = None, *, paced: bool = True
    ) -> None:
        """Unpaced, it takes full batches: right when nobody waits at a form."""
        super().__init__(desk)
        self._load = load or load_default_verifier
        self._paced = paced
        if paced:
            self.batch_size = min(self.batch_size, FIRST_BATCH_SIZE)

    @cached_property
    def verifier(self) -> Verifier:
        return self._load(self.desk.settings)

    def prepare(self) -> None:
        self.verifier  # noqa: B018

    def process(self, lease: jobs.Lease) -> None:
        cases = self._cases(lease)
        started = time.perf_counter()
        findings = self.verifier.verify(cases)
        verify_seconds = time.perf_counter() - started
        model = self.verifier.version
        persist(lambda: verdicts.store_findings(self.desk, lease, cases, findings, model))

        if self._paced and not lease.urgent:
            self.work_batch(urgent_only=True)

        started = time.perf_counter()
        rationales = self.verifier.rationalize(cases, findings)
        rationale_seconds = time.perf_counter() - started
        seconds = verify_seconds + rationale_seconds
        done = persist(lambda: verdicts.finish(self.desk, lease, rationales, seconds))
        ids = [row.id for row in lease.rows if row.key in done]
        log.info("Verified", extra={"stage": self.stage, "claim_ids": ids})
        if self._paced and not lease.urgent:
            self._pace(len(cases), max(verify_seconds, rationale_seconds))

    def _cases(self, lease: jobs.Lease) -> list[Case]:
        with self.desk.database.read() as connection:
            stored = reports.by_id(connection, {i for row in lease.rows for i in row.candidates})
        return [
            Case(row.text, tuple(stored[i] for i in row.candidates if i in stored))
            for row in lease.rows
        ]

    def _pace(self, claims: int, step_seconds: float) -> None:
        fitting = int(claims * STEP_SECONDS / max(step_seconds, 1e-6))
        self.batch_size = max(1, min(fitting, 2 * self.batch_size, self.desk.settings.batch_size))

"""The second stage: select evidence, decide, and write the rationale."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from claimdesk.domain import Case, Unavailable, Verifier
from claimdesk.services import verdicts
from claimdesk.services.desk import Desk
from claimdesk.settings import Settings
from claimdesk.storage import jobs, reports
from claimdesk.worker.inquiries import InquiryWorker
from claimdesk.worker.stage import OUTAGE_PAUSE_SECONDS, StageWorker, persist
lazy from claimdesk.models.pipeline import load_verifier

log = logging.getLogger(__name__)

VerifierLoader = Callable[[Settings], Verifier]

# A claim from the form waits for at most one step of a bulk batch, so steps are kept this short.
STEP_SECONDS = 2.0
FIRST_BATCH_SIZE = 4
# After memory runs out, batches grow back by one claim in this many batches.
BATCHES_PER_REGROWTH = 20
LOADING_MODELS = "The models are loading. The first start downloads them, which takes minutes."


def load_default_verifier(settings: Settings) -> Verifier:
    """Naming `load_verifier` imports torch, which must wait until the models are wanted."""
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
        self._fits_in_memory = float(self.batch_size)
        self._inquiries = InquiryWorker(
            desk, lambda: self.verifier, lambda: self.work_batch(urgent_only=True)
        )
        if paced:
            self.batch_size = min(self.batch_size, FIRST_BATCH_SIZE)

    @cached_property
    def verifier(self) -> Verifier:
        return self._load(self.desk.settings)

    def prepare(self) -> None:
        self.verifier  # noqa: B018

    def warm_up(self) -> None:
        self.presence.report(LOADING_MODELS)
        while True:
            try:
                self.prepare()
            except Unavailable as error:
                self.presence.report(str(error))
            except Exception as error:
                log.exception("The models failed to load")
                self.presence.report(f"The models failed to load: {error}")
            else:
                return self.presence.report(None)
            time.sleep(10 * OUTAGE_PAUSE_SECONDS)

    def work_batch(self, *, urgent_only: bool = False) -> int:
        """Also answer one of the pages' inquiries, which counts as work done."""
        size = super().work_batch(urgent_only=urgent_only)
        if self._paced and not urgent_only:
            with suppress(Unavailable):  # the next batch reports it
                size += self._inquiries.answer_one()
        return size

    def after_error(self, lease: jobs.Lease, error: Exception) -> None:
        # Told by the text, since each inference library has its own error class.
        out_of_memory = isinstance(error, MemoryError) or "out of memory" in str(error)
        if out_of_memory and len(lease.rows) > 1:
            self._fits_in_memory = self.batch_size = len(lease.rows) // 2
            log.warning("Out of memory; batches are now of %s claims.", self.batch_size)
            return self.postpone(lease)
        super().after_error(lease, error)
        if not out_of_memory and "CUDA error" in str(error):
            # Every later call on this device would fail, and with it every claim.
            raise SystemExit("The GPU reported an error that only a new process can clear.")
        return None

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
        self.log_done("Verified", [row.id for row in lease.rows if row.key in done], seconds)
        if not lease.urgent:
            self._resize(len(cases), max(verify_seconds, rationale_seconds))

    def _cases(self, lease: jobs.Lease) -> list[Case]:
        with self.desk.database.read() as connection:
            stored = reports.by_id(connection, {i for row in lease.rows for i in row.candidates})
        return [
            Case(row.text, tuple(stored[i] for i in row.candidates if i in stored))
            for row in lease.rows
        ]

    def _resize(self, claims: int, step_seconds: float) -> None:
        self._fits_in_memory += 1 / BATCHES_PER_REGROWTH
        limits = [self.desk.settings.batch_size, self._fits_in_memory]
        if self._paced:
            limits += [2 * self.batch_size, claims * STEP_SECONDS / max(step_seconds, 1e-6)]
        self.batch_size = max(1, int(min(limits)))

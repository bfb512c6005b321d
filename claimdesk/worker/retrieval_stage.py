"""The first stage: find each claim's candidate reports. It never loads torch."""

import time
from contextlib import suppress

from claimdesk.domain import Query, Unavailable
from claimdesk.services.candidates import claims_per_lease, find_candidates
from claimdesk.services.indexing import index_pending_reports
from claimdesk.storage import jobs
from claimdesk.worker.stage import StageWorker


class RetrievalStage(StageWorker):
    stage = jobs.Stage.RETRIEVAL

    def prepare(self) -> None:
        self.batch_size = claims_per_lease(self.desk)
        # Catching up, or building a lost index, can outlast a batch's time limit.
        with suppress(Unavailable):  # claims that name their reports need no index
            index_pending_reports(self.desk)
            self.desk.report_index.search([Query("")])

    def process(self, lease: jobs.Lease) -> None:
        started = time.perf_counter()
        found = find_candidates(self.desk, lease.rows)
        seconds = time.perf_counter() - started
        with self.desk.database.write() as connection:
            jobs.hand_to_models(connection, lease, found, seconds)
        self.desk.wake(jobs.Stage.MODELS)
        self.log_done("Retrieved", [row.id for row in lease.rows], seconds)

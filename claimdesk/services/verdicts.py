"""Storing what the models found, and all that follows from a new verdict."""

from collections.abc import Sequence

from claimdesk.domain import Case, Event, Finding
from claimdesk.services.desk import Desk
from claimdesk.services.events import announce
from claimdesk.storage import arrivals, runs
from claimdesk.storage.jobs import Lease

HOW_TO_ADD_REPORTS = (
    "No stored report bears on this claim. "
    "Add reports on the Reports page, or with `claimdesk reports add FILE`."
)


def store_findings(
    desk: Desk, lease: Lease, cases: Sequence[Case], findings: Sequence[Finding], model: str
) -> None:
    notices = [
        " ".join(filter(None, [row.notice, _advice(finding)])) or None
        for row, finding in zip(lease.rows, findings, strict=True)
    ]
    with desk.database.write() as connection:
        runs.store_drafts(connection, lease, cases, findings, notices, model)


def finish(desk: Desk, lease: Lease, rationales: Sequence[str], seconds: float) -> list[int]:
    """Complete the claims that the lease still holds, and return their keys."""
    with desk.database.write() as connection:
        done = runs.finish_drafts(connection, lease, rationales, seconds)
        arrivals.note_runs(connection, done)
        announce(connection, Event.READY, done)
        return done


def _advice(finding: Finding) -> str | None:
    return None if finding.evidence or finding.reason else HOW_TO_ADD_REPORTS

"""Keeping the report index in step with the database."""

from collections.abc import Sequence

from claimdesk.domain import Report
from claimdesk.intake.stories import story_marks
from claimdesk.services.desk import Desk
from claimdesk.services.documents import report_document
from claimdesk.storage import reports

REPORTS_PER_COMMIT = 2_000
CHARACTERS_PER_COMMIT = 20_000_000


def store_reports(desk: Desk, new: Sequence[Report], *, sample: bool = False) -> None:
    """Add or replace reports, and return once they are searchable."""
    write_reports(desk, new, sample=sample)
    index_pending_reports(desk)


def write_reports(desk: Desk, new: Sequence[Report], *, sample: bool = False) -> None:
    """Add or replace reports. They are indexed before the next search for evidence."""
    if new:
        marks = {report.id: story_marks(report.text) for report in new}
        with desk.database.write() as connection:
            reports.store(connection, new, sample=sample, story_marks=marks)


def index_pending_reports(desk: Desk) -> None:
    """Index what is stored and not yet searchable, also after a crash or an outage."""
    while True:
        with desk.database.read() as connection:
            rows = reports.unindexed(connection, REPORTS_PER_COMMIT, CHARACTERS_PER_COMMIT)
        if not rows:
            return
        desk.report_index.add(map(report_document, rows))
        with desk.database.write() as connection:
            reports.mark_indexed(connection, rows)

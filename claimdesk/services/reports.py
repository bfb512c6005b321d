"""Adding, searching, reading and removing reports."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from more_itertools import chunked, constrained_batches

from claimdesk.domain import InputError, Query, Report, RowError, Unavailable
from claimdesk.intake.files import File, Format
from claimdesk.intake.records import ReadOptions
from claimdesk.intake.reports import read_reports
from claimdesk.intake.sources import Source
from claimdesk.intake.stories import are_copies, fingerprint
from claimdesk.services.desk import Desk
from claimdesk.services.indexing import index_pending_reports, write_reports
from claimdesk.storage import reports
lazy from claimdesk.intake.linked_pages import feed_reports

REPORTS_PER_TRANSACTION = 500
CHARACTERS_PER_TRANSACTION = 8_000_000
COPIES_SOUGHT = 50


@dataclass(slots=True)
class Tally:
    added: int = 0
    known: int = 0
    # A stored report had the same id and other content.
    replaced: int = 0
    refused: int = 0


def reports_in(
    desk: Desk, source: Source, options: ReadOptions, seen: set[str] | None = None
) -> Iterable[Report | RowError]:
    """A file's reports. A fetched feed's summaries give way to the pages that they link to."""
    if source.url and File(source.path, source.name).format is Format.FEED:
        return feed_reports(source, desk.settings, set() if seen is None else seen)
    return read_reports(source.path, options)


def add_reports(
    desk: Desk,
    rows: Iterable[Report | RowError],
    on_error: Callable[[RowError], object] = id,
    on_progress: Callable[[Tally], object] = id,
) -> Tally:
    """Store what is new or changed, and return once it is searchable."""
    tally = Tally()

    def good() -> Iterable[Report]:
        for row in rows:
            if isinstance(row, Report):
                yield row
            else:
                tally.refused += 1
                on_error(row)

    for some in constrained_batches(
        good(), CHARACTERS_PER_TRANSACTION, REPORTS_PER_TRANSACTION, lambda r: len(r.text), False
    ):
        with desk.database.read() as connection:
            stored = reports.by_id(connection, {report.id for report in some})
        changed = {report.id: report for report in some if stored.get(report.id) != report}
        write_reports(desk, list(changed.values()))
        tally.known += len(some) - len(changed)
        tally.replaced += len(changed.keys() & stored)
        tally.added += len(changed.keys() - stored.keys())
        on_progress(tally)
    index_pending_reports(desk)
    return tally


def no_reports(name: str) -> InputError:
    return InputError(f"{name} holds no reports.")


def search_reports(desk: Desk, words: str, limit: int = 50) -> list[sa.Row[Any]]:
    """The best matches, each with only the start of its text."""
    (ids,) = desk.report_index.search([Query(words, limit)])
    with desk.database.read() as connection:
        found = {row.id: row for row in reports.rows_by_id(connection, ids, *reports.SUMMARY)}
    return [found[report_id] for report_id in ids if report_id in found]


def list_reports(desk: Desk, *, after: int | None = None, limit: int = 50) -> Sequence[sa.Row[Any]]:
    """The newest reports before the one whose key is `after`, each with the start of its text."""
    with desk.database.read() as connection:
        return reports.page(connection, after, limit)


def find_report(desk: Desk, report_id: str) -> sa.Row[Any]:
    with desk.database.read() as connection:
        return reports.find(connection, report_id)


def copies_of(desk: Desk, report: sa.Row[Any]) -> list[Report]:
    """Other reports that carry the same story."""
    (ids,) = desk.report_index.search([Query(report.text[:2_000], COPIES_SOUGHT)])
    story = fingerprint(report.text)
    copies = []
    for some in chunked((other for other in ids if other != report.id), 10):
        with desk.database.read() as connection:
            others = reports.by_id(connection, some).values()
        copies += [other for other in others if are_copies(story, fingerprint(other.text))]
    return copies


def remove_reports(desk: Desk, ids: Sequence[str]) -> None:
    """Remove all of these reports or none. Verdicts keep the text that they quote."""
    with desk.database.write() as connection:
        for report_id in ids:
            reports.find(connection, report_id)
        reports.delete(connection, ids)
    # An id left in the index is harmless: each hit is looked up in the database.
    with suppress(Unavailable):
        desk.report_index.remove(ids)


def report_record(row: sa.Row[Any] | Report) -> dict[str, Any]:
    return {
        "id": row.id,
        "title": row.title,
        "url": row.url,
        "published": row.published and row.published.isoformat(),
        "text": row.text,
    }

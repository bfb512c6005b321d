"""Claims and their results as a file, made while it is sent."""

import datetime as dt
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from more_itertools import chunked

from claimdesk.domain import ExportFormat, InputError, Status, Verdict
from claimdesk.services import spreadsheets
from claimdesk.services.desk import Desk
from claimdesk.services.results import CLAIMS_PER_PAGE, Result, stream_results
from claimdesk.services.review_records import HAS_PUBLISHED_VERDICT, IS_PUBLISHED, claim_reviews
from claimdesk.storage import batches
from claimdesk.storage.tables.core import claims

Condition = sa.ColumnElement[bool]
# Writing to a socket a line at a time would cost more than making the lines.
BYTES_PER_WRITE = 1 << 16


@dataclass(frozen=True, slots=True)
class ClaimFilter:
    batch: str | None = None
    verdict: Verdict | None = None
    status: Status | None = None
    # The first and the last day of submission, in UTC.
    since: dt.date | None = None
    until: dt.date | None = None
    by_claim_date: bool = False
    published: bool = False

    def conditions(self, desk: Desk) -> list[Condition]:
        found = self._date_conditions()
        if self.batch is not None:
            with desk.database.read() as connection:
                found.append(batches.holds(batches.find(connection, self.batch)))
        if self.verdict:
            found.append(claims.c.verdict == self.verdict)
        if self.status:
            found.append(claims.c.status == self.status)
        if self.published:
            found.append(HAS_PUBLISHED_VERDICT)
        return found

    def _date_conditions(self) -> list[Condition]:
        if not (self.since or self.until):
            return []
        first, last = self.since or dt.date.min, self.until or dt.date.max
        if first > last:
            raise InputError(f"The first day, {first}, is after the last day, {last}.")
        if self.by_claim_date:
            return [claims.c.date.between(first, last)]
        start = dt.datetime.combine(first, dt.time.min, dt.UTC)
        return [claims.c.created_at.between(start, dt.datetime.combine(last, dt.time.max, dt.UTC))]


def export(
    desk: Desk,
    file_format: ExportFormat,
    conditions: Sequence[Condition],
    site: str,
    as_shown: Callable[[Result], Result] | None = None,
) -> Iterator[bytes]:
    """The file's bytes. ClaimReview links to pages under `site`; `as_shown` hides fields."""
    results = stream_results(desk, *conditions)
    if as_shown:
        results = map(as_shown, results)
    match file_format:
        case ExportFormat.JSON_LINES:
            pieces: Iterator[bytes] = (_json(result) + b"\n" for result in results)
        case ExportFormat.CSV:
            pieces = spreadsheets.as_csv(results)
        case ExportFormat.XLSX:
            pieces = spreadsheets.as_xlsx(results)
        case ExportFormat.CLAIM_REVIEW:
            pieces = _claim_review_list(desk, conditions, site)
    held = bytearray()
    for piece in pieces:
        held += piece
        if len(held) >= BYTES_PER_WRITE:
            yield bytes(held)
            held.clear()
    if held:
        yield bytes(held)


def _claim_review_list(desk: Desk, conditions: Sequence[Condition], site: str) -> Iterator[bytes]:
    rows = desk.database.scan(claims.select().where(IS_PUBLISHED, *conditions), CLAIMS_PER_PAGE)
    yield b"["
    separator = b"\n"
    for page in chunked(rows, CLAIMS_PER_PAGE):
        with desk.database.read() as connection:
            reviews = claim_reviews(connection, page, site)
        for review in reviews:
            # People paste this into a <script> element, which a claim must not be able to end.
            yield separator + _json(review).replace(b"<", b"\\u003c")
            separator = b",\n"
    yield b"\n]\n"


def _json(record: Result) -> bytes:
    text = json.dumps(record, ensure_ascii=False)
    # Some readers of JSON Lines split on these too.
    for line_break in "\x85\u2028\u2029":
        text = text.replace(line_break, f"\\u{ord(line_break):04x}")
    return text.encode()

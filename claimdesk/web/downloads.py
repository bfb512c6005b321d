"""An export as a streamed reply, for the site and the API."""

import codecs
import threading
from collections.abc import Callable, Iterator
from typing import NamedTuple

from flask import Response
from werkzeug.exceptions import TooManyRequests

from claimdesk.domain import ExportFormat, Role
from claimdesk.services.export import ClaimFilter, export
from claimdesk.services.results import Result
from claimdesk.services.review_records import without_drafts
from claimdesk.storage.tables.base import utc_now
from claimdesk.web.access import shown_error, visible_claims
from claimdesk.web.context import current_desk, has_role, site_url


class FileType(NamedTuple):
    extension: str
    media_type: str


FILE_TYPES = {
    ExportFormat.JSON_LINES: FileType("jsonl", "application/jsonl"),
    ExportFormat.CSV: FileType("csv", "text/csv"),
    ExportFormat.XLSX: FileType(
        "xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    ),
    ExportFormat.CLAIM_REVIEW: FileType("json", "application/ld+json"),
}

# An export keeps a web thread until it ends, so most threads are held back for pages.
EXPORTS_AT_ONCE = 2
_exports = threading.BoundedSemaphore(EXPORTS_AT_ONCE)


def result_filter() -> Callable[[Result], Result]:
    """Takes from a result what the current user may not see."""
    return dict if has_role(Role.MODERATOR) else _for_submitter


def _for_submitter(result: Result) -> Result:
    return without_drafts(result) | {"error": shown_error(result["error"], is_moderator=False)}


def download(file_format: ExportFormat, wanted: ClaimFilter, *, bom: bool) -> Response:
    desk = current_desk()
    conditions = wanted.conditions(desk)
    # ClaimReview holds only what is published, which every user may read.
    if file_format is not ExportFormat.CLAIM_REVIEW:
        conditions.append(visible_claims())
    pieces = export(desk, file_format, conditions, site_url(), result_filter())
    body = _in_a_slot(codecs.BOM_UTF8 if bom and file_format is ExportFormat.CSV else b"", pieces)
    next(body)
    extension, media_type = FILE_TYPES[file_format]
    headers = {
        "Content-Disposition": f'attachment; filename="claims-{utc_now():%Y-%m-%d}.{extension}"',
    }
    return Response(body, mimetype=media_type, headers=headers)


def _in_a_slot(start: bytes, pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Takes the slot at its first step, and gives it back however the download ends."""
    if not _exports.acquire(blocking=False):
        raise TooManyRequests("Other exports are running. Try again shortly.", retry_after=10)
    try:
        yield b""
        yield start
        yield from pieces
    finally:
        _exports.release()

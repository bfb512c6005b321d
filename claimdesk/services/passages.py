"""A span with the text around it, for showing evidence in its report."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from claimdesk.storage import reports

CONTEXT_CHARACTERS = 280
WHOLE_REPORT = 2**29


@dataclass(frozen=True, slots=True)
class Passage:
    span: Any
    before: str = ""
    after: str = ""
    shortened: bool = False
    sample: bool = False
    # The report has changed or gone since the run, so only the quoted text is shown.
    stale: bool = False


def passage(connection: sa.Connection, span: Any, context: int = CONTEXT_CHARACTERS) -> Passage:
    """`span` is any row with report_id, start, end and text."""
    first = max(0, span.start - context)
    start, end = span.start - first, span.end - first
    # One character more than is shown tells whether the report goes on.
    excerpt = reports.excerpt(connection, span.report_id, first, end + context + 1)
    if excerpt is None or excerpt.text[start:end] != span.text:
        return Passage(span, stale=True)
    before, after = excerpt.text[:start], excerpt.text[end:]
    goes_on = len(after) > context
    if first > 0:
        before = "… " + before.partition(" ")[2]
    if goes_on:
        after = after.rpartition(" ")[0] + " …"
    return Passage(span, before, after, shortened=first > 0 or goes_on, sample=excerpt.sample)

"""A moderator's changes to a claim's evidence. They count from the next decision on."""

import re
from dataclasses import replace
from itertools import count

from claimdesk.domain import Conflict, InputError, Report, Stance
from claimdesk.services.desk import Desk
from claimdesk.services.dossier import (
    Exhibit,
    keep,
    lock_dossier,
    place_of,
    read_dossier,
    typed_text,
)
from claimdesk.services.indexing import store_reports
from claimdesk.storage import history, jobs, reports
from claimdesk.storage.tables.core import claims
lazy from claimdesk.intake.fetch import guarded_session
lazy from claimdesk.intake.linked_pages import fetch_page
lazy from claimdesk.intake.reports import report_from
lazy from claimdesk.intake.urls import clean_url, is_url

MAX_SPAN_CHARACTERS = 3_000
MAX_SPANS = 100
MAX_ATTACHED = 20


def mark_span(
    desk: Desk, claim_key: int, by: int, number: int, seen_run: int | None, stance: Stance | None
) -> None:
    """Let a span stand with this stance, or reject it if there is none."""
    with desk.database.write() as connection:
        dossier = lock_dossier(connection, claim_key)
        if dossier.claim.run_key != seen_run:
            raise Conflict("The model has run again, so the evidence has changed. Look again.")
        exhibit = dossier.exhibit(number)
        if stance is None:
            action = "rejected a span"
        else:
            action = "restored a span" if exhibit.rejected else f"marked a span “{stance}”"
        changed = replace(exhibit, stance=stance or exhibit.stance, rejected=stance is None)
        keep(connection, claim_key, [changed])
        history.record(connection, [claim_key], by, action, f"[{number}] {exhibit.text}")


def add_span(
    desk: Desk, claim_key: int, by: int, report_id: str, quote: str, start: int, stance: Stance
) -> int:
    """Add the quoted words of a report as evidence, and return the span's number."""
    with desk.database.read() as connection:
        report = reports.by_id(connection, [report_id]).get(report_id)
    if report is None:
        raise InputError("That report is no longer stored.")
    start, end = locate(report.text, typed_text(quote, "span", MAX_SPAN_CHARACTERS), start)
    with desk.database.write() as connection:
        exhibits = lock_dossier(connection, claim_key).exhibits
        if len(exhibits) >= MAX_SPANS:
            raise InputError(f"A claim can have {MAX_SPANS} spans at most.")
        taken = {exhibit.number for exhibit in exhibits}
        added = _exhibit(next(n for n in count(1) if n not in taken), report, start, end, stance)
        for exhibit in exhibits:
            if place_of(exhibit) == place_of(added):
                added = replace(exhibit, stance=stance, rejected=False)
        keep(connection, claim_key, [added])
        action = f"added a span “{stance}”"
        history.record(connection, [claim_key], by, action, f"[{added.number}] {added.text}")
    return added.number


def locate(text: str, quote: str, start: int) -> tuple[int, int]:
    """The quote's offsets at or after `start`, or else anywhere. Forms change white space."""
    if not quote.split():
        raise InputError("Select some text in the report first.")
    words = re.compile(r"\s+".join(map(re.escape, quote.split())))
    match = words.search(text, min(max(start, 0), len(text))) or words.search(text)
    if match is None:
        raise InputError("The report does not contain those words. A span must quote it exactly.")
    return match.span()


def attach(desk: Desk, claim_key: int, by: int, source: str, title: str = "") -> None:
    """Have the models read one more report, and run the claim again."""
    report_id = _store_source(desk, source.strip(), typed_text(title, "title", 300))
    with desk.database.write() as connection:
        # First, because workers also lock the job before its claim.
        jobs.requeue(connection, [claim_key], urgent=True)
        earlier = read_dossier(connection, claim_key).claim.attached_ids or []
        # Newest first: the models read the first candidates most closely.
        attached = list(dict.fromkeys([report_id, *earlier]))
        if len(attached) > MAX_ATTACHED:
            raise InputError(f"A claim can have {MAX_ATTACHED} attached reports at most.")
        update = claims.update().where(claims.c.key == claim_key)
        connection.execute(update.values(attached_ids=attached))
        action = "attached a report and ran this again"
        history.record(connection, [claim_key], by, action, report_id)
    desk.wake()


def _exhibit(number: int, report: Report, start: int, end: int, stance: Stance) -> Exhibit:
    source = (report.title, report.url, report.published)
    return Exhibit(number, report.id, start, end, report.text[start:end], stance, None, *source)


def _store_source(desk: Desk, source: str, title: str) -> str:
    """The id of the report that a link, a stored report's id or a pasted text stands for."""
    if not source:
        raise InputError("Paste a link, a report's text or a stored report's id.")
    with desk.database.read() as connection:
        if reports.existing(connection, [source]):
            return source
    if len(source.split()) > 1:
        report = report_from({"text": source, "title": title or None}, {}, None)
    elif is_url(source):
        with guarded_session(desk.settings) as session:
            report = fetch_page(session, clean_url(source))
    else:
        raise InputError(
            "No stored report has that id. A link must start with https:// or http://."
        )
    store_reports(desk, [report])
    return report.id

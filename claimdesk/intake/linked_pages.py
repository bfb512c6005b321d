"""Reports from a feed on the web, whose entries are often only summaries of their pages."""

from collections.abc import Iterator
from dataclasses import replace

from claimdesk.domain import InputError, Report, RowError
from claimdesk.intake.fetch import GuardedSession, guarded_session
from claimdesk.intake.files import File
from claimdesk.intake.limits import MAX_MARKUP_BYTES
from claimdesk.intake.reports import read_page, report_from, stable_id
from claimdesk.intake.sources import Source, download
from claimdesk.intake.syndication import Entry, feed_entries
from claimdesk.intake.urls import is_url
from claimdesk.settings import Settings

PAGE_SECONDS = 20
MAX_PAGES = 100


def feed_reports(source: Source, settings: Settings, seen: set[str]) -> Iterator[Report | RowError]:
    """Skip the entries whose marks are in `seen`, and leave there the marks of this reading."""
    earlier = frozenset(seen)
    seen.clear()
    pages = 0
    with guarded_session(settings) as session:
        for row, entry in enumerate(feed_entries(File(source.path, source.name), source.url), 1):
            mark = stable_id(entry.url, entry.title, entry.text)
            seen.add(mark)
            if mark in earlier:
                continue
            try:
                known = {"text": entry.text or entry.title, "title": entry.title, "url": entry.url}
                known["id"] = stable_id(entry.url, entry.title) if entry.url else None
                report = report_from(known, {}, entry.published)
            except InputError as error:
                yield RowError(row, str(error))
                continue
            if not entry.is_whole and is_url(entry.url or ""):
                pages += 1
                try:
                    report = replace(report, text=_page_text(session, entry, pages))
                except InputError as error:
                    yield RowError(row, f"{error} The feed's summary was kept in its place.")
            yield report


def fetch_page(session: GuardedSession, url: str, seconds: float = PAGE_SECONDS) -> Report:
    with download(session, url, limit=MAX_MARKUP_BYTES, seconds=seconds) as page:
        return read_page(page)


def _page_text(session: GuardedSession, entry: Entry, number: int) -> str:
    if number > MAX_PAGES:
        raise InputError(f"Only {MAX_PAGES} pages are fetched each time that a feed is read.")
    return fetch_page(session, str(entry.url)).text

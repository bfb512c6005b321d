"""Looking claims up in the live sources, and storing what is found as ordinary reports."""

import datetime as dt
import logging
import time
from collections.abc import Sequence

from claimdesk.domain import InputError, Report, Unavailable
from claimdesk.intake.fetch import guarded_session
from claimdesk.intake.live import Searxng, Wikipedia
from claimdesk.intake.values import printable
from claimdesk.services.desk import Desk
from claimdesk.services.documents import host_of
from claimdesk.services.indexing import write_reports
from claimdesk.services.sources import LiveProblems, Sources
from claimdesk.storage import reports
from claimdesk.storage.tables.base import utc_now

log = logging.getLogger(__name__)

PAGES_PER_SOURCE = 3
# More hits are asked for than are read, since some may be blocked or unreadable.
HITS_PER_SOURCE = 6
FRESH_FOR = dt.timedelta(days=7)
PAUSE_SECONDS = 60
MAX_PAUSE_SECONDS = 3_600


def look_up(desk: Desk, sources: Sources, claims: Sequence[str]) -> list[str | None]:
    """Return, for each claim, a notice of any source that it had to do without."""
    settings = desk.settings
    with (
        guarded_session(settings) as web,
        guarded_session(settings, host_of(sources.searxng_url) or "") as instance,
    ):
        clients: list[Wikipedia | Searxng] = []
        if sources.wikipedia:
            clients.append(Wikipedia(web, settings.wikipedia_url))
        if sources.searxng_url:
            clients.append(Searxng(instance, web, sources.searxng_url))
        # One request at a time, as Wikimedia asks.
        failures = [
            [client.name for client in clients if not _consult(desk, sources, client, claim)]
            for claim in claims
        ]
    return [
        f"{' and '.join(names)} could not be consulted, so some evidence may be missing."
        if names
        else None
        for names in failures
    ]


def _consult(desk: Desk, sources: Sources, client: Wikipedia | Searxng, claim: str) -> bool:
    with desk.database.read() as connection:
        problems = LiveProblems.load(connection)
    if problems.paused_until.get(client.name, 0) > time.time():
        return False
    try:
        complete = _store_pages(desk, sources, client, claim)
    except Unavailable:
        raise
    except Exception as error:
        # Whatever another host sends, the claim goes on without it.
        expected = isinstance(error, InputError)
        message = str(error) if expected else f"Its reply was not understood ({error!r:.200})."
        log.warning("%s: %s", client.name, message, exc_info=not expected)
        pause = min(max(PAUSE_SECONDS, getattr(error, "retry_after", 0)), MAX_PAUSE_SECONDS)
        _note(desk, client.name, printable(message), pause)
        return False
    if client.name in problems.errors:
        _note(desk, client.name, None, 0)
    return complete


def _store_pages(desk: Desk, sources: Sources, client: Wikipedia | Searxng, claim: str) -> bool:
    hits = [hit for hit in client.search(claim, HITS_PER_SOURCE) if not sources.blocks(hit.url)]
    with desk.database.read() as connection:
        fresh = reports.written_since(connection, [hit.id for hit in hits], utc_now() - FRESH_FOR)
    pages: list[Report] = []
    usable = 0
    for hit in hits:
        if usable == PAGES_PER_SOURCE:
            break
        if hit.id in fresh:
            usable += 1
        elif (page := client.read(hit)) and not sources.blocks(page.url):
            pages.append(page)
            usable += 1
    write_reports(desk, pages)
    return usable > 0 or not hits


def _note(desk: Desk, name: str, error: str | None, pause: float) -> None:
    with desk.database.write() as connection:
        problems = LiveProblems.load(connection)
        problems.errors.pop(name, None)
        if error:
            problems.errors[name] = error
        problems.paused_until[name] = time.time() + pause
        problems.save(connection)

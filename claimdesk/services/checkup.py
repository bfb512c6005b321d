"""Checks of a running installation, for `claimdesk doctor` and the status page."""

import difflib
import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import sqlalchemy as sa

from claimdesk.domain import ClaimdeskError, Document
from claimdesk.retrieval import open_index
from claimdesk.services.desk import Desk
from claimdesk.settings import Settings
from claimdesk.storage import workers
from claimdesk.storage.jobs import Stage
from claimdesk.storage.tables.core import reports
lazy from claimdesk.retrieval.connection import Connection

MIN_FREE_BYTES = 2**30


@dataclass(frozen=True, slots=True)
class Outcome:
    subject: str
    ok: bool
    # What was found or, for a fault, its cause and its cure.
    message: str


def outcome(settings: Settings, subject: str, check: Callable[[], str]) -> Outcome:
    try:
        return Outcome(subject, True, check())
    except ClaimdeskError as error:
        return Outcome(subject, False, settings.redact(str(error)))


def check_servers(desk: Desk, *, with_database: bool = True) -> Iterator[Outcome]:
    settings = desk.settings
    if not settings.embedded:
        yield outcome(settings, "Broker", lambda: _broker(desk))
    if with_database:
        yield outcome(settings, "Search", lambda: _report_index(desk))
        yield outcome(settings, "Workers", lambda: _workers(desk))
    elif settings.search_url:
        yield outcome(settings, "Search", lambda: _search_server(settings))


def unknown_variables() -> Iterator[Outcome]:
    """A misspelt variable is otherwise ignored, and its setting keeps the default."""
    known = [f"CLAIMDESK_{name.upper()}" for name in Settings.model_fields]
    for name in sorted(os.environ):
        if name.upper().startswith("CLAIMDESK_") and name.upper() not in known:
            near = difflib.get_close_matches(name.upper(), known, n=1, cutoff=0.8)
            cure = f"Did you mean {near[0]}?" if near else "Remove it."
            yield Outcome("Settings", False, f"{name} is not a setting. {cure}")


def folders(settings: Settings) -> str:
    if settings.models_dir and not settings.models_dir.is_dir():
        raise ClaimdeskError(
            f"CLAIMDESK_MODELS_DIR names {settings.models_dir}, which is not a folder. "
            "Correct it, or unset it to download the models."
        )
    home = settings.home.absolute()
    existing = next(folder for folder in (home, *home.parents) if folder.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise ClaimdeskError(f"{existing} is not a folder that we can write. Set CLAIMDESK_HOME.")
    free = shutil.disk_usage(existing).free
    if free < MIN_FREE_BYTES:
        raise ClaimdeskError(f"{home} has under 1 GB free. Make room, or move CLAIMDESK_HOME.")
    return f"{home} has {free / 2**30:,.0f} GB free."


def _broker(desk: Desk) -> str:
    desk.broker.call(Stage.RETRIEVAL)
    return "Redis takes messages."


def _search_server(settings: Settings) -> str:
    Connection(settings).send("GET", f"/{settings.search_prefix}-*/_alias")
    return "The server answers."


def _report_index(desk: Desk) -> str:
    def stored() -> tuple[int, int]:
        count = sa.func.count()
        query = sa.select(count, count.filter(reports.c.unindexed.is_not(None)))
        with desk.database.read() as connection:
            total, pending = connection.execute(query.select_from(reports)).one()
        return total, pending

    def nothing_to_build() -> list[Document]:
        # A check must not turn into a rebuild that takes minutes.
        if total:
            raise ClaimdeskError("The index of reports is missing. Run `claimdesk reindex`.")
        return []

    total, pending = stored()
    indexed = open_index(desk.settings, "reports", nothing_to_build).count()
    # Reports may be arriving meanwhile.
    if not total - pending <= indexed <= max(total, stored()[0]):
        raise ClaimdeskError(
            f"The index holds {indexed:,} reports and the database {total:,}. Run `claimdesk "
            "reindex`, and give each installation on a server its own CLAIMDESK_SEARCH_PREFIX."
        )
    return f"The index holds {indexed:,} of {total:,} reports."


def _workers(desk: Desk) -> str:
    with desk.database.read() as connection:
        absences = [] if desk.settings.embedded else workers.absences(connection)
        if faults := absences + workers.problems(connection):
            raise ClaimdeskError(" ".join(faults))
    if desk.settings.embedded:
        return "Embedded: `claimdesk serve`, or a command that waits, does the work."
    return "Each kind is running."

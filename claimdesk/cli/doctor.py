"""`claimdesk doctor`."""

from collections.abc import Iterator
from importlib.util import find_spec

import click

from claimdesk.domain import ClaimdeskError, Unavailable
lazy from claimdesk.migrations import HEAD, require_current
lazy from claimdesk.models.runtime import choose_runtime
lazy from claimdesk.services import checkup
lazy from claimdesk.services.checkup import Outcome
lazy from claimdesk.services.desk import Desk
lazy from claimdesk.settings import Settings, load_settings


@click.command()
def doctor() -> None:
    """Check the settings and the servers, and name the cure for each fault."""
    faults = 0
    for found in _outcomes():
        faults += not found.ok
        click.echo(f"{'ok' if found.ok else 'FAULT':<6}{found.subject:<10}{found.message}")
    if faults:
        raise ClaimdeskError(f"{faults} of the checks failed.")


def _outcomes() -> Iterator[Outcome]:
    yield from checkup.unknown_variables()
    try:
        settings = load_settings()
    except ClaimdeskError as error:
        yield checkup.Outcome("Settings", False, str(error))
        return
    yield checkup.outcome(settings, "Folders", lambda: checkup.folders(settings))
    yield checkup.outcome(settings, "Device", lambda: _device(settings))
    desk = Desk(settings)
    database = checkup.outcome(settings, "Database", lambda: _database(desk))
    yield database
    yield from checkup.check_servers(desk, with_database=database.ok)


def _device(settings: Settings) -> str:
    if not find_spec("torch"):
        return "The model stack is not installed, so this host cannot run a model worker."
    if settings.device == "cpu":
        return "The models run on the CPU."

    try:
        runtime = choose_runtime(settings.device)
    except Unavailable as error:
        raise ClaimdeskError(f"{error} Install the GPU's driver, or unset it.") from error
    return f"The models run on the {'GPU' if runtime.gpu else 'CPU'}."


def _database(desk: Desk) -> str:
    setting = "CLAIMDESK_DATABASE_URL" if desk.settings.database_url else "CLAIMDESK_HOME"
    try:
        require_current(desk.database)
    except Unavailable as error:
        raise ClaimdeskError(f"{error}. Start it, or correct {setting}.") from error
    return f"{'Postgres' if desk.settings.database_url else 'SQLite'} has schema version {HEAD}."

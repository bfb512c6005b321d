"""The Alembic migrations that make the schema."""

from pathlib import Path

import sqlalchemy as sa
lazy from alembic import command
lazy from alembic.config import Config

from claimdesk.domain import ClaimdeskError
from claimdesk.storage.database import Database

# Named here so that a command with nothing to migrate never imports Alembic.
HEAD = "0002"
_POSTGRES_LOCK = 0xC1A1_DE5C


def stored_version(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(sa.text("SELECT version_num FROM alembic_version"))


def require_current(database: Database) -> None:
    """Migrate the embedded database. Postgres is shared, so there an operator must ask."""
    with database.read() as connection:
        version = stored_version(connection)
    if version == HEAD:
        return
    if database.engine.dialect.name == "sqlite":
        upgrade(database)
        return
    _refuse_newer(version)
    raise ClaimdeskError(
        f"The database has schema version {version or 'none'}, and this release needs {HEAD}. "
        "Run `claimdesk migrate`."
    )


def upgrade(database: Database) -> None:
    config = alembic_config()
    with database.write() as connection:
        if connection.dialect.name == "postgresql":
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_POSTGRES_LOCK)))
        _refuse_newer(stored_version(connection))
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


def alembic_config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def _refuse_newer(version: str | None) -> None:
    if version is not None and version > HEAD:
        raise ClaimdeskError(
            f"The database has schema version {version}, and this release knows only {HEAD}. "
            "Upgrade claimdesk."
        )

"""Connections and transactions, the same on SQLite and Postgres."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import sqlalchemy as sa
from filelock import FileLock
lazy from sqlalchemy.dialects import postgresql, sqlite

from claimdesk.domain import Unavailable
from claimdesk.settings import Settings

POSTGRES_CONNECTION = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
    # A frozen process must not hold its row locks for ever.
    "options": "-c idle_in_transaction_session_timeout=30s",
}
# Besides lost connections: a standby during a failover, and a table or column gone in a migration.
PASSING_POSTGRES_ERRORS = ("25006", "42P01", "42703")


class Database:
    def __init__(self, settings: Settings) -> None:
        self._writer_lock: FileLock | None = None
        if settings.database_url:
            self.engine = _postgres_engine(settings.database_url.get_secret_value())
        else:
            settings.home.mkdir(parents=True, exist_ok=True, mode=0o700)
            self.engine = _sqlite_engine(str(settings.home / "claimdesk.db"))
            self._writer_lock = FileLock(settings.home / "database.lock")

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        with _outages_as_unavailable(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """One transaction, committed on a clean exit. Keep it short, and never nest it."""
        with _outages_as_unavailable(), self._only_writer(), self.engine.begin() as connection:
            yield connection

    def scan(self, query: sa.Select[Any], page_size: int = 500) -> Iterator[sa.Row[Any]]:
        """A query's rows in order of their `key`, with no transaction open between pages."""
        key = query.selected_columns["key"]
        page = query = query.order_by(key).limit(page_size)
        while True:
            with self.read() as connection:
                rows = connection.execute(page).all()
            yield from rows
            if len(rows) < page_size:
                return
            page = query.where(key > rows[-1].key)

    def _only_writer(self) -> AbstractContextManager[object]:
        # SQLite before 3.51.3 can lose a commit when one connection writes while another
        # checkpoints. Checkpoints run inside commit, so this lock keeps the two apart.
        if self._writer_lock is None:
            return nullcontext()
        return self._writer_lock.acquire(poll_interval=0.002)


def upsert(connection: sa.Connection, table: sa.Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has the on_conflict methods."""
    if connection.dialect.name == "sqlite":
        return sqlite.insert(table)
    return postgresql.insert(table)


def clock(connection: sa.Connection) -> sa.ColumnElement[float]:
    """Seconds since 1970 by the database's clock, the one clock that all hosts share."""
    if connection.dialect.name == "sqlite":
        return sa.literal_column("((julianday('now') - 2440587.5) * 86400)", sa.Float)
    return sa.literal_column("date_part('epoch', statement_timestamp())", sa.Float)


@contextmanager
def _outages_as_unavailable() -> Iterator[None]:
    try:
        yield
    except sa.exc.TimeoutError as error:
        raise Unavailable("The database is busy.") from error
    except sa.exc.DBAPIError as error:
        lost = error.connection_invalidated or isinstance(error, sa.exc.OperationalError)
        if not lost and getattr(error.orig, "pgcode", None) not in PASSING_POSTGRES_ERRORS:
            raise
        cause = str(error.orig).strip().partition("\n")[0]
        raise Unavailable(f"The database is not available: {cause}") from error


def _postgres_engine(address: str) -> sa.Engine:
    url = sa.make_url(address)
    return sa.create_engine(
        url.set(drivername="postgresql+psycopg2"),
        connect_args={k: v for k, v in POSTGRES_CONNECTION.items() if k not in url.query},
        executemany_mode="values_plus_batch",
        pool_pre_ping=True,
        hide_parameters=True,
    )


def _sqlite_engine(path: str) -> sa.Engine:
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=path),
        connect_args={"timeout": 60, "isolation_level": None},
        max_overflow=-1,
        hide_parameters=True,
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA foreign_keys = ON")

    # The driver would leave reads and schema changes outside the transaction.
    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        connection.exec_driver_sql("BEGIN")

    return engine

"""Every table in one gzipped JSON Lines file, which either database can load.

The first line names the format and the schema. Each table is an object that names its columns,
and then one array a row. Gzip's own checksum tells a damaged or cut file from a whole one.
"""

import base64
import datetime as dt
import gzip
import json
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import sqlalchemy as sa

from claimdesk.domain import ClaimdeskError, InputError
from claimdesk.storage import jobs
from claimdesk.storage.database import Database
from claimdesk.storage.tables import core, metadata
from claimdesk.storage.tables.base import Moment

FORMAT = "claimdesk backup 1"
ROWS_PER_READ = 100
BYTES_PER_INSERT = 2_000_000

_RESTORED = "restored"
_DECODERS: dict[type, Callable[[str], object]] = {
    Moment: dt.datetime.fromisoformat,
    sa.Date: dt.date.fromisoformat,
    sa.LargeBinary: base64.b64decode,
}


def write_backup(database: Database, schema: str, output: IO[bytes]) -> Counter[str]:
    """Write the database as it is at one moment, and return each table's number of rows."""
    counts: Counter[str] = Counter()
    with database.read() as connection:
        if connection.dialect.name == "postgresql":
            connection.execution_options(isolation_level="REPEATABLE READ")
        _allow_pauses(connection)
        with gzip.GzipFile("", "wb", compresslevel=3, fileobj=output) as file:
            file.write(_line({"format": FORMAT, "schema": schema}))
            for table in _tables():
                file.write(_line({"table": table.name, "columns": table.c.keys()}))
                for row in connection.execute(
                    table.select().execution_options(yield_per=ROWS_PER_READ)
                ):
                    file.write(_line(list(row)))
                    counts[table.name] += 1
            # Closing after an error also makes valid gzip, so the end is marked.
            file.write(_line({"end": True}))
    return counts


def restore_backup(
    database: Database, schema: str, source: IO[bytes], *, replace: bool
) -> Counter[str]:
    """Load a backup in one transaction, so that a bad file changes nothing."""
    counts: Counter[str] = Counter()
    with database.write() as connection:
        _allow_pauses(connection)
        with _foreign_keys_checked_last(connection):
            if not replace:
                _refuse_if_used(connection)
            for table in reversed(_tables()):
                connection.execute(table.delete())
            for table, rows in _read(source, schema):
                if table is core.reports:
                    # Should the caller die before it has rebuilt the index, the workers catch up.
                    rows = [row | {"unindexed": _RESTORED} for row in rows]
                connection.execute(table.insert(), rows)
                counts[table.name] += len(rows)
        jobs.expire_leases(connection)
        if connection.dialect.name == "postgresql":
            _continue_numbering(connection)
            connection.exec_driver_sql("ANALYZE")
    return counts


def mark_restored_as_indexed(connection: sa.Connection) -> None:
    restored = core.reports.c.unindexed == _RESTORED
    connection.execute(core.reports.update().where(restored).values(unindexed=None))


def _tables() -> list[sa.Table]:
    """All but the list of running workers."""
    return [table for table in metadata.sorted_tables if table is not core.workers]


def _line(value: object) -> bytes:
    def encode(other: bytes | dt.date) -> str:
        return other.isoformat() if isinstance(other, dt.date) else base64.b64encode(other).decode()

    return json.dumps(value, default=encode, separators=(",", ":")).encode() + b"\n"


def _read(source: IO[bytes], schema: str) -> Iterator[tuple[sa.Table, list[dict[str, Any]]]]:
    try:
        with gzip.GzipFile(fileobj=source, mode="rb") as file:
            _check_heading(json.loads(file.readline(1000)), schema)
            yield from _batches(file)
    except (EOFError, gzip.BadGzipFile, zlib.error, ValueError, LookupError, TypeError) as error:
        raise InputError(
            "The file is not a whole claimdesk backup. Nothing was changed."
        ) from error


def _check_heading(heading: object, schema: str) -> None:
    if not isinstance(heading, dict) or heading.get("format") != FORMAT:
        raise ValueError("no heading")
    if heading["schema"] != schema:
        raise InputError(
            f"The backup has schema version {heading['schema']}, and this release has {schema}. "
            "Restore it with the release that made it, and upgrade afterwards."
        )


def _batches(file: gzip.GzipFile) -> Iterator[tuple[sa.Table, list[dict[str, Any]]]]:
    heading = json.loads(file.readline())
    while "end" not in heading:
        table = metadata.tables[heading["table"]]
        decoders = {name: _DECODERS.get(type(table.c[name].type)) for name in heading["columns"]}
        rows, size = [], 0
        while isinstance(item := json.loads(line := file.readline()), list):
            pairs = zip(decoders.items(), item, strict=True)
            rows.append(
                {n: decode(v) if decode and v is not None else v for (n, decode), v in pairs}
            )
            size += len(line)
            if size > BYTES_PER_INSERT:
                yield table, rows
                rows, size = [], 0
        if rows:
            yield table, rows
        heading = item
    file.read()  # reaches the checksum


def _refuse_if_used(connection: sa.Connection) -> None:
    used = [t.name for t in _tables() if connection.scalar(sa.select(sa.exists().select_from(t)))]
    if used:
        raise ClaimdeskError(
            f"This installation already holds data ({', '.join(used)}). "
            "Add --replace to discard it."
        )


def _allow_pauses(connection: sa.Connection) -> None:
    """A pipe at the other end of the file may stall for longer than a worker is allowed to."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")


@contextmanager
def _foreign_keys_checked_last(connection: sa.Connection) -> Iterator[None]:
    """A row may refer to one that comes later in the file."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA defer_foreign_keys = ON")
        yield
        return
    names = ", ".join(map(connection.dialect.identifier_preparer.format_table, _tables()))
    connection.exec_driver_sql(f"LOCK TABLE {names}")
    keys = connection.execute(
        sa.text(
            "SELECT conrelid::regclass, quote_ident(conname), pg_get_constraintdef(oid)"
            " FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY(CAST(:names AS regclass[]))"
        ),
        {"names": [table.name for table in _tables()]},
    ).all()
    for table, name, _ in keys:
        connection.exec_driver_sql(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
    yield
    for table, name, definition in keys:
        connection.exec_driver_sql(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")


def _continue_numbering(connection: sa.Connection) -> None:
    for table in _tables():
        if (column := table.autoincrement_column) is not None:
            sequence = sa.func.pg_get_serial_sequence(table.name, column.name)
            following = sa.func.coalesce(sa.func.max(column), 0) + 1
            connection.execute(sa.select(sa.func.setval(sequence, following, False)))

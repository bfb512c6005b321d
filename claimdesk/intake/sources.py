"""Turns what a user names, a file, folder, address or pipe, into files that can be read."""

import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO
from urllib.parse import unquote, urlsplit

from claimdesk.domain import InputError
from claimdesk.intake.files import SUFFIXES, suffix_of, too_large
from claimdesk.intake.limits import MAX_FILE_BYTES, MEGABYTE
from claimdesk.intake.records import DateOrder, ReadOptions
from claimdesk.intake.urls import is_url, without_password
from claimdesk.intake.values import printable
from claimdesk.settings import Settings
lazy from claimdesk.intake.fetch import GuardedSession, body, get, guarded_session

DOWNLOAD_SECONDS = 600
MEDIA_TYPES = {
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/markdown": ".md",
    "application/json": ".json",
    "application/x-ndjson": ".jsonl",
}
CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class NotModified(Exception):
    """The server says that nothing has changed since the last download."""


@dataclass(frozen=True, slots=True)
class Source:
    path: Path
    name: str
    url: str | None = None
    # Headers that ask the server for the file only if it has changed since.
    conditions: Mapping[str, str] = field(default_factory=dict)

    def options(self, column: str | None = None, date_order: str | None = None) -> ReadOptions:
        order = DateOrder(date_order) if date_order else None
        return ReadOptions(self.name, self.url, column, order)


@contextmanager
def open_source(source: str, settings: Settings) -> Iterator[Source]:
    """Open a path, an address, or `-` for standard input. Readers pass over a file twice."""
    if is_url(source):
        with guarded_session(settings) as session, download(session, source) as downloaded:
            yield downloaded
    elif source == "-":
        with spool(blocks(sys.stdin.buffer), "standard input") as path:
            yield Source(path, "standard input")
    elif Path(source).is_fifo():
        with Path(source).open("rb") as pipe, spool(blocks(pipe), source) as path:
            yield Source(path, source)
    elif Path(source).is_dir():
        raise InputError(f"{source} is a folder; name a file.")
    else:
        yield Source(Path(source), printable(Path(source).name))


@contextmanager
def download(
    session: GuardedSession,
    url: str,
    conditions: Mapping[str, str] | None = None,
    limit: int = MAX_FILE_BYTES,
    seconds: float = DOWNLOAD_SECONDS,
) -> Iterator[Source]:
    with tempfile.TemporaryDirectory(prefix="claimdesk-") as folder:
        path = Path(folder, "download")
        with get(session, url, seconds, conditions) as response, path.open("wb") as copy:
            if response.status_code == 304:
                raise NotModified
            copy.writelines(body(response, limit))
        headers = response.headers
        yield Source(
            path,
            _download_name(response.url, headers.get("Content-Type", "")),
            without_password(response.url),
            {ask: headers[given] for given, ask in CONDITIONS.items() if given in headers},
        )


def _download_name(url: str, content_type: str) -> str:
    parts = urlsplit(url)
    name = unquote(parts.path.rstrip("/").rpartition("/")[2])[-200:] or parts.hostname or ""
    suffix = MEDIA_TYPES.get(content_type.partition(";")[0].strip().lower(), "")
    return printable(name if suffix_of(name) in SUFFIXES else name + suffix)


def blocks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(MEGABYTE), b"")


@contextmanager
def spool(content: Iterable[bytes], name: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="claimdesk-") as folder:
        path = Path(folder, "copy")
        with path.open("wb") as copy:
            for block in content:
                copy.write(block)
                if copy.tell() > MAX_FILE_BYTES:
                    raise too_large(name, MAX_FILE_BYTES)
        yield path


def folder_files(folder: Path) -> tuple[list[Path], list[Path]]:
    """Return the files below a folder that can hold reports, and those of other kinds."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.")

    readable: list[Path] = []
    others: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        for name in sorted(names):
            # Office names its lock files ~$...
            if not name.startswith((".", "~$")):
                path = Path(parent, name)
                is_readable = suffix_of(name) in SUFFIXES and path.is_file()
                (readable if is_readable else others).append(path)
    return readable, others

"""A file's bytes, text and format, whether or not it is gzipped."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from functools import cached_property
from itertools import filterfalse
from pathlib import Path, PurePath
from typing import IO, TextIO, cast

from claimdesk.domain import InputError
from claimdesk.intake.encodings import encoding_of
from claimdesk.intake.limits import (
    MAX_FILE_BYTES,
    MAX_RECORD_CHARACTERS,
    MAX_UNPACKED_BYTES,
    MEGABYTE,
)
from claimdesk.intake.values import UNDECODED_MARK

HEAD = 64 * 1024
FIRST_ACCENTS = re.compile(rb"[\x80-\xff][^\r\n]{,1000}")
BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
MAX_LEGACY_BYTES = 200_000
UNDECODED = "claimdesk-mark"
codecs.register_error(
    UNDECODED, lambda error: (UNDECODED_MARK, cast(UnicodeDecodeError, error).end)
)


class Format(Enum):
    TABLE = auto()
    WORKBOOK = auto()
    JSON = auto()
    JSON_LINES = auto()
    FEED = auto()
    HTML = auto()
    PDF = auto()
    MARKDOWN = auto()
    TEXT = auto()


SUFFIXES = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), Format.TABLE),
    **dict.fromkeys((".xlsx", ".xlsm"), Format.WORKBOOK),
    **dict.fromkeys((".json", ".jsonld"), Format.JSON),
    **dict.fromkeys((".jsonl", ".ndjson"), Format.JSON_LINES),
    **dict.fromkeys((".rss", ".atom", ".xml"), Format.FEED),
    **dict.fromkeys((".html", ".htm", ".xhtml"), Format.HTML),
    **dict.fromkeys((".md", ".markdown"), Format.MARKDOWN),
    **dict.fromkeys((".txt", ".text"), Format.TEXT),
    ".pdf": Format.PDF,
}
XML_PROLOG = r"\s*(?:<\?[^>]*>\s*|<!--.*?-->\s*)*+"
FEED_START = re.compile(
    XML_PROLOG + r"(?:<!doctype rss[^>]*>\s*)?<(rss|feed|rdf:rdf)\b", re.I | re.S
)
HTML_START = re.compile(XML_PROLOG + r"<(!doctype html|html|head|body|script|meta)\b", re.I | re.S)
JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[{"])')
OBJECT_LINE = re.compile(r'\{".*\}\s*')


def suffix_of(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def too_large(what: str, limit: int) -> InputError:
    return InputError(f"{what} is larger than the limit of {limit // MEGABYTE:,} MB.")


class File:
    def __init__(self, path: Path, name: str | None = None) -> None:
        self.path = path
        self.name = name or path.name

    @contextmanager
    def open_bytes(self) -> Iterator[IO[bytes]]:
        try:
            if self.path.stat().st_size > MAX_FILE_BYTES:
                raise too_large(self.name, MAX_FILE_BYTES)
            with self.path.open("rb") as stream:
                zipped = stream.peek(2).startswith(b"\x1f\x8b")
                yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if zipped else stream
        except EOFError, zlib.error, gzip.BadGzipFile:
            raise InputError(f"{self.name} is a damaged or incomplete gzip file.") from None
        except OSError as error:
            raise InputError(f"{self.name} cannot be read: {error.strerror}.") from None

    def read_bytes(self, limit: int) -> bytes:
        with self.open_bytes() as stream:
            content = stream.read(limit + 1)
        if len(content) > limit:
            raise too_large(self.name, limit)
        return content

    @contextmanager
    def open_text(self) -> Iterator[TextIO]:
        """Open the text with its line ends as they are."""
        encoding = self._encoding
        with self.open_bytes() as stream:
            # Bytes that do not decode are marked, so that only their row is refused.
            yield io.TextIOWrapper(stream, encoding, errors=UNDECODED, newline="")

    def read_text(self, limit: int) -> str:
        with self.open_text() as stream:
            text = stream.read(limit + 1)
        if len(text) > limit:
            raise InputError(f"{self.name} is longer than the limit of {limit:,} characters.")
        return text

    def lines(self) -> Iterator[str]:
        """Yield each line without NUL. One that is past the limit is cut just past it."""
        with self.open_text() as stream:
            while line := stream.readline(MAX_RECORD_CHARACTERS + 1):
                if len(line) <= MAX_RECORD_CHARACTERS:
                    yield line.replace("\0", "")
                    continue
                yield line
                while line and not line.endswith(("\n", "\r")):
                    line = stream.readline(MEGABYTE)

    @cached_property
    def _encoding(self) -> str:
        """Go by the file's start, or by its accents however late they come.

        The same pass refuses an oversized or damaged archive before any row is used.
        """
        head, unicode, words, size = b"", b"", dict[bytes, None](), 0
        with self.open_bytes() as stream:
            while block := stream.read(HEAD) + stream.readline(HEAD):
                # In UTF-16 about every other byte is NUL. Elsewhere one makes text look binary.
                if not head and block.count(0) >= len(block) / 4:
                    unicode = block
                elif not head and block.startswith(BYTE_ORDER_MARKS):
                    unicode = block[:16]
                block = block.replace(b"\0", b"")
                head = head or block
                if not (unicode or words):
                    unicode = _first_utf8(block)
                if not (unicode or block.isascii() or size > MAX_LEGACY_BYTES):
                    words |= dict.fromkeys(filterfalse(bytes.isascii, block.split()))
                    size = sum(map(len, words))
                if stream.tell() > MAX_UNPACKED_BYTES:
                    raise too_large(f"Unpacked, {self.name}", MAX_UNPACKED_BYTES)
        return encoding_of(self.name, unicode or head, words)

    @cached_property
    def format(self) -> Format:
        """Go by the content where it is plain, since downloads are often misnamed."""
        with self.open_bytes() as stream:
            magic = stream.read(8)
        if magic.startswith(b"%PDF-"):
            return Format.PDF
        if magic.startswith(b"PK\x03\x04"):
            return Format.WORKBOOK
        if magic.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError(
                f"{self.name} is an old or password-protected Office file. "
                "Save it as xlsx, CSV or PDF, without a password."
            )
        if magic.startswith(b"{\\rtf"):
            raise InputError(f"{self.name} is rich text (RTF). Save it as plain text.")
        with self.open_text() as text:
            head = text.read(HEAD)
        named = SUFFIXES.get(suffix_of(self.name), Format.TEXT)
        if FEED_START.match(head):
            return Format.FEED
        if HTML_START.match(head):
            return Format.HTML
        if named in (Format.JSON, Format.JSON_LINES) or JSON_START.match(head):
            return _json_format(head, named)
        return Format.JSON_LINES if named is Format.TEXT and _goes_on_in_objects(head) else named


def _first_utf8(block: bytes) -> bytes:
    """One line settles a UTF-8 file, and a stray byte further on then spoils only its own row."""
    line = None if block.isascii() else FIRST_ACCENTS.search(block)
    try:
        return codecs.getincrementaldecoder("utf-8")().decode(line[0]).encode() if line else b""
    except UnicodeDecodeError:
        return b""


def _goes_on_in_objects(head: str) -> bool:
    """JSON Lines are still that when their first line is broken."""
    lines = [line for line in head.strip().splitlines()[1:6] if line]
    return bool(lines) and all(map(OBJECT_LINE.fullmatch, lines))


def _json_format(head: str, named: Format) -> Format:
    first, _, rest = head.strip().replace("\r", "\n").partition("\n")
    if first.strip() in ("{", "[") or (JSON_START.match(first) and first.startswith("[")):
        return Format.JSON
    if named is Format.JSON_LINES:
        return named
    try:
        json.loads(first)
    except ValueError, RecursionError:
        is_broken_line = not first.rstrip().endswith("[") and _goes_on_in_objects(head)
        return Format.JSON_LINES if is_broken_line else Format.JSON
    return Format.JSON_LINES if rest else Format.JSON

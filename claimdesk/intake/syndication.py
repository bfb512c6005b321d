"""The entries of RSS and Atom feeds."""

import datetime as dt
import io
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import urljoin

lazy import feedparser

from claimdesk.domain import InputError
from claimdesk.intake.dates import certain_date
from claimdesk.intake.files import File
from claimdesk.intake.limits import MAX_MARKUP_BYTES
from claimdesk.intake.markup import paragraphs, plain_line

FEED_END = re.compile(r"</(rss|feed|rdf:rdf)\s*>", re.IGNORECASE)


class Entry(NamedTuple):
    title: str
    text: str
    url: str | None
    published: dt.date | None
    # False when the feed carries only a summary of the linked page.
    is_whole: bool


def feed_entries(file: File, url: str | None) -> Iterator[Entry]:
    text = file.read_text(MAX_MARKUP_BYTES).replace("\0", "").lstrip()
    # Given a string, feedparser would treat it as an address to open.
    feed = feedparser.parse(
        io.BytesIO(text.encode()),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not feed.get("version"):
        raise InputError(f"{file.name} is not an RSS or Atom feed.")
    if feed.bozo and not FEED_END.search(text):
        raise InputError(f"{file.name} is cut off before the end of the feed.")
    for entry in feed.entries:
        content = entry.get("content") or [entry.get("summary_detail") or {}]
        body = content[0].get("value", "")
        yield Entry(
            title=plain_line(entry.get("title", "")),
            text=body if content[0].get("type") == "text/plain" else paragraphs(body),
            url=_link(entry, url),
            published=_published(entry),
            is_whole="content" in entry,
        )


def _link(entry: Any, base: str | None) -> str | None:
    try:
        return urljoin(base or "", entry["link"]) if entry.get("link") else None
    except ValueError:
        return None


def _published(entry: Any) -> dt.date | None:
    key = "published" if "published" in entry else "updated"
    return certain_date(entry.get(key))

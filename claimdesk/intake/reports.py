"""Reports out of a file of any supported format."""

import datetime as dt
import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from claimdesk.domain import InputError, Report, RowError
from claimdesk.intake import limits
from claimdesk.intake.dates import certain_date
from claimdesk.intake.delimited import delimited_records, headed_separator, named_layout
from claimdesk.intake.documents import document_fields
from claimdesk.intake.files import File, Format
from claimdesk.intake.json_files import json_items
from claimdesk.intake.reading import read_rows
from claimdesk.intake.records import ReadOptions, Record, Schema
from claimdesk.intake.sources import Source
from claimdesk.intake.syndication import Entry, feed_entries
from claimdesk.intake.values import identifier, short_text, text_of
from claimdesk.intake.workbooks import workbook_records

REPORTS = Schema(
    noun="reports' text",
    names={
        "text": ("text", "content", "body", "article", "report", "fulltext", "articlebody"),
        "id": ("id", "reportid"),
        "title": ("title", "headline"),
        "url": ("url", "link", "sourceurl"),
        "date": ("published", "date", "datepublished", "publishedat", "publicationdate"),
    },
    max_row_characters=limits.MAX_RECORD_CHARACTERS,
    has_paragraphs=True,
)
LISTS = ("reports", "articles", "items", "data", "results", "records", "rows")
ADDRESS = re.compile(r"https?://\S+|([a-z0-9-]+\.)+[a-z]{2,}(/\S*)?")


def read_reports(path: Path, options: ReadOptions | None = None) -> Iterator[Report | RowError]:
    """Stream a file's reports. A fault of the whole file raises InputError."""
    options = options or ReadOptions()
    file = File(path, options.name)
    schema = REPORTS.choosing(options.column)
    rows = read_rows(
        file, lambda: _records(file, schema, options), schema, options.date_order, report_from
    )
    contents: dict[str, int] = {}
    for row, report in rows:
        if isinstance(report, Report) and contents.setdefault(report.id, hash(report.text)) != hash(
            report.text
        ):
            yield RowError(row, f"An earlier row has the id {report.id!r} and another text.")
        else:
            yield report


def read_page(page: Source) -> Report:
    """Read a page that a feed or a search links to. It is one report, whatever it holds."""
    file = File(page.path, page.name)
    if file.format not in (Format.HTML, Format.PDF, Format.MARKDOWN, Format.TEXT):
        raise InputError(f"{page.url} is not a web page or a document.")
    known, rest = REPORTS.split(document_fields(file, page.url) | {"id": stable_id(page.url)})
    return report_from(known, rest, certain_date(known.get("date")))


def stable_id(*parts: str | None) -> str:
    """The same content always gets the same id, so adding it twice adds nothing."""
    content = "\0".join(part or "" for part in parts).encode(errors="replace")
    return "r-" + hashlib.blake2b(content, digest_size=8).hexdigest()


def _records(file: File, schema: Schema, options: ReadOptions) -> Iterator[Record | RowError]:
    text_name = schema.names["text"][0]
    match file.format:
        case Format.JSON | Format.JSON_LINES:
            for item in json_items(file, LISTS, schema):
                if isinstance(item, RowError):
                    yield item
                elif isinstance(item.value, dict):
                    yield Record(*item)
                elif isinstance(item.value, str):
                    yield Record(item.row, {text_name: item.value})
                else:
                    yield RowError(item.row, 'Expected an object such as {"text": "..."}.')
        case Format.WORKBOOK:
            yield from workbook_records(file, schema)
        case Format.FEED:
            for row, entry in enumerate(feed_entries(file, options.url), 1):
                yield Record(row, {text_name: entry.text or entry.title} | _about(entry))
        case _ if file.format is Format.TABLE or _is_table_saved_as_text(file, schema):
            yield from delimited_records(file, schema)
        case _:
            fields = document_fields(file, options.url)
            fields[text_name] = fields.pop("text")
            # A page that is fetched again replaces its earlier version.
            fields["id"] = stable_id(options.url) if options.url else None
            yield Record(1, fields, from_publisher=True)


def _is_table_saved_as_text(file: File, schema: Schema) -> bool:
    """A document may open with "Report" and a tab, so one known name is not enough."""
    layout = named_layout(file, schema) if file.format is Format.TEXT else None
    if layout is None or layout[0] != "\t":
        return False
    return len(schema.locate(layout[1].columns)) > 1 or headed_separator(file) == "\t"


def _about(entry: Entry) -> dict[str, Any]:
    return {"title": entry.title, "url": entry.url, "published": entry.published}


def report_from(known: dict[str, Any], rest: dict[str, Any], date: dt.date | None) -> Report:
    text = text_of(known["text"], "text")
    if not text.strip():
        raise InputError("The report's text is empty.")
    if len(text) > limits.MAX_REPORT_CHARACTERS:
        raise InputError(
            f"The report has {len(text):,} characters; "
            f"the limit is {limits.MAX_REPORT_CHARACTERS:,}."
        )
    title = short_text(known.get("title"), "title", limits.MAX_LABEL_CHARACTERS)
    source = str(rest.get("source") or rest.get("Source") or "").strip()
    link = known.get("url") or (source if ADDRESS.fullmatch(source) else None)
    url = short_text(link, "URL", limits.MAX_URL_CHARACTERS)
    return Report(
        identifier(known.get("id")) or stable_id(text, title, url), text, title, url, date
    )

"""Claims out of a file of any supported format."""

import datetime as dt
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from claimdesk.domain import Claim, InputError, RowError, clean_claim_text
from claimdesk.intake import limits
from claimdesk.intake.delimited import delimited_records, headed_separator, named_layout
from claimdesk.intake.fact_checks import checked_claims, is_fact_check_markup, json_ld_blocks
from claimdesk.intake.files import File, Format
from claimdesk.intake.headers import ROWS_SEARCHED, is_filler, title_rows
from claimdesk.intake.json_files import Item, json_items
from claimdesk.intake.reading import read_rows
from claimdesk.intake.records import ReadOptions, Record, Schema
from claimdesk.intake.syndication import feed_entries
from claimdesk.intake.values import identifier, short_text, storable, text_of
from claimdesk.intake.workbooks import workbook_records

CLAIMS = Schema(
    noun="claims",
    names={
        "text": (
            "claim",
            "statement",
            "text",
            "claimtext",
            "claims",
            "statements",
            "claimreviewed",
        ),
        "id": ("id", "claimid"),
        "title": ("title", "headline"),
        "speaker": ("speaker", "claimant"),
        "date": ("date", "claimdate", "statementdate"),
        "url": ("url", "link", "claimurl"),
        "reports": ("reports",),
    },
    max_row_characters=limits.MAX_CLAIM_ROW_CHARACTERS,
)
LISTS = ("claims", "dataFeedElement", "@graph", "items", "data", "results", "records", "rows")
LIST_MARK = re.compile(r"\s*(?:[-*•]|\d{1,4}[.)])\s+")


def read_claims(path: Path, options: ReadOptions | None = None) -> Iterator[Claim | RowError]:
    """Stream a file's claims. A fault of the whole file raises InputError."""
    return (claim for _, claim in numbered_claims(path, options))


def numbered_claims(
    path: Path, options: ReadOptions | None = None
) -> Iterator[tuple[int, Claim | RowError]]:
    options = options or ReadOptions()
    file = File(path, options.name)
    schema = CLAIMS.choosing(options.column)
    return read_rows(
        file, lambda: _records(file, schema, options), schema, options.date_order, claim_from
    )


def _records(file: File, schema: Schema, options: ReadOptions) -> Iterator[Record | RowError]:
    match file.format:
        case Format.JSON | Format.JSON_LINES:
            items = json_items(file, LISTS, schema)
            yield from _from_json(items, schema, each_a_claim=file.format is Format.JSON_LINES)
        case Format.WORKBOOK:
            yield from workbook_records(file, schema)
        case Format.HTML:
            blocks = list(json_ld_blocks(file.read_text(limits.MAX_MARKUP_BYTES)))
            if not blocks:
                raise InputError(f"{file.name} is a web page with no ClaimReview markup.")
            yield from _from_json(blocks, schema)
        case Format.FEED:
            for row, entry in enumerate(feed_entries(file, options.url), 1):
                text = entry.title or entry.text
                yield Record(row, {"claim": text, "url": entry.url, "date": entry.published})
        case Format.PDF:
            raise InputError(f"{file.name} is a PDF, which can be added as a report only.")
        # Excel saves its tab-separated "Unicode text" as .txt.
        case _ if file.format is Format.TABLE or options.column or named_layout(file, schema):
            yield from delimited_records(file, schema)
        case _ if headed_separator(file):
            yield from delimited_records(file, schema)
        case _:
            yield from _from_lines(file)


def _from_lines(file: File) -> Iterator[Record]:
    top = list(islice(file.lines(), ROWS_SEARCHED))
    title = title_rows(top)
    # A claim can start with a number or a dash, so only a list that is marked throughout is one.
    marks = [LIST_MARK.match(line) for line in top[title:] if not is_filler(line)]
    is_marked = len(marks) > 1 and all(marks)
    for row, line in enumerate(file.lines(), 1):
        if row > title and not is_filler(line):
            mark = LIST_MARK.match(line) if is_marked else None
            yield Record(row, {"claim": line[mark.end() :] if mark else line})


def _from_json(
    items: Iterable[Item | RowError], schema: Schema, *, each_a_claim: bool = False
) -> Iterator[Record | RowError]:
    """Markup may have nodes that are no claims. With `each_a_claim`, none is passed over."""
    for item in items:
        if isinstance(item, RowError):
            yield item
            continue
        row, value = item
        nodes = value if isinstance(value, list) else [value]
        is_markup = not schema.chosen_column and any(map(is_fact_check_markup, nodes))
        checked = list(checked_claims(value)) if is_markup else []
        if checked or (is_markup and not each_a_claim):
            for fields in checked:
                yield Record(row, fields, from_publisher=True)
        elif isinstance(value, dict):
            yield Record(row, value)
        elif isinstance(value, str):
            yield Record(row, {"claim": value})
        else:
            yield RowError(row, 'Expected an object such as {"claim": "..."}.')


def claim_from(known: dict[str, Any], rest: dict[str, Any], date: dt.date | None) -> Claim:
    if date is None and known.get("date"):
        rest["date_as_written"] = known["date"]
    metadata = storable(rest)
    if metadata and len(repr(metadata)) > limits.MAX_CLAIM_METADATA_CHARACTERS:
        raise InputError(
            "The row's other fields are longer than the limit of "
            f"{limits.MAX_CLAIM_METADATA_CHARACTERS:,} characters."
        )
    return Claim(
        text=clean_claim_text(text_of(known["text"], "claim").replace("\r\n", "\n")),
        id=identifier(known.get("id")),
        title=short_text(known.get("title"), "title", limits.MAX_LABEL_CHARACTERS),
        speaker=short_text(known.get("speaker"), "speaker", limits.MAX_LABEL_CHARACTERS),
        date=date,
        url=short_text(known.get("url"), "URL", limits.MAX_URL_CHARACTERS),
        reports=_report_ids(known.get("reports")),
        metadata=metadata,
    )


def _report_ids(value: Any) -> tuple[str, ...] | None:
    """Read a list, or a cell such as `r1; r2` or `["r1", "r2"]`."""
    if not isinstance(value, list):
        cell = text_of(value, "list of reports").strip()
        if not cell:
            return None
        try:
            value = json.loads(cell) if cell.startswith("[") else re.split(r"[;,|\n]", cell)
        except ValueError, RecursionError:
            value = [part.strip(" '\"") for part in cell.strip("[]").split(",")]
    ids = (identifier(item, "report id") for item in value)
    return tuple(dict.fromkeys(filter(None, ids)))

"""CSV, TSV and their relatives, as spreadsheets save them and as people type them."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from claimdesk.domain import InputError, RowError
from claimdesk.intake.files import File
from claimdesk.intake.headers import (
    ROWS_SEARCHED,
    Header,
    Row,
    are_names,
    filled,
    named_header,
    table_records,
    unnamed_header,
)
from claimdesk.intake.limits import MAX_RECORD_CHARACTERS
from claimdesk.intake.records import Record, Schema
from claimdesk.intake.stray_quotes import joins_rows

SEPARATORS = "\t;,|"
# Lines never hold NUL, so with it as the separator each line is one cell.
ONE_COLUMN = "\0"
MAX_OPEN_QUOTES = 200

csv.field_size_limit(2 * MAX_RECORD_CHARACTERS)


def delimited_records(file: File, schema: Schema) -> Iterator[Record | RowError]:
    separator, header = named_layout(file, schema) or _unnamed_layout(file, schema)
    width = len(header.columns)
    # With one column, a report's paragraphs would look just like rows.
    rows = _rows(file.lines(), separator, width if width > 1 or not schema.has_paragraphs else None)
    yield from table_records(rows, header, schema)


def named_layout(file: File, schema: Schema) -> tuple[str, Header] | None:
    """Take the separator from the header, where a decimal comma cannot mislead."""
    layouts = []
    for separator, rows in _samples(file):
        if header := named_header(rows, schema):
            if len(header.columns) == 1:
                layouts.append((ONE_COLUMN, header))
            else:
                layouts.append((separator, _without_unnamed_end(header)))
    return max(
        layouts,
        key=lambda layout: (len(schema.locate(layout[1].columns)), layout[0] != ONE_COLUMN),
        default=None,
    )


def headed_separator(file: File) -> str | None:
    """The separator of a table whose header has none of the usual names, if this is one."""
    for separator, rows in _samples(file):
        table = [row.cells for row in rows if filled(row.cells)]
        is_even = len(table) > 1 and len(set(map(len, table))) == 1
        if is_even and len(names := filled(table[0])) > 1 and are_names(names):
            return separator
    return None


def _without_unnamed_end(header: Header) -> Header:
    """Under the header `claim,` the rest of a sentence must not pass for another column."""
    columns = list(header.columns)
    while columns[-1] == f"column {len(columns)}":
        columns.pop()
    return Header(header.row, columns)


def _unnamed_layout(file: File, schema: Schema) -> tuple[str, Header]:
    samples, headed = dict(_samples(file)), headed_separator(file)
    for separator, rows in samples.items():
        if separator == headed or (separator != ONE_COLUMN and _has_columns(file, separator)):
            return separator, unnamed_header(rows, schema)
    return ONE_COLUMN, unnamed_header(samples[ONE_COLUMN], schema)


def _has_columns(file: File, separator: str) -> bool:
    """Tell a separator from punctuation, which comes before a space or inside a number."""
    lines = filled(re.sub(r'"[^"]*"', "x", line) for line in islice(file.lines(), ROWS_SEARCHED))
    mark = re.escape(separator)
    bare = re.compile(rf"(?<!\d){mark}(?! )|{mark}(?![ \d])" if separator in ",;" else mark)
    return 2 * sum(bool(bare.search(line)) for line in lines) > len(lines)


def _samples(file: File) -> Iterator[tuple[str, list[Row]]]:
    lines = list(islice(file.lines(), 2 * ROWS_SEARCHED))
    declared = _declared_separator(lines[0]) if lines else None
    for separator in (declared or SEPARATORS) + ONE_COLUMN:
        rows = islice(_rows(lines, separator), ROWS_SEARCHED)
        yield separator, [row for row in rows if isinstance(row, Row)]


def _declared_separator(line: str) -> str | None:
    match = re.fullmatch(r'"?sep=([^"\r\n])"?[\s,;]*', line, re.IGNORECASE)
    return match[1] if match else None


class _Lines:
    """Feeds the CSV parser, and can hand back the lines that an open quote ran over."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.lines = iter(lines)
        self.returned: deque[str] = deque()
        self.taken: list[str] = []
        self.size = 0

    def __iter__(self) -> _Lines:
        return self

    def __next__(self) -> str:
        if self.size > MAX_RECORD_CHARACTERS:
            raise csv.Error
        line = self.returned.popleft() if self.returned else next(self.lines)
        self.taken.append(line)
        self.size += len(line)
        return line

    def start_row(self) -> None:
        self.taken, self.size = [], 0

    def keep_first(self) -> str:
        self.returned.extendleft(reversed(self.taken[1:]))
        return self.taken[0].rstrip("\r\n")


def _rows(
    lines: Iterable[str], separator: str, width: int | None = None
) -> Iterator[Row | RowError]:
    """Number rows as a spreadsheet does: a cell of several lines is in one row.

    Given the table's `width`, refuse a row that seems to be several.
    """
    source = _Lines(lines)
    reader = csv.reader(source, delimiter=separator, strict=True, skipinitialspace=separator != " ")
    number = open_quotes = 0
    while True:
        number += 1
        source.start_row()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            open_quotes += len(source.taken) > 1
            if open_quotes > MAX_OPEN_QUOTES:
                raise InputError(
                    f"More than {MAX_OPEN_QUOTES} rows open a quote that never closes, "
                    f"the last at row {number:,}. Save the file again as CSV or xlsx."
                ) from None
            yield _typed_row(number, source.keep_first(), separator)
        else:
            if width and len(source.taken) > 1 and joins_rows(source.taken, separator, width):
                yield RowError(
                    number,
                    f"A quote in this row runs over {len(source.taken):,} lines that look like "
                    "separate rows, and none of them was read. Remove the stray quote or, if "
                    "they are one cell, save the file as xlsx.",
                )
            elif number > 1 or not _declared_separator(source.taken[0]):
                yield Row(number, cells)


def _typed_row(number: int, line: str, separator: str) -> Row | RowError:
    """Read a row whose quotes are punctuation, as in: "Crime fell," said the mayor."""
    mark = re.escape(separator)
    # A quoted cell may have spaces around it.
    cells = re.findall(rf'( *"[^"]*" *(?={mark})|[^{mark}]*){mark}', line + separator)
    if any(cell.count('"') % 2 for cell in cells):
        return RowError(number, "A quote in this row never closes.")
    return Row(number, [re.sub(r'^\s*"([^"]*)"\s*$', r"\1", cell) for cell in cells])

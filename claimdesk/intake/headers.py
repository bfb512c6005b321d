"""Finds a table's header below any title rows, and names the cells of each row."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from claimdesk.domain import RowError
from claimdesk.intake.records import Record, Schema, name_key

ROWS_SEARCHED = 30
SENTENCE_END = re.compile(r"""[.!?。]["”’')]*$""")
NAMES_A_LIST = re.compile(r"(\w+ ){0,2}(claims?|statements?)( (to|for|from)( \w+){1,3})?", re.I)


class Row(NamedTuple):
    number: int
    cells: Sequence[Any]


class Header(NamedTuple):
    # The last row above the data, or 0 when the table starts with its data.
    row: int
    columns: list[str]


def filled(cells: Iterable[Any]) -> list[str]:
    return [text for cell in cells if (text := str(cell).strip())]


def is_filler(text: str) -> bool:
    """Blank lines, rules and leftover separators hold nothing to import."""
    return not text.strip(" \t\r\n\xa0\ufeff\x1a,;:|-=`")


def title_rows(lines: Sequence[str]) -> int:
    """How many of the first lines of a bare list head it. In doubt, a line is an item."""
    written = [(n, line.strip()) for n, line in enumerate(lines) if not is_filler(line)]
    if len(written) < 2:
        return 0
    (top, first), (start, _), (end, _) = written[0], written[1], written[-1]
    if first.endswith(":") or first.startswith("# "):
        return start
    if SENTENCE_END.search(first) or not all(SENTENCE_END.search(line) for _, line in written[1:]):
        return 0
    stands_apart = start > top + 1 and 0 < end - start == len(written) - 2
    return start if stands_apart or NAMES_A_LIST.fullmatch(first) else 0


def named_header(rows: Sequence[Row], schema: Schema) -> Header | None:
    """Return the row that names the text column, if one does."""
    best, best_score = None, (0, False)
    widest_above = sentences_above = 0
    for row in rows:
        names = filled(row.cells)
        known = schema.locate(names)
        is_sentence = bool(names) and names[-1].endswith((".", "!"))
        # Among data, a cell that says "text" is data too.
        below_data = widest_above >= len(names) if len(names) > 1 else sentences_above > 1
        # "Claims" alone may be a title above the real header.
        score = (len(known), len(names) > 1)
        if "text" in known and (len(known) > 1 or not (is_sentence or below_data)):
            best, best_score = (row, score) if score > best_score else (best, best_score)
        widest_above = max(widest_above, len(names)) if names else 0
        sentences_above += is_sentence
    return _header(best) if best else None


def unnamed_header(rows: Sequence[Row], schema: Schema) -> Header:
    """Accept a bare list of texts, or a column chosen by number; otherwise ask."""
    width = max((len(filled(row.cells)) for row in rows), default=0)
    if not width:
        return Header(0, [])
    first = next(row for row in rows if len(filled(row.cells)) == width)
    columns = [f"column {number}" for number in range(1, len(first.cells) + 1)]
    if "text" not in schema.locate(columns) and are_names(filled(first.cells)):
        raise schema.missing_column(_header(first).columns)
    if width == 1 and not schema.chosen_column:
        position = next(i for i, cell in enumerate(first.cells) if str(cell).strip())
        columns[position] = schema.names["text"][0]
    if "text" not in schema.locate(columns):
        raise schema.missing_column(columns)
    lines = {row.number: "".join(filled(row.cells)) for row in rows}
    top = [lines.get(number, "") for number in range(1, max(lines) + 1)] if width == 1 else []
    return Header(title_rows(top), columns)


def are_names(cells: Sequence[str]) -> bool:
    """Whether these cells could be a header."""
    return not any(
        len(cell.split()) > 2 or re.search(r"[.!?。]$|^[\d\W]+\d$|^\d", cell) for cell in cells
    )


def _header(row: Row) -> Header:
    columns: dict[str, None] = {}
    for number, cell in enumerate(row.cells, 1):
        name = str(cell).strip() or f"column {number}"
        columns[f"{name} ({number})" if name in columns else name] = None
    return Header(row.number, list(columns))


def table_records(
    rows: Iterable[Row | RowError], header: Header, schema: Schema
) -> Iterator[Record | RowError]:
    text_column = schema.locate(header.columns).get("text", "")
    for row in rows:
        if isinstance(row, RowError):
            if row.row > header.row:
                yield row
            continue
        cells = filled(row.cells)
        if row.number <= header.row or all(map(is_filler, cells)):
            continue
        if (size := sum(map(len, cells))) > schema.max_row_characters:
            yield RowError(
                row.number,
                f"The row has {size:,} characters; the limit is {schema.max_row_characters:,}.",
            )
        elif filled(row.cells[len(header.columns) :]):
            yield RowError(
                row.number,
                "The row has more cells than the header has names. Put quotes around any "
                "cell that holds the separator, or name the extra column.",
            )
        elif not _repeats(header, row):
            pairs = zip(header.columns, row.cells, strict=False)
            fields = {column: cell for column, cell in pairs if cell != ""}
            # An empty cell must not let a column of a less usual name stand in for the text.
            yield Record(row.number, {text_column: ""} | fields)


def _repeats(header: Header, row: Row) -> bool:
    """Joined exports repeat their header."""
    pairs = zip(header.columns, row.cells, strict=False)
    return all(
        cell == "" or (len(str(cell)) < 100 and name_key(str(cell)) == name_key(column))
        for column, cell in pairs
    )

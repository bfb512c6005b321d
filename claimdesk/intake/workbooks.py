"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

lazy from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from claimdesk.domain import InputError, RowError
from claimdesk.intake.files import File, too_large
from claimdesk.intake.headers import (
    ROWS_SEARCHED,
    Header,
    Row,
    filled,
    named_header,
    table_records,
    unnamed_header,
)
from claimdesk.intake.limits import MAX_WORKBOOK_CELLS, MAX_WORKBOOK_UNPACKED_BYTES, MEGABYTE
from claimdesk.intake.records import ColumnNeeded, Record, Schema
from claimdesk.intake.values import printable

CELL_ADDRESS = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)(\d+)""")


def workbook_records(file: File, schema: Schema) -> Iterator[Record | RowError]:
    """Read every visible sheet that has the text column or, if none has, each bare list."""
    content = io.BytesIO(file.read_bytes(MAX_WORKBOOK_UNPACKED_BYTES))
    try:
        _check_size(file, content)
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        for name, sheet, header in _tables(book, names, schema):
            place = f'Sheet "{printable(name)}": ' if len(names) > 1 else ""
            for record in table_records(_rows(sheet), header, schema):
                if isinstance(record, RowError):
                    yield RowError(record.row, place + record.message)
                else:
                    yield record._replace(place=place)
    except CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError:
        raise _not_a_workbook(file) from None


def _tables(book: Any, names: list[str], schema: Schema) -> Iterator[tuple[str, Any, Header]]:
    unnamed: dict[str, list[Row]] = {}
    found = False
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        top = list(islice((row for row in _rows(sheet) if filled(row.cells)), ROWS_SEARCHED))
        if header := named_header(top, schema):
            found = True
            yield name, sheet, header
        elif top:
            unnamed[name] = top
    for position, (name, top) in enumerate(() if found else unnamed.items()):
        try:
            header = unnamed_header(top, schema)
        except ColumnNeeded:
            # The first sheet is the user's table; a later one may be notes.
            if position:
                continue
            raise
        yield name, book.get_sheet_by_name(name, load_merged_cells=False), header


def _rows(sheet: Any) -> Iterator[Row]:
    if sheet.height:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            yield Row(number, [_value(cell) for cell in cells])


def _value(cell: Any) -> Any:
    # Excel stores the id 17 as 17.0.
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _not_a_workbook(file: File) -> InputError:
    return InputError(
        f"{file.name} is not a readable xlsx workbook. Save a table as xlsx or CSV, "
        "and a document as PDF or text."
    )


def _check_size(file: File, content: IO[bytes]) -> None:
    with zipfile.ZipFile(content) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise _not_a_workbook(file)
        if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_UNPACKED_BYTES:
            raise too_large(f"Unpacked, {file.name}", MAX_WORKBOOK_UNPACKED_BYTES)
        for part in archive.namelist():
            with archive.open(part) as stream:
                if _area(stream) > MAX_WORKBOOK_CELLS:
                    raise InputError(
                        f"A sheet of {file.name} spans more than {MAX_WORKBOOK_CELLS:,} cells. "
                        "Delete stray cells far from the table, or save it as CSV."
                    )


def _area(sheet: IO[bytes]) -> int:
    """The parser allocates the whole rectangle, so one far cell could take all the memory."""
    height = width = 0
    tail = b""
    while block := sheet.read(MEGABYTE):
        if addresses := CELL_ADDRESS.findall(tail + block):
            letters, digits = zip(*addresses, strict=True)
            height = max(height, *(int(row[:12]) for row in set(digits)))
            width = max(width, *(_column_number(column) for column in set(letters)))
        tail = block[-64:]
    return height * width


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[:8].upper()[::-1]))

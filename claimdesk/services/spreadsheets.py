"""Results as rows of a spreadsheet, in which no cell is a formula."""

import csv
import io
import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

lazy import xlsxwriter

from claimdesk.domain import Verdict
from claimdesk.services.results import Result

Cell = str | float | None

COLUMNS = [
    *("id", "claim", "status", "verdict", "confidence", "rationale", "evidence"),
    *("review_state", "review_verdict", "review_rating", "review_explanation"),
    *("published_verdict", "published_rating", "published_path"),
    *("title", "speaker", "date", "url", "submitted_at"),
    *(f"probability_{verdict}" for verdict in Verdict),
    *("model", "notice", "error", "reports", "metadata"),
]
WIDE_COLUMNS = {"claim", "rationale", "evidence", "review_explanation", "text"}

# Spreadsheets skip leading space, and some read the full-width signs as the plain ones.
FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")

ROWS_PER_SHEET = 1_048_576
# Excel counts UTF-16 units, so an emoji is two.
CELL_UNITS = 32_767
PART_CHARACTERS = 16_000
CONTINUED = " [Cut here. The whole text is on the sheet Long cells.]"


def cells_of(result: Result) -> list[Cell]:
    review = result["review"] or {}
    fields = {
        **result,
        **_prefixed("review", review),
        **_prefixed("published", review.get("published")),
        **_prefixed("probability", result["probabilities"]),
        "evidence": "\n".join(_citation(*item) for item in enumerate(result["evidence"], 1)),
        "metadata": result["metadata"] or None,
    }
    return [
        json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value
        for value in map(fields.get, COLUMNS)
    ]


def _prefixed(prefix: str, fields: dict[str, Any] | None) -> dict[str, Any]:
    return {f"{prefix}_{name}": value for name, value in (fields or {}).items()}


def _citation(number: int, span: dict[str, Any]) -> str:
    place = f"{span['report']} {span['start']}-{span['end']}"
    source = ", ".join(filter(None, [span["title"], span["published"], span["url"], place]))
    return f"[{number}] {span['stance']}: {span['text']} ({source})"


def as_csv(results: Iterable[Result]) -> Iterator[bytes]:
    yield _csv_line(COLUMNS)
    for result in results:
        yield _csv_line(cells_of(result))


def _csv_line(cells: Sequence[Cell]) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(
        f"'{cell}" if isinstance(cell, str) and FORMULA_START.match(cell) else cell
        for cell in cells
    )
    return line.getvalue().encode()


def as_xlsx(results: Iterable[Result]) -> Iterator[bytes]:
    """A workbook is a zip file, so it is built on disk, row by row, and then sent."""
    with tempfile.TemporaryDirectory(prefix="claimdesk-export-") as folder:
        path = Path(folder, "claims.xlsx")
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder})
        claims = _Table(book, "Claims", COLUMNS)
        claims.start_sheet()
        long_cells = _Table(book, "Long cells", ["id", "column", "part", "text"])
        for result in results:
            cells = cells_of(result)
            for position, cell in enumerate(cells):
                if isinstance(cell, str) and _overflows(cell):
                    cells[position] = cell[:PART_CHARACTERS] + CONTINUED
                    for part, start in enumerate(range(0, len(cell), PART_CHARACTERS), 1):
                        text = cell[start : start + PART_CHARACTERS]
                        long_cells.append([result["id"], COLUMNS[position], part, text])
            claims.append(cells)
        # The zip format's extension for sheets over 4 GB is written only where it is needed.
        book.use_zip64()
        book.close()
        with path.open("rb") as file:
            yield from iter(lambda: file.read(1 << 16), b"")


def _overflows(text: str) -> bool:
    return 2 * len(text) > CELL_UNITS and len(text.encode("utf-16-le")) > 2 * CELL_UNITS


class _Table:
    """Rows under a header, carried on to a further sheet when one is full."""

    def __init__(self, book: Any, name: str, header: Sequence[str]) -> None:
        self.book, self.name, self.header = book, name, header
        self.sheets: list[Any] = []
        self.row = ROWS_PER_SHEET

    def start_sheet(self) -> None:
        name = f"{self.name} {len(self.sheets) + 1}" if self.sheets else self.name
        sheet = self.book.add_worksheet(name)
        bold = self.book.add_format({"bold": True})
        for column, title in enumerate(self.header):
            sheet.set_column(column, column, 60 if title in WIDE_COLUMNS else 18)
            sheet.write_string(0, column, title, bold)
        sheet.freeze_panes(1, 0)
        self.sheets.append(sheet)
        self.row = 1

    def append(self, cells: Sequence[Cell]) -> None:
        if self.row == ROWS_PER_SHEET:
            self.start_sheet()
        sheet = self.sheets[-1]
        for column, cell in enumerate(cells):
            # Never `write`, which would make formulas and links of what looks like them.
            if isinstance(cell, str):
                sheet.write_string(self.row, column, cell)
            elif cell is not None:
                sheet.write_number(self.row, column, cell)
        self.row += 1

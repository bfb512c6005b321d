"""The loop that claims and reports share: records in, values or row errors out."""

import datetime as dt
from collections.abc import Callable, Iterator
from typing import Any

from claimdesk.domain import InputError, RowError
from claimdesk.intake.dates import DateReader, certain_date
from claimdesk.intake.files import File
from claimdesk.intake.limits import MAX_ROWS
from claimdesk.intake.records import DateOrder, DateOrderNeeded, Record, Schema

# A file whose first records all lack the text field has it under another name.
RECORDS_BEFORE_ASKING = 20


def read_rows[T](
    file: File,
    records: Callable[[], Iterator[Record | RowError]],
    schema: Schema,
    date_order: DateOrder | None,
    build: Callable[[dict[str, Any], dict[str, Any], dt.date | None], T],
) -> Iterator[tuple[int, T | RowError]]:
    """Yield each row's number and what `build` makes of its fields and its date."""

    def all_dates() -> Iterator[Any]:
        return (schema.split(r.fields)[0].get("date") for r in records() if isinstance(r, Record))

    dates = DateReader(date_order, all_dates)
    for count, record in enumerate(_with_text_field(records(), schema), 1):
        if count > MAX_ROWS:
            raise InputError(f"{file.name} has more than {MAX_ROWS:,} rows. Split it.")
        if isinstance(record, RowError):
            yield record.row, record
            continue
        known, rest = schema.split(record.fields)
        try:
            if "text" not in known:
                name = schema.chosen_column or schema.names["text"][0]
                raise InputError(f'The row has no "{name}" field.')
            written = known.get("date")
            date = (
                certain_date(written) if record.from_publisher else dates.read(written, record.row)
            )
            value: T | RowError = build(known, rest, date)
        except DateOrderNeeded:
            raise
        except InputError as error:
            value = RowError(record.row, f"{record.place}{error}")
        yield record.row, value


def _with_text_field(
    records: Iterator[Record | RowError], schema: Schema
) -> Iterator[Record | RowError]:
    held: list[Record | RowError] = []
    columns: dict[str, None] = {}
    for record in records:
        held.append(record)
        if isinstance(record, Record):
            if "text" in schema.locate(record.fields):
                columns.clear()
                break
            columns |= dict.fromkeys(record.fields)
        if len(held) == RECORDS_BEFORE_ASKING:
            break
    if columns:
        raise schema.missing_column(columns)
    yield from held
    yield from records

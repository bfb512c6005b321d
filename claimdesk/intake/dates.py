"""Dates as people write them, without guessing a missing part or the order of day and month."""

import datetime as dt
import re
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

lazy from dateutil import parser

from claimdesk.domain import InputError
from claimdesk.intake.records import DateOrder, DateOrderNeeded
from claimdesk.intake.values import printable

YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?!\d)")
YEAR_LAST = re.compile(r"(?:[^\W\d]+,? )?(\d{1,2})[-/. ] ?(\d{1,2})[-/. ] ?(\d{4}|\d{2})(?!\d)")
LEADING_TIME = re.compile(r"^\d{1,2}:\d\d[^ ]*( [ap]m)?( [a-z]{2,4})?,? (?=\d)", re.IGNORECASE)
NO_DATE = re.compile(
    r"|[-0]+|–|—|\?+|#?n/?a|nan|nat|none|null|unknown|undated|tb[cd]", re.IGNORECASE
)


class DateReader:
    """Reads one file's dates. `all_dates` is called only if one of them is ambiguous."""

    def __init__(self, order: DateOrder | None, all_dates: Callable[[], Iterable[Any]]) -> None:
        self.order = order
        self.all_dates = all_dates

    def read(self, value: Any, row: int) -> dt.date | None:
        """Return None for no date or a partial one, and raise InputError for nonsense."""
        readings = date_readings(value)
        if len(set(readings.values())) < 2:
            return next(iter(readings.values()), None)
        self.order = self.order or self._order_in_file()
        if self.order is None:
            day_first, month_first = (f"{day.day} {day:%B %Y}" for day in readings.values())
            written = printable(str(value)[:40])
            raise DateOrderNeeded(
                f"Row {row:,}: is {written} {day_first} or {month_first}? The other rows do not "
                "settle it. Choose day-first or month-first (--date-order)."
            )
        return readings[self.order]

    def _order_in_file(self) -> DateOrder | None:
        orders: set[DateOrder | None] = set()
        for value in self.all_dates():
            with suppress(InputError):
                if len(readings := date_readings(value)) == 1:
                    orders.update(readings)
        orders.discard(None)
        return orders.pop() if len(orders) == 1 else None


def certain_date(value: Any) -> dt.date | None:
    """Return the date if the value has exactly one reading."""
    with suppress(InputError):
        if len(days := set(date_readings(value).values())) == 1:
            return days.pop()
    return None


def date_readings(value: Any) -> dict[DateOrder | None, dt.date]:
    """Return each date that the value can mean, under the order which that reading assumes."""
    if isinstance(value, dt.date):
        return {None: value.date() if isinstance(value, dt.datetime) else value}
    text = "" if value is None else " ".join(str(value)[:200].replace("\0", "").split())
    try:
        return _readings(text.removeprefix("'"))
    except ValueError, OverflowError:
        raise InputError(
            f'"{printable(text[:40])}" is not a date. Write it as 2026-03-31.'
        ) from None


@lru_cache(maxsize=4096)
def _readings(text: str) -> dict[DateOrder | None, dt.date]:
    if NO_DATE.fullmatch(text):
        return {}
    if match := YEAR_FIRST.match(text):
        return {None: dt.date(*map(int, match.groups()))}
    if match := YEAR_LAST.match(LEADING_TIME.sub("", text)):
        first, second = int(match[1]), int(match[2])
        year = dt.datetime.strptime(match[3], "%Y" if len(match[3]) == 4 else "%y").year
        readings: dict[DateOrder | None, dt.date] = {}
        if second <= 12:
            readings[DateOrder.DAY_FIRST] = dt.date(year, second, first)
        if first <= 12 or not readings:
            readings[DateOrder.MONTH_FIRST] = dt.date(year, first, second)
        return readings
    if re.fullmatch(r"[1-6]\d{4}(\.\d+)?", text):
        # A spreadsheet's day number, from a cell that lost its date format.
        return {None: dt.date(1899, 12, 30) + dt.timedelta(days=int(text[:5]))}
    if re.fullmatch(r"1\d{9}(\d{3})?(\.\d+)?", text):
        # Unix time, in seconds or milliseconds.
        return {None: dt.datetime.fromtimestamp(int(text[:10]), dt.UTC).date()}
    if re.fullmatch(r"\d{6}", text):
        raise ValueError(text)
    return _spelled_out(text)


def _spelled_out(text: str) -> dict[DateOrder | None, dt.date]:
    # dateutil takes missing parts from its default, so two defaults expose a partial date.
    with warnings.catch_warnings(action="ignore"):
        days = {
            parser.parse(text, default=default, ignoretz=True).date()
            for default in (dt.datetime(2000, 1, 1), dt.datetime(2004, 3, 3))
        }
    return {None: days.pop()} if len(days) == 1 else {}

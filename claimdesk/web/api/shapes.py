"""What the shapes of all requests and replies share."""

import datetime as dt
import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _day(value: object) -> dt.date:
    # pydantic would also take a number, as seconds since 1970.
    if not (isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value)):
        raise ValueError("write the date as YYYY-MM-DD")
    return dt.date.fromisoformat(value)


Day = Annotated[dt.date, BeforeValidator(_day)]
# Replies keep the text of the records that the command line prints.
DayText = Annotated[str, Field(json_schema_extra={"format": "date"})]
TimeText = Annotated[str, Field(json_schema_extra={"format": "date-time"})]


class Input(BaseModel):
    """A misspelt filter or field is refused, because ignoring it would give a wrong answer."""

    model_config = ConfigDict(extra="forbid")


class Record(BaseModel):
    model_config = ConfigDict(extra="allow")


class PageQuery(Input):
    cursor: str | None = Field(
        None, pattern=r"^[0-9]{1,18}$", description="The `next_cursor` of the page before."
    )
    limit: int = Field(50, ge=1, le=500)

    @property
    def after(self) -> int | None:
        return None if self.cursor is None else int(self.cursor)


class Page(BaseModel):
    next_cursor: str | None = Field(description="Null on the last page.")


def page_of[Row](
    rows: Sequence[Row],
    limit: int,
    items: Callable[[Sequence[Row]], Sequence[Any]] = list,
    cursor: Callable[[Any], object] = lambda row: row.key,
) -> dict[str, Any]:
    """Ask for one row more than `limit`: it shows whether another page follows."""
    more = len(rows) > limit
    return {
        "items": items(rows[:limit]),
        "next_cursor": str(cursor(rows[limit - 1])) if more else None,
    }

"""What every format is read into, and the questions that a file can raise."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

from claimdesk.domain import InputError
from claimdesk.intake.values import printable

# Cells of data are tried as names too, and must not fill the cache.
MAX_NAME_CHARACTERS = 200


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


@dataclass(frozen=True, slots=True)
class ReadOptions:
    # The file's name as its owner knows it, when the path is a temporary copy.
    name: str | None = None
    # Where the file was fetched from.
    url: str | None = None
    # The column or JSON field that holds the text.
    column: str | None = None
    date_order: DateOrder | None = None


class ColumnNeeded(InputError):
    """No column has one of the usual names, so the user must choose."""

    def __init__(self, message: str, columns: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.columns = list(columns)


class DateOrderNeeded(InputError):
    """A date could be read in two ways, and nothing in the file says which."""


class Record(NamedTuple):
    row: int
    fields: dict[str, Any]
    # Published markup is not the user's to correct, so an unreadable date does not refuse it.
    from_publisher: bool = False
    # Goes before an error's message where the row number alone would not find the row.
    place: str = ""


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    """Make `Claim_Text `, `claim text` and `claimText` the same name."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


@dataclass(frozen=True, slots=True)
class Schema:
    """The fields of a claim or a report, each with its usual names, most telling first."""

    noun: str
    names: Mapping[str, tuple[str, ...]]
    max_row_characters: int
    has_paragraphs: bool = False
    chosen_column: str | None = None

    def choosing(self, column: str | None) -> Schema:
        if not column:
            return self
        key = name_key(column[:MAX_NAME_CHARACTERS])
        names = {
            field: tuple(name for name in names if name != key)
            for field, names in self.names.items()
        }
        return replace(self, names=names | {"text": (key,)}, chosen_column=column)

    def locate(self, columns: Iterable[str]) -> dict[str, str]:
        """Return the column that holds each field."""
        by_key: dict[str, str] = {}
        for column in columns:
            by_key.setdefault(name_key(column[:MAX_NAME_CHARACTERS]), column)
        found = {}
        for field, names in self.names.items():
            for name in names:
                if name in by_key:
                    found[field] = by_key[name]
                    break
        return found

    def split(self, fields: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the values of the known fields, and the rest under their own names."""
        rest = dict(fields)
        return {field: rest.pop(column) for field, column in self.locate(fields).items()}, rest

    def missing_column(self, columns: Iterable[str]) -> ColumnNeeded:
        columns = list(columns)[:100]
        listed = ", ".join(f'"{printable(column[:40])}"' for column in columns)
        if self.chosen_column:
            problem = f'There is no column "{self.chosen_column}".'
        else:
            problem = f"No column is named {', '.join(self.names['text'][:3])} or the like."
        return ColumnNeeded(
            f"{problem} Choose the column that holds the {self.noun} (--column): {listed}.", columns
        )

"""What a file of claims holds, found before any of it is stored."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from claimdesk.domain import Claim, InputError, RowError
from claimdesk.intake.claims import read_claims
from claimdesk.intake.records import ReadOptions

ROWS_PREVIEWED = 10


@dataclass(slots=True)
class Survey:
    claims: int = 0
    refused: int = 0
    first_claims: list[dict[str, Any]] = field(default_factory=list)
    first_errors: list[RowError] = field(default_factory=list)
    # Other columns that could hold the claims.
    columns: list[str] = field(default_factory=list)

    @property
    def rows(self) -> int:
        return self.claims + self.refused


def survey(
    path: Path, options: ReadOptions, on_row: Callable[[Claim | RowError], object] = id
) -> Survey:
    """Read a whole file and store nothing, so that a fault near its end imports no part of it."""
    found = Survey()
    for row in read_claims(path, options):
        on_row(row)
        if isinstance(row, RowError):
            found.refused += 1
            if found.refused <= ROWS_PREVIEWED:
                found.first_errors.append(row)
        else:
            found.claims += 1
            if found.claims == 1 and "publisher_rating" not in row.metadata:
                found.columns = [k for k, v in row.metadata.items() if isinstance(v, str)][:100]
            if found.claims <= ROWS_PREVIEWED:
                found.first_claims.append(claim_record(replace(row, metadata={})))
    return found


def survey_for_import(
    path: Path, options: ReadOptions, on_row: Callable[[Claim | RowError], object] = id
) -> Survey:
    """A feed may be empty for a while, but an empty file is a mistake."""
    found = survey(path, options, on_row)
    if not found.rows:
        raise InputError(f"{options.name} holds no claims.")
    return found


def claim_record(claim: Claim) -> dict[str, Any]:
    """A claim in the form that it is imported from."""
    fields = {
        "id": claim.id,
        "claim": claim.text,
        "title": claim.title,
        "speaker": claim.speaker,
        "date": claim.date and claim.date.isoformat(),
        "url": claim.url,
        "reports": claim.reports,
    }
    known = {name: value for name, value in fields.items() if value is not None}
    return known | {name: value for name, value in claim.metadata.items() if name not in known}

"""The gold fields of a labelled claims file, which `evaluate` and `train` read alike."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from claimdesk.domain import Claim, InputError, RowError, Stance, Verdict


@dataclass(frozen=True, slots=True)
class GoldSpan:
    report: str
    start: int
    end: int
    # None where a span is known to be evidence, but not for which side.
    stance: Stance | None = None


@dataclass(frozen=True, slots=True)
class Gold:
    label: str | None
    evidence: tuple[GoldSpan, ...]
    explanation: str | None
    rating: str | None


def every_row[T](path: Path, rows: Iterable[T | RowError]) -> Iterator[T]:
    """Stop at a bad row, since results for part of a file would pass for the whole."""
    for row in rows:
        if isinstance(row, RowError):
            raise InputError(f"{path.name}, row {row.row}: {row.message}")
        yield row


def named(claim: Claim) -> str:
    return repr(claim.id or claim.text[:60])


def gold_of(claim: Claim, any_label: bool = False) -> Gold:
    """The label must be a verdict, however it is spelt, unless `any_label` is set."""
    fields = {name.strip().lower(): value for name, value in claim.metadata.items()}

    def text(name: str) -> str | None:
        return None if fields.get(name) is None else str(fields[name]).strip() or None

    label = text("label")
    if label and not any_label:
        label = re.sub(r"[\s-]+", "_", label.lower())
        if label not in list(Verdict):
            raise InputError(
                f"The claim {named(claim)} has the label {label!r}; use {', '.join(Verdict)}."
            )
    try:
        evidence = tuple(
            GoldSpan(
                str(span["report"]),
                int(span["start"]),
                int(span["end"]),
                Stance(span["stance"].lower()) if span.get("stance") else None,
            )
            for span in fields.get("evidence") or ()
        )
    except AttributeError, KeyError, TypeError, ValueError:
        raise InputError(
            f"The `evidence` of {named(claim)} must list objects with `report`, `start` and `end`, "
            f"and any `stance` must be one of {', '.join(Stance)}."
        ) from None
    if not all(0 <= span.start < span.end for span in evidence):
        raise InputError(f"A span in the `evidence` of {named(claim)} does not run forwards.")
    return Gold(label, evidence, text("explanation"), text("rating"))

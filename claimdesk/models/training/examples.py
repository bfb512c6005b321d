"""Labelled claims: the only values in the models package that carry a gold label."""

import gzip
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from claimdesk.domain import Case, InputError, Report, Stance, clean_claim_text
from claimdesk.models.shortlist import Sentence


@dataclass(frozen=True, slots=True)
class GoldSpan:
    report: str
    start: int
    end: int
    # None where a span is known to be evidence, but not for which side.
    stance: Stance | None = None

    def covers(self, sentence: Sentence) -> bool:
        shared = min(self.end, sentence.end) - max(self.start, sentence.start)
        shorter = min(self.end - self.start, sentence.end - sentence.start)
        return self.report == sentence.report.id and shared > shorter / 2


@dataclass(frozen=True, slots=True)
class Example:
    source: str
    case: Case
    label: str | None
    # The reports that bear on the claim, or None if that is not known.
    own: frozenset[str] | None
    evidence: tuple[GoldSpan, ...] = ()
    explanation: str | None = None
    rating: str | None = None
    # The reports that `evidence` lies in, which a search may have missed.
    cited: tuple[Report, ...] = ()

    def is_distraction(self, sentence: Sentence) -> bool:
        return self.own is not None and sentence.report.id not in self.own


def read_records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each object of a JSON Lines file, gzipped or not, with its line number."""
    try:
        with (gzip.open if path.suffix == ".gz" else open)(
            path, "rt", encoding="utf-8-sig"
        ) as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    yield number, _parse(line, f"{path}, line {number}")
    except (OSError, EOFError, UnicodeDecodeError) as error:
        raise InputError(f"{path} cannot be read: {error}.") from error


def _parse(line: str, place: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except ValueError as error:
        raise InputError(f"{place} is not JSON: {error}.") from error
    if not isinstance(record, dict):
        raise InputError(f"{place} is not a JSON object.")
    return record


def read_reports(path: Path) -> dict[str, Report]:
    reports = {}
    for number, record in read_records(path):
        if record.get("id") is None or not isinstance(record.get("text"), str):
            raise InputError(f"{path}, line {number}: a training report needs an id and a text.")
        report = Report(str(record["id"]), record["text"], str(record.get("title") or "") or None)
        reports[report.id] = report
    return reports


def read_examples(
    path: Path, reports: Mapping[str, Report], source: str, labels: Sequence[str] | None = None
) -> list[Example]:
    """Read labelled claims, refusing any label outside `labels` if those are given."""
    examples = []
    for number, record in read_records(path):
        try:
            if labels and record.get("label") not in (None, *labels):
                raise InputError(f"the label must be one of {', '.join(labels)}.")
            examples.append(_example(record, reports, source))
        except KeyError as error:
            raise InputError(f"{path}, line {number}: {error} is missing.") from error
        except (InputError, AttributeError, TypeError, ValueError) as error:
            raise InputError(f"{path}, line {number}: {error}") from error
    return examples


def _example(record: dict[str, Any], reports: Mapping[str, Report], source: str) -> Example:
    own = [str(id_) for id_ in record.get("reports") or ()]
    if unknown := [id_ for id_ in own if id_ not in reports]:
        raise InputError(f"there is no report with the id {unknown[0]}.")
    evidence = tuple(
        GoldSpan(
            str(span["report"]),
            int(span["start"]),
            int(span["end"]),
            Stance(span["stance"]) if span.get("stance") else None,
        )
        for span in record.get("evidence") or ()
    )
    return Example(
        source,
        Case(clean_claim_text(record["claim"]), tuple(reports[id_] for id_ in own)),
        record.get("label"),
        frozenset(own) | {span.report for span in evidence} or None,
        evidence,
        record.get("explanation"),
        record.get("rating"),
        tuple(
            report for id_ in sorted({s.report for s in evidence}) if (report := reports.get(id_))
        ),
    )

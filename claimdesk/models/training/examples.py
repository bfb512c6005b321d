"""Labelled claims: the only values in the models package that carry a gold label."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from claimdesk.domain import Case, Claim, InputError, Report
from claimdesk.intake import reports as report_files
from claimdesk.intake.claims import read_claims
from claimdesk.intake.gold import GoldSpan, every_row, gold_of, named
from claimdesk.models.shortlist import Sentence


def covers(span: GoldSpan, sentence: Sentence) -> bool:
    shared = min(span.end, sentence.end) - max(span.start, sentence.start)
    shorter = min(span.end - span.start, sentence.end - sentence.start)
    return span.report == sentence.report.id and shared > shorter / 2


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
    id: str | None = None
    # Whether `evidence` is only the few most decisive sentences, in that order.
    best_first: bool = False

    def is_distraction(self, sentence: Sentence) -> bool:
        return self.own is not None and sentence.report.id not in self.own

    @property
    def content(self) -> object:
        """Its texts and labels, for naming kept results."""
        return self.case, self.label, sorted(self.own or ()), self.evidence, self.explanation


def read_reports(path: Path) -> dict[str, Report]:
    return {report.id: report for report in every_row(path, report_files.read_reports(path))}


def read_examples(
    path: Path, reports: Mapping[str, Report], source: str, any_label: bool = False
) -> list[Example]:
    claims = every_row(path, read_claims(path))
    return [_example(claim, reports, source, any_label) for claim in claims]


def _example(claim: Claim, reports: Mapping[str, Report], source: str, any_label: bool) -> Example:
    gold, given = gold_of(claim, any_label), claim.reports or ()
    cited = {span.report for span in gold.evidence}
    if unknown := [id_ for id_ in (*given, *cited) if id_ not in reports]:
        raise InputError(f"The claim {named(claim)} names the unknown report {unknown[0]!r}.")
    if any(span.end > len(reports[span.report].text) for span in gold.evidence):
        raise InputError(f"A span in the `evidence` of {named(claim)} ends after its report.")
    return Example(
        source,
        Case(claim.text, tuple(reports[id_] for id_ in given)),
        gold.label,
        frozenset(given) | cited or None,
        gold.evidence,
        gold.explanation,
        gold.rating,
        tuple(reports[id_] for id_ in sorted(cited)),
        claim.id,
    )

"""What CofCED reads of a case: whole reports, up to the largest in the paper's data."""

from claimdesk.domain import Case, Report
from claimdesk.intake.sentences import sentence_spans
from claimdesk.models.paper.outlets import blank_outlet_paragraphs
from claimdesk.models.shortlist import Sentence
from claimdesk.models.wording import words

MAX_REPORTS, MAX_SENTENCES = 30, 155
MAX_CHARACTERS = MAX_SENTENCES * 700


def read_report(report: Report, drop_outlets: bool = False) -> list[Sentence]:
    text = report.text[:MAX_CHARACTERS]
    if drop_outlets:
        text = blank_outlet_paragraphs(text)
    spans = [(a, b) for a, b in sentence_spans(text) if words(text[a:b])][:MAX_SENTENCES]
    return [Sentence(report, n, len(spans), a, b, 0, 0, 0) for n, (a, b) in enumerate(spans)]


def read_case(case: Case, drop_outlets: bool = False) -> list[list[Sentence]]:
    """Return the sentences of each report that has any."""
    reports = (read_report(report, drop_outlets) for report in case.reports[:MAX_REPORTS])
    return [sentences for sentences in reports if sentences]

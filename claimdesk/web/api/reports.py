"""The reports that evidence comes from."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa
from pydantic import ConfigDict, Field, StrictInt

from claimdesk.domain import MAX_CLAIM_CHARACTERS, InputError, Report, Role, RowError
from claimdesk.intake.limits import MEGABYTE
from claimdesk.intake.reports import report_from
from claimdesk.services import reports
from claimdesk.web.access import requires
from claimdesk.web.api import shapes
from claimdesk.web.api.gate import api_blueprint, takes_bytes
from claimdesk.web.api.retries import idempotent
from claimdesk.web.context import current_desk

blueprint = api_blueprint("reports")

MAX_BODY_BYTES = 32 * MEGABYTE
EXAMPLE: dict[str, Any] = {"id": "r-4", "text": "The bridge stayed open all year."}


class NewReport(shapes.Input):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE]})

    text: str
    id: str | StrictInt | None = Field(None, description="A report with this id is replaced.")
    title: str | None = None
    url: str | None = None
    published: shapes.Day | None = None


class NewReports(shapes.Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"reports": [EXAMPLE]}]})

    reports: list[NewReport] = Field(min_length=1, max_length=1_000)


class ReportsQuery(shapes.PageQuery):
    q: str | None = Field(
        None, max_length=MAX_CLAIM_CHARACTERS, description="Words to search for. Gives one page."
    )


class ReportHeading(shapes.Record):
    id: str
    title: str | None
    url: str | None
    published: shapes.DayText | None


class StoredReport(ReportHeading):
    text: str


class ReportSummary(ReportHeading):
    excerpt: str = Field(description="The start of the text.")


class ReportPage(shapes.Page):
    items: list[ReportSummary]


class AddedReport(shapes.Record):
    id: str | None = Field(description="Null if it was refused.")
    error: str | None


class AddedReports(shapes.Record):
    added: int
    known: int
    replaced: int
    refused: int
    items: list[AddedReport] = Field(description="One for each report, in the order sent.")


@blueprint.post("/reports")
@requires(Role.MODERATOR)
@takes_bytes(MAX_BODY_BYTES)
@blueprint.input(NewReport, arg_name="body")
@blueprint.output(ReportHeading, 201, "It is stored and searchable.")
@idempotent
def add_report(body: NewReport) -> dict[str, Any]:
    """Add a report

    For a file or a web page, import a batch of the kind `reports`.
    """
    report = _report(body)
    reports.add_reports(current_desk(), [report])
    return {name: value for name, value in reports.report_record(report).items() if name != "text"}


@blueprint.post("/bulk/reports")
@requires(Role.MODERATOR)
@takes_bytes(MAX_BODY_BYTES)
@blueprint.input(NewReports, arg_name="body")
@blueprint.output(AddedReports, 200, "The good ones are stored and searchable.")
@idempotent
def add_reports(body: NewReports) -> dict[str, Any]:
    """Add up to 1,000 reports"""
    rows: list[Report | RowError] = []
    for position, sent in enumerate(body.reports):
        try:
            rows.append(_report(sent))
        except InputError as error:
            rows.append(RowError(position, str(error)))
    tally = reports.add_reports(current_desk(), rows)
    items = [{"id": getattr(r, "id", None), "error": getattr(r, "message", None)} for r in rows]
    return asdict(tally) | {"items": items}


@blueprint.get("/reports")
@requires(Role.MODERATOR)
@blueprint.input(ReportsQuery, "query", arg_name="query")
@blueprint.output(ReportPage)
def list_reports(query: ReportsQuery) -> dict[str, Any]:
    """List or search reports

    Newest first or, with `q`, best match first.
    """
    desk = current_desk()
    rows: Sequence[sa.Row[Any]]
    if query.q:
        rows = reports.search_reports(desk, query.q, query.limit)
    else:
        rows = reports.list_reports(desk, after=query.after, limit=query.limit + 1)
    return shapes.page_of(rows, query.limit, lambda page: list(map(_summary, page)))


@blueprint.get("/reports/<id:report_id>")
@requires(Role.MODERATOR)
@blueprint.output(StoredReport)
def read_report(report_id: str) -> dict[str, Any]:
    """Read a report"""
    return reports.report_record(reports.find_report(current_desk(), report_id))


@blueprint.delete("/reports/<id:report_id>")
@requires(Role.MODERATOR)
@blueprint.output({}, 204, "Removed. Verdicts keep the text that they quote.")
def remove_report(report_id: str) -> str:
    """Remove a report"""
    reports.remove_reports(current_desk(), [report_id])
    return ""


def _report(sent: NewReport) -> Report:
    return report_from(dict(sent), {}, sent.published)


def _summary(row: sa.Row[Any]) -> dict[str, Any]:
    record = reports.report_record(row)
    record["excerpt"] = record.pop("text")
    return record

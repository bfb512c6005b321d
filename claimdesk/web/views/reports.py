"""Adding, searching, reading and removing reports."""

from contextlib import suppress

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from claimdesk.domain import MAX_CLAIM_CHARACTERS, InputError, Role, Unavailable
from claimdesk.services import reports
from claimdesk.services.sources import Sources
from claimdesk.storage.batches import Kind
from claimdesk.storage.reports import count
from claimdesk.web.access import requires
from claimdesk.web.context import current_desk
from claimdesk.web.uploading import allow_large_body, start_batches
from claimdesk.web.views.claims import row_key

blueprint = Blueprint("reports", __name__)
allow_large_body(blueprint, "reports.create")

REPORTS_PER_PAGE = 30


@blueprint.get("/reports")
@requires(Role.MODERATOR)
def index(error: str | None = None) -> str:
    desk = current_desk()
    words = request.args.get("q", "").strip()[:MAX_CLAIM_CHARACTERS]
    if words:
        found = reports.search_reports(desk, words, REPORTS_PER_PAGE)
    else:
        after = request.args.get("after", type=row_key)
        found = list(reports.list_reports(desk, after=after, limit=REPORTS_PER_PAGE + 1))
    shown = found[:REPORTS_PER_PAGE]
    with desk.database.read() as connection:
        total, sources = count(connection), Sources.load(connection)
    return render_template(
        "reports/index.html",
        reports=shown,
        older=shown[-1].key if len(found) > len(shown) else None,
        words=words,
        total=total,
        sources=sources,
        error=error,
    )


@blueprint.post("/reports")
@requires(Role.MODERATOR)
def create() -> ResponseReturnValue:
    try:
        return start_batches(Kind.REPORTS)
    except InputError as error:
        return index(str(error)), 400


@blueprint.get("/reports/<id:report_id>")
@requires(Role.MODERATOR)
def show(report_id: str) -> str:
    desk = current_desk()
    report = reports.find_report(desk, report_id)
    copies = []
    # The report itself can be read while the search server is down.
    with suppress(Unavailable):
        copies = reports.copies_of(desk, report)
    with desk.database.read() as connection:
        sources = Sources.load(connection)
    return render_template("reports/show.html", report=report, copies=copies, sources=sources)


@blueprint.post("/remove-report/<id:report_id>")
@requires(Role.MODERATOR)
def remove(report_id: str) -> ResponseReturnValue:
    reports.remove_reports(current_desk(), [report_id])
    flash("The report was removed.", "success")
    return redirect(url_for("reports.index"), 303)

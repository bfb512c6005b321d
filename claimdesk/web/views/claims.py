"""The form, each claim's result, and the list of past claims."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from claimdesk.domain import MAX_CLAIM_CHARACTERS, Claim, InputError, Role, Status
from claimdesk.services import demo, submission
from claimdesk.services.passages import CONTEXT_CHARACTERS, WHOLE_REPORT, passage
from claimdesk.services.sources import Sources
from claimdesk.storage import claims, reports, runs, workers
from claimdesk.web.access import find_visible, requires, visible_claims
from claimdesk.web.context import current_desk, current_user

blueprint = Blueprint("claims", __name__)

CLAIMS_PER_PAGE = 50


@blueprint.get("/")
@requires(Role.SUBMITTER)
def form() -> ResponseReturnValue:
    return _render_form()


@blueprint.post("/")
@requires(Role.SUBMITTER)
def submit() -> ResponseReturnValue:
    # Browsers send each line break as CRLF.
    text = request.form.get("claim", "").replace("\r\n", "\n")
    user = current_user()
    try:
        claim_id = submission.submit(
            current_desk(), Claim(text), submitter_key=user.key if user else None
        )
    except InputError as error:
        return _render_form(text=text, error=str(error)), 400
    return redirect(url_for("claims.show", claim_id=claim_id), 303)


@blueprint.get("/claims")
@requires(Role.SUBMITTER)
def index() -> ResponseReturnValue:
    after = request.args.get("after", type=row_key)
    with current_desk().database.read() as connection:
        rows = claims.page(
            connection,
            [visible_claims()],
            after=after,
            limit=CLAIMS_PER_PAGE + 1,
            newest_first=True,
        )
    shown = rows[:CLAIMS_PER_PAGE]
    older = shown[-1].key if len(rows) > CLAIMS_PER_PAGE else None
    return render_template("claims/index.html", claims=shown, older=older)


@blueprint.get("/claims/<id:claim_id>")
@requires(Role.SUBMITTER)
def show(claim_id: str) -> ResponseReturnValue:
    expanded = request.args.get("whole", type=int)
    with current_desk().database.read() as connection:
        claim = find_visible(connection, claim_id)
        waiting = claim.status not in (Status.DONE, Status.FAILED)
        run = runs.latest(connection, claim.key)
        spans = runs.spans_of(connection, [run.key]).get(run.key, []) if run else []
        passages = [
            passage(
                connection, span, WHOLE_REPORT if span.number == expanded else CONTEXT_CHARACTERS
            )
            for span in spans
        ]
        problems = workers.problems(connection) if waiting else []
    return render_template(
        "claims/show.html",
        claim=claim,
        run=run,
        passages=passages,
        waiting=waiting,
        problems=problems,
    )


@blueprint.post("/retry/<id:claim_id>")
@requires(Role.SUBMITTER)
def retry(claim_id: str) -> ResponseReturnValue:
    with current_desk().database.read() as connection:
        claim = find_visible(connection, claim_id)
    submission.run_again(current_desk(), [claim.key])
    return redirect(url_for("claims.show", claim_id=claim_id), 303)


def row_key(text: str) -> int:
    """Parse a key from a URL, refusing numbers that no database column holds."""
    if not 0 <= int(text) < 2**63:
        raise ValueError(text)
    return int(text)


def _render_form(text: str = "", error: str | None = None) -> str:
    with current_desk().database.read() as connection:
        has_reports = reports.any_stored(connection) or Sources.load(connection).any_live
        examples = demo.example_claims(connection)
    return render_template(
        "claims/form.html",
        text=text,
        error=error,
        limit=MAX_CLAIM_CHARACTERS,
        has_reports=has_reports,
        examples=examples,
    )

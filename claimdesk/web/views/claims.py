"""The form, each claim's result, and the list of past claims."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_limiter.util import get_remote_address

from claimdesk.domain import MAX_CLAIM_CHARACTERS, Claim, InputError, Role, Status
from claimdesk.services import demo, submission, triage
from claimdesk.services.passages import CONTEXT_CHARACTERS, WHOLE_REPORT, passage
from claimdesk.services.review_records import review_records
from claimdesk.services.sources import Sources
from claimdesk.storage import claims, reports, runs, workers
from claimdesk.web.access import find_visible, public_if, requires, shown_error, visible_claims
from claimdesk.web.context import (
    current_desk,
    current_policy,
    current_user,
    has_role,
    signed_in_user,
)
from claimdesk.web.limits import limiter

blueprint = Blueprint("claims", __name__)

CLAIMS_PER_PAGE = 50
# All visitors together get the allowance of this many, since their claims go ahead of imports.
BUSY_VISITORS = 30


@blueprint.get("/")
@public_if("public_form")
def form() -> ResponseReturnValue:
    return _render_form()


def _visitor_limit(multiple: int, key: Callable[[], str]) -> Any:
    return limiter.limit(
        lambda: f"{current_policy().visitor_claims_per_hour * multiple} per hour",
        key_func=key,
        exempt_when=lambda: current_user() is not None,
        deduct_when=lambda response: response.status_code == 303,
        error_message="This desk takes no more claims from visitors for now. Try again in an hour.",
    )


@blueprint.post("/")
@public_if("public_form")
@_visitor_limit(1, get_remote_address)
@_visitor_limit(BUSY_VISITORS, lambda: "all visitors")
def submit() -> ResponseReturnValue:
    # Browsers send each line break as CRLF.
    text = request.form.get("claim", "").replace("\r\n", "\n")
    user = current_user()
    try:
        claim_id = submission.submit(
            current_desk(), Claim(text), submitter_key=user and user.key, by_visitor=user is None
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
        records = review_records(connection, [row.key for row in rows])
    published = {key: record["published"] for key, record in records.items()}
    shown = rows[:CLAIMS_PER_PAGE]
    older = shown[-1].key if len(rows) > CLAIMS_PER_PAGE else None
    return render_template("claims/index.html", claims=shown, older=older, published=published)


@blueprint.get("/claims/<id:claim_id>")
@public_if("public_form")
def show(claim_id: str) -> ResponseReturnValue:
    is_moderator = has_role(Role.MODERATOR)
    # Others get only the passages, since the reports themselves are the desk's own.
    expanded = request.args.get("whole", type=int) if is_moderator else None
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
        review = review_records(connection, [claim.key]).get(claim.key, {})
    may_read_verdicts = current_user() or current_policy().public_verdicts
    return render_template(
        "claims/show.html",
        claim=claim,
        error=shown_error(claim.error, is_moderator=is_moderator),
        run=run,
        passages=passages,
        waiting=waiting,
        problems=problems,
        published=review.get("published") if may_read_verdicts else None,
    )


@blueprint.post("/retry/<id:claim_id>")
@requires(Role.SUBMITTER)
def retry(claim_id: str) -> ResponseReturnValue:
    with current_desk().database.read() as connection:
        claim = find_visible(connection, claim_id)
    if not (has_role(Role.MODERATOR) or claim.submitter_key == signed_in_user().key):
        abort(403, "Only its submitter or a moderator can check a claim again.")
    triage.run_again(current_desk(), [claim.key], signed_in_user().key)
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

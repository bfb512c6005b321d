"""Published verdicts. These pages show nothing that has not been published."""

from flask import Blueprint, render_template, request

from claimdesk.domain import NotFound, Stance
from claimdesk.services.citations import cited_numbers
from claimdesk.services.review_records import claim_reviews
from claimdesk.storage import reviews
from claimdesk.web.access import public_if
from claimdesk.web.context import current_desk, site_url
from claimdesk.web.views.claims import row_key

blueprint = Blueprint("verdicts", __name__)

VERDICTS_PER_PAGE = 30


@blueprint.get("/verdicts")
@public_if("public_verdicts")
def index() -> str:
    after = request.args.get("after", type=row_key)
    with current_desk().database.read() as connection:
        rows = reviews.published_page(connection, after, VERDICTS_PER_PAGE + 1)
    shown = rows[:VERDICTS_PER_PAGE]
    older = shown[-1].key if len(rows) > len(shown) else None
    return render_template("verdicts/index.html", verdicts=shown, older=older)


@blueprint.get("/verdicts/<slug>")
@public_if("public_verdicts")
def show(slug: str) -> str:
    with current_desk().database.read() as connection:
        claim = reviews.claim_at(connection, slug) if slug.isalnum() else None
        if claim is None:
            raise NotFound("There is no such verdict.")
        decision = reviews.decisions_by_key(connection, [claim.published_key]).get(
            claim.published_key
        )
        events = reviews.publications_of(connection, [claim.key])[claim.key]
        markup = claim_reviews(connection, [claim], site_url())
    cited = cited_numbers(decision.explanation) if decision else set()
    spans = [
        span
        for span in (decision.evidence if decision else ())
        if span["stance"] != Stance.NEUTRAL or span["number"] in cited
    ]
    return render_template(
        "verdicts/show.html",
        claim=claim,
        decision=decision,
        spans=spans,
        events=events,
        markup=markup,
    )

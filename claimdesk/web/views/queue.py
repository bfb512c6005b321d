"""The review queue and its bulk actions."""

from collections import Counter
from collections.abc import Callable, Sequence

from flask import Blueprint, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue

from claimdesk.domain import InputError, Role
from claimdesk.services import accounts, decisions, merging, publishing, triage
from claimdesk.services.decisions import Seen
from claimdesk.storage import batches, locks, review_queue
from claimdesk.storage.reviews import State
from claimdesk.storage.tables import intake
from claimdesk.web.access import requires
from claimdesk.web.context import current_desk, signed_in_user
from claimdesk.web.review_requests import current_filters, filtered_url, seen, version
from claimdesk.web.views.claims import row_key

blueprint = Blueprint("queue", __name__)
blueprint.add_app_template_global(filtered_url)
blueprint.add_app_template_global(version)

CLAIMS_PER_PAGE = 50
# Counting stops here, so that a long queue costs no more than a short one.
COUNTED = 1_000


@blueprint.get("/review")
@requires(Role.MODERATOR)
def index() -> str:
    filters, skipped = current_filters(), request.args.get("offset", 0, type=row_key)
    with current_desk().database.read() as connection:
        keys = review_queue.matching(connection, filters, offset=skipped, limit=COUNTED + 1)
        shown = keys[:CLAIMS_PER_PAGE]
        of_claims = intake.batches.c.kind == batches.Kind.CLAIMS
        return render_template(
            "review/queue.html",
            filters=filters,
            rows=review_queue.rows(connection, shown),
            tags=review_queue.tags_of(connection, shown),
            holders=locks.holders(connection, shown),
            offset=skipped,
            page_size=CLAIMS_PER_PAGE,
            total=skipped + min(len(keys), COUNTED),
            uncounted=len(keys) > COUNTED,
            moderators=accounts.moderators(connection),
            tag_names=review_queue.tag_names(connection),
            batches=batches.page(connection, of_claims, after=None, limit=50),
        )


@blueprint.get("/review/next")
@requires(Role.MODERATOR)
def next_claim() -> ResponseReturnValue:
    leaving = request.args.get("after", type=row_key)
    with current_desk().database.read() as connection:
        key = review_queue.next_for(connection, current_filters(), signed_in_user().key, leaving)
    if key is not None:
        return redirect(filtered_url("review.screen", key=key))
    flash("Nothing more here needs you.", "success")
    return redirect(filtered_url("queue.index"))


@blueprint.post("/review")
@requires(Role.MODERATOR)
def act_in_bulk() -> ResponseReturnValue:
    try:
        chosen = [seen(text) for text in request.form.getlist("claim")[:CLAIMS_PER_PAGE]]
        if not chosen and "all" not in request.form:
            raise InputError("Select some claims first.")
        action = request.form.get("action", "")
        if action in ("accept", "publish", "merge"):
            _rule_on(action, chosen)
        else:
            _sort_out(action, [each.claim_key for each in chosen])
    except InputError as error:
        flash(str(error), "error")
    return redirect(filtered_url("queue.index"), 303)


def _sort_out(action: str, keys: Sequence[int]) -> None:
    desk, by, typed = current_desk(), signed_in_user().key, request.form
    if "all" in typed:
        with desk.database.read() as connection:
            keys = review_queue.matching(connection, current_filters())
    match action:
        case "assign":
            triage.assign(desk, keys, by, typed.get("assignee", ""))
            done = "Assigned" if typed.get("assignee") else "Unassigned"
        case "tag":
            triage.tag(desk, keys, by, typed.get("tag", ""))
            done = "Tagged"
        case "untag":
            triage.untag(desk, keys, by, typed.get("tag", ""))
            done = "Removed the tag from"
        case "run":
            triage.run_again(desk, keys, by)
            done = "Queued a new run for"
        case _:
            raise InputError("Choose what to do.")
    flash(f"{done} {_claims(len(keys))}.", "success")


def _rule_on(action: str, chosen: Sequence[Seen]) -> None:
    if "all" in request.form:
        raise InputError("Accepting, publishing and merging apply only to claims on this page.")
    desk, by = current_desk(), signed_in_user().key

    def accept(each: Seen) -> str:
        decisions.accept_in_bulk(desk, each, by)
        return "Accepted"

    def publish(each: Seen) -> str:
        published = publishing.publish(desk, each, by) is State.PUBLISHED
        return "Published" if published else "Asked for a sign-off on"

    def merge(each: Seen) -> str:
        merging.merge(desk, each.claim_key, chosen[0].claim_key, by)
        return "Merged away"

    if action == "merge" and len(chosen) < 2:
        raise InputError("Select two claims or more to merge.")
    if action == "merge":
        _one_by_one(merge, chosen[1:])
    else:
        _one_by_one(accept if action == "accept" else publish, chosen)


def _one_by_one(act: Callable[[Seen], str], chosen: Sequence[Seen]) -> None:
    """A claim that cannot take the action is left as it is, and the rest go ahead."""
    done, left = Counter[str](), Counter[str]()
    for each in chosen:
        try:
            done[act(each)] += 1
        except InputError as error:
            left[str(error)] += 1
    for outcome, count in done.items():
        flash(f"{outcome} {_claims(count)}.", "success")
    for reason, count in left.items():
        flash(f"Left {_claims(count)} unchanged. {reason}", "warning")


def _claims(count: int) -> str:
    return "1 claim" if count == 1 else f"{count:,} claims"

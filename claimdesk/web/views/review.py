"""One claim, one screen. Every form on it posts back to the screen's own URL."""

from flask import Blueprint, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue

from claimdesk.domain import Conflict, InputError, Role, Stance, Status
from claimdesk.services import accounts, decisions, evidence, merging, publishing, triage
from claimdesk.services.dossier import read_dossier
from claimdesk.services.screen import reading, surroundings
from claimdesk.services.similar import request_similar
from claimdesk.storage import claims, locks, review_queue, workers
from claimdesk.storage.queue_filters import CONFIDENCE_BANDS
from claimdesk.storage.reviews import State
from claimdesk.web.access import requires
from claimdesk.web.context import current_desk, current_policy, signed_in_user
from claimdesk.web.review_requests import filtered_url, seen

blueprint = Blueprint("review", __name__)

SCREEN = f"/review/<int(max={2**63 - 1}):key>"
LAST_OFFSET = 2**30


@blueprint.get(SCREEN)
@requires(Role.MODERATOR)
def screen(key: int) -> str:
    # A page that only waits for the model must not keep the claim from others.
    if "X-Idle" not in request.headers:
        with current_desk().database.write() as connection:
            if review_queue.rows(connection, [key]):
                locks.take(connection, key, signed_in_user().key)
    return _render(key)


@blueprint.post(SCREEN)
@requires(Role.MODERATOR)
def act(key: int) -> ResponseReturnValue:
    with current_desk().database.read() as connection:
        read_dossier(connection, key)
    action = request.form.get("action", "")
    try:
        going_to = _ACTIONS.get(action, _triage)(key, action, signed_in_user().key)
    except InputError as error:
        conflict = isinstance(error, Conflict)
        return _render(key, str(error), conflict), 409 if conflict else 400
    return redirect(going_to or _here(key), 303)


def _decide(key: int, action: str, by: int) -> str | None:
    desk, typed = current_desk(), request.form
    version = _version(key)
    decisions.decide(
        desk, version, by, typed.get("rating", ""), _field("explanation"), _field("reason")
    )
    flash(f"Saved as “{typed['rating']}”. It stays a draft until it is published.", "success")
    return filtered_url("queue.next_claim", after=key) if action == "decide_next" else None


def _publish(key: int, action: str, by: int) -> None:
    if action == "withdraw":
        publishing.withdraw(current_desk(), key, by, _field("withdrawal"))
        flash("Withdrawn. Its page now says so.", "success")
    elif (
        publishing.publish(current_desk(), _version(key), by, _field("correction"))
        is State.PUBLISHED
    ):
        flash("Published.", "success")
    else:
        flash("This now waits for another moderator's sign-off.", "success")


def _change_evidence(key: int, action: str, by: int) -> None:
    desk, typed = current_desk(), request.form
    stance = typed.get("stance", type=Stance)
    if action == "mark":
        number = typed.get("number", 0, type=int)
        evidence.mark_span(desk, key, by, number, _version(key).run_key, stance)
    elif action == "attach":
        evidence.attach(desk, key, by, _field("source"), _field("title"))
        flash("Attached. The model is reading the claim again.", "success")
    elif stance is None:
        raise InputError("Say whether the span supports or refutes the claim.")
    else:
        start = typed.get("start", 0, type=int)
        number = evidence.add_span(desk, key, by, _field("report"), _field("quote"), start, stance)
        flash(f"Added as [{number}].", "success")


def _merge(key: int, action: str, by: int) -> str | None:
    desk = current_desk()
    other_id = _field("other").strip()
    with desk.database.read() as connection:
        other = claims.by_id(connection, [other_id]).get(other_id)
    if other is None:
        raise InputError("No claim has that id.")
    if action == "unmerge":
        merging.unmerge(desk, other.key, by)
        flash("Unmerged.", "success")
        return None
    merged, into = (other.key, key) if action == "absorb" else (key, other.key)
    leader = merging.merge(desk, merged, into, by)
    flash("Merged. One decision now stands for both.", "success")
    return filtered_url("review.screen", key=leader)


def _triage(key: int, action: str, by: int) -> str | None:
    desk = current_desk()
    match action:
        case "skip":
            triage.skip(desk, key, by)
            return filtered_url("queue.next_claim", after=key)
        case "assign":
            triage.assign(desk, [key], by, _field("assignee"))
        case "tag":
            triage.tag(desk, [key], by, _field("tag"))
        case "untag":
            triage.untag(desk, [key], by, _field("tag"))
        case "note":
            triage.note(desk, key, by, _field("note"))
        case "run":
            triage.run_again(desk, [key], by)
        case "take_over":
            triage.take_over(desk, key, by)
        case _:
            raise InputError("Choose what to do.")
    return None


_ACTIONS = {
    **dict.fromkeys(["decide", "decide_next"], _decide),
    **dict.fromkeys(["publish", "withdraw"], _publish),
    **dict.fromkeys(["mark", "add_span", "attach"], _change_evidence),
    **dict.fromkeys(["merge", "absorb", "unmerge"], _merge),
}


def _field(name: str) -> str:
    return request.form.get(name, "").replace("\0", "")


def _version(key: int) -> decisions.Seen:
    version = seen(_field("seen"))
    if version.claim_key != key:
        raise InputError("The form belongs to another claim.")
    return version


def _here(key: int) -> str:
    kept = {name: request.args.get(name) for name in ("report", "from")}
    return filtered_url("review.screen", key=key, **kept)


def _render(key: int, error: str | None = None, conflict: bool = False) -> str:
    desk = current_desk()
    report_id = request.args.get("report", "").replace("\0", "")
    start = min(max(request.args.get("from", 0, type=int), 0), LAST_OFFSET)
    with desk.database.read() as connection:
        dossier = read_dossier(connection, key)
        running = dossier.claim.status not in (Status.DONE, Status.FAILED)
        page = {
            "around": surroundings(connection, dossier),
            "reader": report_id and reading(connection, report_id, start, dossier.exhibits),
            "moderators": accounts.moderators(connection),
            "tag_names": review_queue.tag_names(connection),
            "problems": workers.problems(connection) if running else [],
            "new_reports": review_queue.has_new_reports(connection, key),
        }
    return render_template(
        "review/screen.html",
        **page,
        dossier=dossier,
        running=running,
        seeking_similar=request_similar(desk, key),
        needs_another=publishing.needs_another(current_policy(), dossier, signed_in_user().key),
        evidence_changed=decisions.evidence_changed(dossier),
        bands=CONFIDENCE_BANDS,
        error=error,
        conflict=conflict,
        typed=request.form,
    )

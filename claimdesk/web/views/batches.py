"""Importing claims, and following each import."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from claimdesk.domain import InputError, Role
from claimdesk.services import batches, uploads
from claimdesk.storage import workers
from claimdesk.storage.batches import MAX_ERRORS_KEPT, Kind
from claimdesk.web.access import requires
from claimdesk.web.context import current_desk
from claimdesk.web.uploading import allow_large_body, start_batches

blueprint = Blueprint("batches", __name__, url_prefix="/batches")
allow_large_body(blueprint, "batches.create")

BATCHES_PER_PAGE = 30
ERRORS_SHOWN = 50


@blueprint.get("")
@requires(Role.MODERATOR)
def index(error: str | None = None) -> str:
    after = request.args.get("after")
    found = batches.list_batches(current_desk(), after=after, limit=BATCHES_PER_PAGE + 1)
    shown = found[:BATCHES_PER_PAGE]
    older = shown[-1]["id"] if len(found) > len(shown) else None
    return render_template("batches/index.html", batches=shown, older=older, error=error)


@blueprint.post("")
@requires(Role.MODERATOR)
def create() -> ResponseReturnValue:
    try:
        return start_batches(Kind.CLAIMS)
    except InputError as error:
        return index(str(error)), 400


@blueprint.get("/<batch_id>")
@requires(Role.MODERATOR)
def show(batch_id: str) -> str:
    desk = current_desk()
    errors = MAX_ERRORS_KEPT if "all_errors" in request.args else ERRORS_SHOWN
    batch = batches.batch_of(desk, batch_id, errors)
    with desk.database.read() as connection:
        problems = workers.problems(connection) if batch["unfinished"] else []
    return render_template("batches/show.html", batch=batch, problems=problems)


@blueprint.post("/<batch_id>/choose")
@requires(Role.MODERATOR)
def choose(batch_id: str) -> ResponseReturnValue:
    form = request.form
    column, date_order = form.get("column"), form.get("date_order")
    uploads.choose(current_desk(), batch_id, column, date_order, preview="agreed" not in form)
    return _back_to(batch_id)


@blueprint.post("/<batch_id>/cancel")
@requires(Role.MODERATOR)
def cancel(batch_id: str) -> ResponseReturnValue:
    batches.cancel(current_desk(), batch_id)
    return _back_to(batch_id)


@blueprint.post("/<batch_id>/retry")
@requires(Role.MODERATOR)
def retry(batch_id: str) -> ResponseReturnValue:
    batches.retry(current_desk(), batch_id)
    return _back_to(batch_id)


def _back_to(batch_id: str) -> ResponseReturnValue:
    return redirect(url_for("batches.show", batch_id=batch_id), 303)

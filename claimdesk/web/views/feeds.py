"""Feed subscriptions."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from claimdesk.domain import InputError, Role
from claimdesk.services import feeds
from claimdesk.storage.batches import Kind
from claimdesk.web.access import requires
from claimdesk.web.context import current_desk

blueprint = Blueprint("feeds", __name__, url_prefix="/feeds")


@blueprint.get("")
@requires(Role.ADMIN)
def index(error: str | None = None) -> str:
    return render_template("feeds.html", feeds=feeds.list_feeds(current_desk()), error=error)


@blueprint.post("")
@requires(Role.ADMIN)
def subscribe() -> ResponseReturnValue:
    form = request.form
    try:
        feeds.subscribe(
            current_desk(),
            form.get("kind", type=Kind) or abort(400, "Choose claims or reports."),
            form.get("url", ""),
            form.get("every_minutes", feeds.DEFAULT_MINUTES, type=int),
            form.get("column"),
            form.get("date_order"),
        )
    except InputError as error:
        return index(str(error)), 400
    return redirect(url_for("feeds.index"), 303)


@blueprint.post("/<feed_id>/poll")
@requires(Role.ADMIN)
def poll(feed_id: str) -> ResponseReturnValue:
    feeds.make_due(current_desk(), feed_id)
    return redirect(url_for("feeds.index"), 303)


@blueprint.post("/<feed_id>/remove")
@requires(Role.ADMIN)
def remove(feed_id: str) -> ResponseReturnValue:
    feeds.unsubscribe(current_desk(), feed_id)
    flash("The feed is no longer followed. What it brought stays.", "success")
    return redirect(url_for("feeds.index"), 303)

"""Webhook endpoints, and how their deliveries are going."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from claimdesk.domain import Event, InputError, Role
from claimdesk.intake.urls import without_password
from claimdesk.services import delivery, webhooks
from claimdesk.web.access import requires
from claimdesk.web.context import current_desk

blueprint = Blueprint("webhooks", __name__)


@blueprint.get("/webhooks")
@requires(Role.ADMIN)
def index() -> ResponseReturnValue:
    return _page(chosen=list(Event))


@blueprint.post("/webhooks")
@requires(Role.ADMIN)
def add() -> ResponseReturnValue:
    url = request.form.get("url", "")
    chosen = [event for event in Event if event in request.form.getlist("events")]
    try:
        endpoint = webhooks.add(current_desk(), url, chosen, by=g.user.key)
    except InputError as error:
        return _page(url=url, chosen=chosen, error=str(error)), 400
    return _page(chosen=list(Event), new_secret=endpoint.secret)


@blueprint.post("/webhooks/<webhook_id>/test")
@requires(Role.ADMIN)
def test(webhook_id: str) -> ResponseReturnValue:
    if delivery.send_test(current_desk(), webhooks.find(current_desk(), webhook_id)):
        return _back("The test message failed. The error is below.", "error")
    return _back("The endpoint took the test message.")


@blueprint.post("/webhooks/<webhook_id>/retry")
@requires(Role.ADMIN)
def retry(webhook_id: str) -> ResponseReturnValue:
    webhooks.retry(current_desk(), webhook_id)
    return _back("Its messages are due now.")


@blueprint.post("/webhooks/<webhook_id>/remove")
@requires(Role.ADMIN)
def remove(webhook_id: str) -> ResponseReturnValue:
    webhooks.remove(current_desk(), webhook_id, by=g.user.key)
    return _back("The webhook is removed.")


def _back(message: str, kind: str = "success") -> ResponseReturnValue:
    flash(message, kind)
    return redirect(url_for("webhooks.index"), 303)


def _page(**shown: object) -> str:
    return render_template(
        "integrations/webhooks.html",
        endpoints=webhooks.listed(current_desk()),
        events=Event,
        without_password=without_password,
        **shown,
    )

"""Shapley values: which evidence drove a claim's verdict and its rationale."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from claimdesk.domain import Role
from claimdesk.services import influence
from claimdesk.storage import inquiries, runs
from claimdesk.web.access import find_visible, requires
from claimdesk.web.context import current_desk

blueprint = Blueprint("influence", __name__)


@blueprint.post("/influence/<id:claim_id>")
@requires(Role.SUBMITTER)
def ask(claim_id: str) -> ResponseReturnValue:
    with current_desk().database.read() as connection:
        claim = find_visible(connection, claim_id)
    influence.request_shapley_values(current_desk(), claim.run_key)
    return redirect(url_for("influence.show", claim_id=claim_id), 303)


@blueprint.get("/influence/<id:claim_id>")
@requires(Role.SUBMITTER)
def show(claim_id: str) -> ResponseReturnValue:
    with current_desk().database.read() as connection:
        claim = find_visible(connection, claim_id)
        inquiry = inquiries.find(connection, inquiries.Kind.SHAPLEY, claim.run_key)
        if inquiry is None:
            return redirect(url_for("claims.show", claim_id=claim_id))
        run = runs.by_key(connection, [claim.run_key])[claim.run_key]
        spans = runs.spans_of(connection, [run.key])[run.key]
    return render_template(
        "claims/influence.html", claim=claim, run=run, spans=spans, inquiry=inquiry
    )

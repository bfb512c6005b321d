"""Signing in and out."""

from flask import Blueprint, redirect, render_template, session, url_for
from flask.typing import ResponseReturnValue

from claimdesk.services import signin
from claimdesk.web.access import open_to_all
from claimdesk.web.context import current_desk, start_session

blueprint = Blueprint("signin", __name__)


@blueprint.get("/signin")
@open_to_all
def form() -> ResponseReturnValue:
    return render_template("signin.html")


@blueprint.get("/signin/<token>")
@open_to_all
def by_link(token: str) -> ResponseReturnValue:
    start_session(signin.redeem_link(current_desk(), token))
    return redirect(url_for("claims.form"))


@blueprint.post("/signout")
@open_to_all
def sign_out() -> ResponseReturnValue:
    session.clear()
    return redirect(url_for("signin.form"))

"""Making and revoking API tokens. Admins see everyone's."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from claimdesk.domain import InputError, Role
from claimdesk.services import tokens
from claimdesk.web.access import requires
from claimdesk.web.context import current_desk, has_role, site_url

blueprint = Blueprint("tokens", __name__)


@blueprint.get("/tokens")
@requires(Role.SUBMITTER)
def index() -> ResponseReturnValue:
    return _page()


@blueprint.post("/tokens")
@requires(Role.SUBMITTER)
def create() -> ResponseReturnValue:
    name = request.form.get("name", "")
    try:
        token = tokens.create(current_desk(), g.user, name, by=g.user.key)
    except InputError as error:
        return _page(name=name, error=str(error)), 400
    # Shown in this reply, because a flashed message would put the token in a cookie.
    return _page(new_token=token)


@blueprint.post("/tokens/<token_id>/revoke")
@requires(Role.SUBMITTER)
def revoke(token_id: str) -> ResponseReturnValue:
    tokens.revoke(current_desk(), token_id, _owner(), by=g.user.key)
    flash("The token is revoked.", "success")
    return redirect(url_for("tokens.index"), 303)


def _owner() -> int | None:
    return None if has_role(Role.ADMIN) else g.user.key


def _page(**shown: str) -> str:
    return render_template(
        "integrations/tokens.html",
        tokens=tokens.listed(current_desk(), _owner()),
        site=site_url(),
        limit=tokens.MAX_NAME_CHARACTERS,
        **shown,
    )

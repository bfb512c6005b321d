"""An admin's pages: accounts, and the house rules."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from claimdesk.domain import InputError, Role, Verdict
from claimdesk.services import accounts, signin
from claimdesk.services.dossier import typed_text
from claimdesk.services.policy import Policy, change_policy, scale_from
from claimdesk.web.access import requires
from claimdesk.web.context import current_desk, current_policy, signed_in_user, site_url

blueprint = Blueprint("people", __name__)

MAX_VISITOR_CLAIMS = 10_000


@blueprint.get("/users")
@requires(Role.ADMIN)
def index(**extra: object) -> str:
    with current_desk().database.read() as connection:
        users = accounts.everyone(connection)
    return render_template("people/index.html", users=users, roles=list(Role), **extra)


@blueprint.post("/users")
@requires(Role.ADMIN)
def change() -> ResponseReturnValue:
    desk, by = current_desk(), signed_in_user().key
    action, name = request.form.get("action"), request.form.get("name", "")
    try:
        if action == "add":
            return _show_link(accounts.create(desk, name, _role(), by=by))
        user = accounts.find(desk, name)
        if action == "link":
            return _show_link(user)
        if action == "role":
            accounts.set_role(desk, user, _role(), by=by)
        elif action in ("enable", "disable"):
            accounts.set_active(desk, user, action == "enable", by=by)
        else:
            raise InputError("Choose what to do.")
    except InputError as error:
        return index(error=str(error)), 400
    flash(f"The account {user.name} is changed.", "success")
    return redirect(url_for("people.index"), 303)


@blueprint.get("/rules")
@requires(Role.ADMIN)
def rules() -> str:
    policy = current_policy()
    names = {v: "\n".join(r.name for r in policy.scale if r.verdict == v) for v in Verdict}
    return render_template("people/rules.html", chosen=policy.model_dump() | names)


@blueprint.post("/rules")
@requires(Role.ADMIN)
def change_rules() -> ResponseReturnValue:
    typed = request.form
    try:
        allowance = typed.get("visitor_claims_per_hour", 0, type=int)
        if not 1 <= allowance <= MAX_VISITOR_CLAIMS:
            raise InputError(f"Allow a visitor from 1 to {MAX_VISITOR_CLAIMS:,} claims an hour.")
        policy = Policy(
            desk_name=typed_text(typed.get("desk_name", ""), "name", 100) or Policy().desk_name,
            public_form="public_form" in typed,
            visitor_claims_per_hour=allowance,
            public_verdicts="public_verdicts" in typed,
            second_sign_off="second_sign_off" in typed,
            scale=scale_from({verdict: typed.get(verdict, "") for verdict in Verdict}),
        )
    except InputError as error:
        return render_template("people/rules.html", chosen=typed, error=str(error)), 400
    change_policy(current_desk(), policy, signed_in_user().key)
    flash("The house rules are saved.", "success")
    return redirect(url_for("people.rules"), 303)


def _role() -> Role:
    if role := request.form.get("role", type=Role):
        return role
    raise InputError("Choose a role.")


def _show_link(user: accounts.User) -> str:
    token = signin.invitation_token(current_desk(), user, signed_in_user().key)
    return index(invited=user, invitation=site_url() + url_for("signin.welcome", token=token))

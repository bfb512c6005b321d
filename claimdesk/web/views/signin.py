"""Signing in and out, and choosing a password."""

import re
from collections.abc import Callable
from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_limiter.util import get_remote_address

from claimdesk.domain import InputError, Role
from claimdesk.services import accounts, signin
from claimdesk.web.access import open_to_all, requires
from claimdesk.web.context import current_desk, current_user, signed_in_user, start_session
from claimdesk.web.limits import limiter

blueprint = Blueprint("signin", __name__)

# A path on this site. Browsers read "//host" and "/\host" as other sites.
_LOCAL_PATH = re.compile(r"/(?![/\\])[^\x00-\x20\x7f]*")


def _name() -> str:
    return accounts.folded(request.form.get("name", ""))[:100]


def _failures(rate: str, key: Callable[[], str]) -> Any:
    return limiter.limit(
        rate,
        key_func=key,
        deduct_when=lambda response: response.status_code == 400,
        error_message="Too many wrong passwords. Try again later, or ask an admin for a link.",
    )


@blueprint.get("/signin")
@open_to_all
def form() -> ResponseReturnValue:
    return render_template("signin.html")


@blueprint.post("/signin")
@open_to_all
@_failures("5 per 15 minutes", lambda: f"{_name()} at {get_remote_address()}")
@_failures("30 per 15 minutes", get_remote_address)
@_failures("50 per hour", lambda: f"name {_name()}")
def by_password() -> ResponseReturnValue:
    user = accounts.authenticate(current_desk(), _name(), request.form.get("password", ""))
    if user is None:
        return render_template("signin.html", error="The name or the password is wrong."), 400
    start_session(user)
    wanted = request.args.get("next", "")
    return redirect(wanted if _LOCAL_PATH.fullmatch(wanted) else _start_page(user), 303)


@blueprint.get("/signin/<token>")
@open_to_all
def by_link(token: str) -> ResponseReturnValue:
    start_session(signin.redeem_link(current_desk(), token))
    return redirect(url_for("claims.form"))


@blueprint.route("/welcome/<token>", methods=["GET", "POST"])
@open_to_all
def welcome(token: str) -> ResponseReturnValue:
    """Opening the link does not use it up, because chat and mail programs open links too."""
    user = signin.link_user(current_desk(), token)
    return _choose_password(user, needs_current=False)


@blueprint.route("/account", methods=["GET", "POST"])
@requires(Role.SUBMITTER)
@_failures("10 per 15 minutes", lambda: str(signed_in_user().key))
def account() -> ResponseReturnValue:
    user = signed_in_user()
    return _choose_password(user, needs_current=user.password_hash is not None)


@blueprint.post("/signout")
@open_to_all
def sign_out() -> ResponseReturnValue:
    # Clearing the cookie alone would leave a copy of it working.
    if user := current_user():
        accounts.end_sessions(current_desk(), user)
    session.clear()
    return redirect(url_for("signin.form"), 303)


def _choose_password(user: accounts.User, *, needs_current: bool) -> ResponseReturnValue:
    page = {"account": user, "needs_current": needs_current}
    page["shortest"] = accounts.MIN_PASSWORD_CHARACTERS
    if request.method != "POST":
        return render_template("people/password.html", **page)
    desk, typed = current_desk(), request.form
    try:
        if needs_current and not accounts.authenticate(desk, user.name, typed.get("current", "")):
            raise InputError("The current password is wrong.")
        if typed.get("password") != typed.get("again"):
            raise InputError("The two new passwords differ.")
        start_session(accounts.set_password(desk, user, typed.get("password", ""), by=user.key))
    except InputError as error:
        return render_template("people/password.html", error=str(error), **page), 400
    flash(f"Your password is set. You sign in as {user.name}.", "success")
    return redirect(_start_page(user), 303)


def _start_page(user: accounts.User) -> str:
    return url_for("queue.index" if user.role == Role.MODERATOR else "claims.form")

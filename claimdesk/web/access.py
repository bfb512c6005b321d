"""Who may reach a view. A view that does not say is for admins only."""

from collections.abc import Callable
from typing import Any, Literal

import sqlalchemy as sa
from flask import abort, current_app, redirect, request, url_for
from flask.typing import ResponseReturnValue

from claimdesk.domain import NotFound, Role
from claimdesk.storage.tables.core import claims
from claimdesk.web.context import current_policy, current_user, has_role


def requires[View: Callable[..., object]](role: Role | None) -> Callable[[View], View]:
    def mark(view: View) -> View:
        view.__dict__["required_role"] = role
        return view

    return mark


# For views that anyone may reach, or that decide for themselves.
open_to_all = requires(None)


def public_if[View: Callable[..., object]](
    choice: Literal["public_form", "public_verdicts"],
) -> Callable[[View], View]:
    """For anyone signed in, and for visitors while an admin has made this choice."""

    def mark(view: View) -> View:
        view.__dict__["opened_by"] = choice
        return requires(Role.SUBMITTER)(view)

    return mark


def required_role(endpoint: str) -> Role | None:
    if endpoint == "static":
        return None
    view = current_app.view_functions[endpoint]
    if (choice := getattr(view, "opened_by", None)) and getattr(current_policy(), choice):
        return None
    return getattr(view, "required_role", Role.ADMIN)


def enforce() -> ResponseReturnValue | None:
    role = required_role(request.endpoint) if request.endpoint else None
    return None if role is None or has_role(role) else turn_away()


def turn_away() -> ResponseReturnValue:
    if current_user() is not None:
        abort(403, "Your role does not allow this.")
    wanted = request.full_path.rstrip("?") if request.method == "GET" else None
    return redirect(url_for("signin.form", next=wanted))


def visible_claims() -> sa.ColumnElement[bool]:
    """The claims that may be listed for the current user."""
    user = current_user()
    if user is None:
        return sa.false()
    return sa.true() if has_role(Role.MODERATOR) else claims.c.submitter_key == user.key


def shown_error(error: str | None, *, is_moderator: bool) -> str | None:
    """A worker's error can name paths and hosts, and quote the other claims of its batch."""
    return error if is_moderator or not error else "A moderator can see the cause."


def find_visible(connection: sa.Connection, claim_id: str) -> sa.Row[Any]:
    """A hidden claim looks the same as one that does not exist."""
    query = claims.select().where(claims.c.id == claim_id, visible_claims() | claims.c.by_visitor)
    if claim := connection.execute(query).first():
        return claim
    raise NotFound("There is no such claim.")

"""What a view can ask of the current request."""

from typing import Any

import sqlalchemy as sa
from flask import abort, current_app, g, request, session

from claimdesk.domain import Role
from claimdesk.services import signin
from claimdesk.services.desk import Desk
from claimdesk.services.policy import Policy


def current_desk() -> Desk:
    return current_app.extensions["claimdesk"]


def current_user() -> sa.Row[Any] | None:
    if "user" not in g:
        signed_in = session.get("user")
        g.user = signed_in and signin.session_user(current_desk(), *signed_in)
    return g.user


def signed_in_user() -> sa.Row[Any]:
    """For views that require a role."""
    return current_user() or abort(401)


def current_policy() -> Policy:
    if "policy" not in g:
        with current_desk().database.read() as connection:
            g.policy = Policy.load(connection)
    return g.policy


def has_role(role: Role | str) -> bool:
    """Each role includes those before it: submitter, moderator, admin."""
    user, ranks = current_user(), list(Role)
    return user is not None and ranks.index(Role(user.role)) >= ranks.index(Role(role))


def start_session(user: sa.Row[Any]) -> None:
    session.clear()
    session["user"] = [user.key, user.session_stamp]
    session.permanent = True


def site_url() -> str:
    return (current_desk().settings.public_url or request.host_url).rstrip("/")

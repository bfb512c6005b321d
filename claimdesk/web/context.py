"""What a view can ask of the current request."""

from typing import Any

import sqlalchemy as sa
from flask import current_app, g, session

from claimdesk.domain import Role
from claimdesk.services import signin
from claimdesk.services.desk import Desk


def current_desk() -> Desk:
    return current_app.extensions["claimdesk"]


def current_user() -> sa.Row[Any] | None:
    if "user" not in g:
        signed_in = session.get("user")
        g.user = signed_in and signin.session_user(current_desk(), *signed_in)
    return g.user


def has_role(role: Role | str) -> bool:
    """Each role includes those before it: submitter, moderator, admin."""
    user, ranks = current_user(), list(Role)
    return user is not None and ranks.index(Role(user.role)) >= ranks.index(Role(role))


def start_session(user: sa.Row[Any]) -> None:
    session.clear()
    session["user"] = [user.key, user.session_stamp]
    session.permanent = True

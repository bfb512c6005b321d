"""The site's signing key, sessions and one-time sign-in links."""

import secrets
from typing import Any

import sqlalchemy as sa
from itsdangerous import BadData, URLSafeTimedSerializer

from claimdesk.domain import InputError, Role
from claimdesk.services.desk import Desk
from claimdesk.storage import history
from claimdesk.storage.database import upsert
from claimdesk.storage.options import stored_secret
from claimdesk.storage.tables.people import users

OWNER = "owner"
LINK_SECONDS = 24 * 3600


def new_stamp() -> str:
    return secrets.token_urlsafe(16)


def signing_key(desk: Desk) -> str:
    with desk.database.write() as connection:
        return stored_secret(connection, "signing_key")


def owner_link_token(desk: Desk) -> str | None:
    """A link for the first admin, until some admin has a password."""
    with desk.database.write() as connection:
        admins = users.select().where(users.c.role == Role.ADMIN, users.c.active)
        if connection.execute(admins.where(users.c.password_hash.is_not(None))).first():
            return None
        if not connection.execute(admins).first():
            owner = {"name": OWNER, "role": Role.ADMIN, "session_stamp": new_stamp()}
            connection.execute(upsert(connection, users).values(owner).on_conflict_do_nothing())
        admin = connection.execute(admins.order_by(users.c.key)).first()
    return link_token(desk, admin.key) if admin else None


def link_token(desk: Desk, user_key: int) -> str:
    with desk.database.write() as connection:
        stamp = connection.scalar(
            users.update()
            .where(users.c.key == user_key)
            .values(link_stamp=sa.func.coalesce(users.c.link_stamp, new_stamp()))
            .returning(users.c.link_stamp)
        )
    return _links(desk).dumps([user_key, stamp])


def invitation_token(desk: Desk, user: sa.Row[Any], by: int | None = None) -> str:
    """A new link for choosing a password. Earlier links stop working."""
    with desk.database.write() as connection:
        connection.execute(users.update().where(users.c.key == user.key).values(link_stamp=None))
        history.record(connection, [None], by, "made a sign-in link for", user.name)
    return link_token(desk, user.key)


def link_user(desk: Desk, token: str) -> sa.Row[Any]:
    """The user of a link that is still good. Looking does not use it up."""
    query = users.select().where(*_named_by_link(desk, token))
    with desk.database.read() as connection:
        return _unless_used(connection.execute(query).first())


def redeem_link(desk: Desk, token: str) -> sa.Row[Any]:
    """Use up a link, and return its user."""
    update = users.update().where(*_named_by_link(desk, token)).values(link_stamp=None)
    with desk.database.write() as connection:
        return _unless_used(connection.execute(update.returning(users)).first())


def session_user(desk: Desk, user_key: int, stamp: str) -> sa.Row[Any] | None:
    query = users.select().where(
        users.c.key == user_key, users.c.session_stamp == stamp, users.c.active
    )
    with desk.database.read() as connection:
        return connection.execute(query).first()


def _links(desk: Desk) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(signing_key(desk), salt="sign-in link")


def _named_by_link(desk: Desk, token: str) -> list[sa.ColumnElement[bool]]:
    try:
        user_key, stamp = _links(desk).loads(token, max_age=LINK_SECONDS)
    except BadData:
        raise InputError("This sign-in link is incomplete or has expired.") from None
    return [users.c.key == user_key, users.c.link_stamp == stamp, users.c.active]


def _unless_used(user: sa.Row[Any] | None) -> sa.Row[Any]:
    if user is None:
        raise InputError("This sign-in link has been used already.")
    return user

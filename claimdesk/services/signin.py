"""The site's signing key, sessions and one-time sign-in links."""

import secrets
from typing import Any

import sqlalchemy as sa
from itsdangerous import BadData, URLSafeTimedSerializer

from claimdesk.domain import InputError, Role
from claimdesk.services.desk import Desk
from claimdesk.storage.database import upsert
from claimdesk.storage.tables.core import options
from claimdesk.storage.tables.people import users

OWNER = "owner"
LINK_SECONDS = 24 * 3600


def new_stamp() -> str:
    return secrets.token_urlsafe(16)


def signing_key(desk: Desk) -> str:
    """Made once and kept in the database, so that every web process has the same one."""
    with desk.database.write() as connection:
        insert = upsert(connection, options).values(name="signing_key", value=secrets.token_hex(32))
        connection.execute(insert.on_conflict_do_nothing())
        stored = sa.select(options.c.value).where(options.c.name == "signing_key")
        return connection.execute(stored).scalar_one()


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


def redeem_link(desk: Desk, token: str) -> sa.Row[Any]:
    """Use up a link, and return its user."""
    try:
        user_key, stamp = _links(desk).loads(token, max_age=LINK_SECONDS)
    except BadData:
        raise InputError("This sign-in link is incomplete or has expired.") from None
    with desk.database.write() as connection:
        user = connection.execute(
            users.update()
            .where(users.c.key == user_key, users.c.link_stamp == stamp, users.c.active)
            .values(link_stamp=None)
            .returning(users)
        ).first()
    if user is None:
        raise InputError("This sign-in link has been used already.")
    return user


def session_user(desk: Desk, user_key: int, stamp: str) -> sa.Row[Any] | None:
    query = users.select().where(
        users.c.key == user_key, users.c.session_stamp == stamp, users.c.active
    )
    with desk.database.read() as connection:
        return connection.execute(query).first()


def _links(desk: Desk) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(signing_key(desk), salt="sign-in link")

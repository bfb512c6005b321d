"""API tokens. Each acts as its user, with whatever role that user has at the time."""

import datetime as dt
import hashlib
import secrets
from typing import Any

import sqlalchemy as sa

from claimdesk.domain import InputError, NotFound
from claimdesk.intake.values import short_text
from claimdesk.services.desk import Desk
from claimdesk.storage import history
from claimdesk.storage.tables.base import utc_now
from claimdesk.storage.tables.integrations import api_tokens
from claimdesk.storage.tables.people import users

MAX_NAME_CHARACTERS = 100
MAX_TOKENS_PER_USER = 50
# Recording every use would turn each read into a write.
USE_RECORDED_EVERY = dt.timedelta(minutes=5)


def create(desk: Desk, user: sa.Row[Any], name: str, *, by: int | None = None) -> str:
    """Return the new token. Only its digest is stored, so it cannot be shown again."""
    label = short_text(" ".join(name.split()), "name", MAX_NAME_CHARACTERS)
    if not label or not label.isprintable():
        raise InputError("Give the token a name that says what will use it.")
    if not user.active:
        raise InputError(f"The account {user.name!r} is disabled.")
    if len(listed(desk, user.key)) >= MAX_TOKENS_PER_USER:
        raise InputError(f"An account can have {MAX_TOKENS_PER_USER} tokens. Revoke one first.")
    token = f"cdk_{secrets.token_urlsafe(32)}"
    row = {"id": f"t-{secrets.token_hex(6)}", "name": label, "digest": _digest(token)}
    with desk.database.write() as connection:
        connection.execute(api_tokens.insert().values(user_key=user.key, **row))
        history.record(connection, [None], by, "made a token", f"{label}, for {user.name}")
    return token


def listed(desk: Desk, user_key: int | None = None) -> list[sa.Row[Any]]:
    """One user's tokens, or everyone's."""
    owner = (users.c.name.label("user"), users.c.role, users.c.active)
    query = sa.select(*api_tokens.c["key", "id", "name", "created_at", "used_at"], *owner)
    if user_key is not None:
        query = query.where(api_tokens.c.user_key == user_key)
    with desk.database.read() as connection:
        return list(connection.execute(query.join(users).order_by(api_tokens.c.key)))


def revoke(
    desk: Desk, token_id: str, user_key: int | None = None, *, by: int | None = None
) -> None:
    """With `user_key`, only that user's tokens are within reach."""
    token = next((token for token in listed(desk, user_key) if token.id == token_id), None)
    if token is None:
        raise NotFound(f"No token has the id {token_id!r}.")
    with desk.database.write() as connection:
        connection.execute(api_tokens.delete().where(api_tokens.c.key == token.key))
        history.record(connection, [None], by, "revoked a token", f"{token.name}, of {token.user}")


def user_of(desk: Desk, token: str) -> sa.Row[Any] | None:
    """The token's user, unless the token is revoked or the account disabled."""
    presented = api_tokens.c.digest == _digest(token)
    query = sa.select(users, api_tokens.c.used_at).join(api_tokens).where(presented, users.c.active)
    with desk.database.read() as connection:
        user = connection.execute(query).first()
    if user and (user.used_at is None or utc_now() - user.used_at > USE_RECORDED_EVERY):
        with desk.database.write() as connection:
            connection.execute(api_tokens.update().where(presented).values(used_at=utc_now()))
    return user


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()

"""Accounts and passwords. `by` is the key of the person who acts, or None at the command line."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

import sqlalchemy as sa
from werkzeug.security import check_password_hash, generate_password_hash

from claimdesk.domain import InputError, NotFound, Role
from claimdesk.services.desk import Desk
from claimdesk.services.signin import new_stamp
from claimdesk.storage import history
from claimdesk.storage.database import upsert
from claimdesk.storage.tables.people import users

User = sa.Row[Any]

MIN_PASSWORD_CHARACTERS = 12
# One of OWASP's equally strong scrypt settings. It takes 16 MB, so sign-ins cannot fill memory.
HASH_METHOD = "scrypt:16384:8:5"
_NAME = re.compile(r"\w[\w.@+' -]{0,99}")


def everyone(connection: sa.Connection) -> Sequence[User]:
    return connection.execute(users.select().order_by(users.c.name)).all()


def moderators(connection: sa.Connection) -> Sequence[User]:
    query = users.select().where(users.c.role != Role.SUBMITTER, users.c.active)
    return connection.execute(query.order_by(users.c.name)).all()


def find(desk: Desk, name: str) -> User:
    with desk.database.read() as connection:
        if user := connection.execute(users.select().where(users.c.name == folded(name))).first():
            return user
    raise NotFound(f"No account is named {name!r}.")


def create(
    desk: Desk, name: str, role: Role, *, password: str | None = None, by: int | None = None
) -> User:
    name = folded(name)
    if not _NAME.fullmatch(name):
        raise InputError("A name has up to 100 letters, digits, spaces and the signs . @ + ' - _")
    account = {"name": name, "role": role, "session_stamp": new_stamp()}
    if password is not None:
        account["password_hash"] = _hashed(password)
    with desk.database.write() as connection:
        insert = upsert(connection, users).values(account).on_conflict_do_nothing()
        user = connection.execute(insert.returning(users)).first()
        if user is None:
            raise InputError(f"An account named {name!r} exists already.")
        history.record(connection, [None], by, "made an account", f"{name}, {role}")
    return user


def set_role(desk: Desk, user: User, role: Role, *, by: int | None = None) -> None:
    _change(desk, user, by, f"gave the {role} role to", role=role)


def set_active(desk: Desk, user: User, active: bool, *, by: int | None = None) -> None:
    action = "enabled the account of" if active else "disabled the account of"
    _change(desk, user, by, action, active=active, session_stamp=new_stamp(), link_stamp=None)


def set_password(desk: Desk, user: User, password: str, *, by: int | None = None) -> User:
    """This also ends the account's sessions and links."""
    fresh = {"password_hash": _hashed(password), "session_stamp": new_stamp(), "link_stamp": None}
    return _change(desk, user, by, "set the password of", **fresh)


def end_sessions(desk: Desk, user: User) -> None:
    with desk.database.write() as connection:
        ended = users.update().where(users.c.key == user.key).values(session_stamp=new_stamp())
        connection.execute(ended)


def authenticate(desk: Desk, name: str, password: str) -> User | None:
    try:
        user = find(desk, name)
    except NotFound:
        user = None
    # A hash is checked in every case, so the time taken does not reveal which names exist.
    stored = user.password_hash if user and user.active else None
    matches = check_password_hash(stored or _decoy_hash(), _composed(password))
    return user if stored and matches else None


def folded(name: str) -> str:
    return " ".join(_composed(name).replace("\0", "").casefold().split())


def _change(desk: Desk, user: User, by: int | None, action: str, **values: Any) -> User:
    admins = sa.select(users.c.key).where(users.c.role == Role.ADMIN, users.c.active)
    with desk.database.write() as connection:
        # Locked, so that two admins cannot remove each other at once.
        before = connection.scalars(admins.order_by(users.c.key).with_for_update()).all()
        update = users.update().where(users.c.key == user.key).values(values)
        changed = connection.execute(update.returning(users)).one()
        if before and connection.scalar(admins) is None:
            raise InputError("This is the only admin. Make another one first.")
        history.record(connection, [None], by, action, user.name)
    return changed


def _hashed(password: str) -> str:
    if len(password) < MIN_PASSWORD_CHARACTERS:
        raise InputError(f"A password needs at least {MIN_PASSWORD_CHARACTERS} characters.")
    return generate_password_hash(_composed(password), HASH_METHOD)


def _composed(text: str) -> str:
    """Keyboards differ in how they encode accents."""
    return unicodedata.normalize("NFKC", text)


@cache
def _decoy_hash() -> str:
    return generate_password_hash(new_stamp(), HASH_METHOD)

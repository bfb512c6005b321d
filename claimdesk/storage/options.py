"""Choices that an admin makes on the site, stored so that every process sees them."""

import secrets
from typing import ClassVar, Self

import sqlalchemy as sa
from pydantic import BaseModel

from claimdesk.storage.database import upsert
from claimdesk.storage.tables.core import options


class Options(BaseModel):
    """A group of choices. A subclass names its row and gives each field a safe default."""

    row_name: ClassVar[str]

    @classmethod
    def load(cls, connection: sa.Connection) -> Self:
        stored = connection.scalar(sa.select(options.c.value).where(options.c.name == cls.row_name))
        return cls.model_validate(stored or {})

    def save(self, connection: sa.Connection) -> None:
        value = self.model_dump(mode="json")
        connection.execute(
            upsert(connection, options)
            .values(name=self.row_name, value=value)
            .on_conflict_do_update(index_elements=["name"], set_={"value": value})
        )


def stored_secret(connection: sa.Connection, name: str) -> str:
    """Made once and kept in the database, so that every process has the same one."""
    insert = upsert(connection, options).values(name=name, value=secrets.token_hex(32))
    connection.execute(insert.on_conflict_do_nothing())
    return connection.execute(sa.select(options.c.value).where(options.c.name == name)).scalar_one()

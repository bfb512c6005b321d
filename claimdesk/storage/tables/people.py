"""Accounts."""

import sqlalchemy as sa

from claimdesk.storage.tables.base import created_column, key_column, metadata

users = sa.Table(
    "users",
    metadata,
    key_column(),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("role", sa.Text, nullable=False),
    # Null until the person chooses one; they come in by a sign-in link.
    sa.Column("password_hash", sa.Text),
    # Sessions and sign-in links carry this value, so replacing it ends them all.
    sa.Column("session_stamp", sa.Text, nullable=False),
    sa.Column("link_stamp", sa.Text),
    # Accounts are disabled, never deleted, because the history names them.
    sa.Column("active", sa.Boolean, nullable=False, default=True),
    created_column(),
)

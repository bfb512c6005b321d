"""Imports and feed subscriptions."""

import sqlalchemy as sa

from claimdesk.storage.tables.base import Json, Key, Moment, created_column, key_column, metadata


def _counter(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, nullable=False, default=0)


def _batch_key() -> sa.Column[int]:
    batch = sa.ForeignKey("batches.key", ondelete="CASCADE")
    return sa.Column("batch_key", Key, batch, primary_key=True, autoincrement=False)


batches = sa.Table(
    "batches",
    metadata,
    key_column(),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("url", sa.Text),
    sa.Column("text_column", sa.Text),
    sa.Column("date_order", sa.Text),
    # Of the file and the two choices above, so that running a command again finds its batch.
    sa.Column("digest", sa.Text, index=True),
    sa.Column("submitter_key", Key, sa.ForeignKey("users.key")),
    sa.Column("state", sa.Text, nullable=False, index=True),
    sa.Column("error", sa.Text),
    # What the user sees before agreeing: the first claims, or a question about the file.
    sa.Column("preview", Json),
    # False when a command or a feed reads its own copy of the file.
    sa.Column("in_background", sa.Boolean, nullable=False, default=False),
    # Seconds since 1970 by the database's clock. Until then, someone is reading the file.
    sa.Column("held_until", sa.Float, nullable=False, default=0),
    _counter("attempts"),
    sa.Column("total", sa.Integer),
    # Committed with the rows that it counts, so an import resumes exactly where it stopped.
    _counter("position"),
    _counter("added"),
    _counter("known"),
    _counter("replaced"),
    _counter("refused"),
    created_column(),
)

batch_errors = sa.Table(
    "batch_errors",
    metadata,
    _batch_key(),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("row", sa.Integer, nullable=False),
    sa.Column("message", sa.Text, nullable=False),
)

# Claims of a batch's file that were stored before it. Their own `batch_key` names another, or none.
batch_repeats = sa.Table(
    "batch_repeats",
    metadata,
    _batch_key(),
    sa.Column("claim_key", Key, sa.ForeignKey("claims.key"), primary_key=True, autoincrement=False),
)

# An upload waits here for a worker, because processes may share no disk.
upload_parts = sa.Table(
    "upload_parts",
    metadata,
    _batch_key(),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

feeds = sa.Table(
    "feeds",
    metadata,
    key_column(),
    # Made from the kind and the address, so each feed is followed once.
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("every_minutes", sa.Integer, nullable=False),
    sa.Column("text_column", sa.Text),
    sa.Column("date_order", sa.Text),
    # Headers for the next conditional request.
    sa.Column("conditions", Json),
    # Marks of the entries read last time, so that a removed report does not come back.
    sa.Column("seen", Json),
    # Seconds since 1970 by the database's clock.
    sa.Column("due_at", sa.Float, nullable=False, default=0),
    sa.Column("polled_at", Moment),
    sa.Column("error", sa.Text),
    _counter("failures"),
    _counter("added"),
    created_column(),
)

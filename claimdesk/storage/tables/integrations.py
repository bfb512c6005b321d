"""API tokens, remembered replies, and webhooks with their outbox."""

import sqlalchemy as sa

from claimdesk.storage.tables.base import Json, Key, Moment, created_column, key_column, metadata

api_tokens = sa.Table(
    "api_tokens",
    metadata,
    key_column(),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("user_key", Key, sa.ForeignKey("users.key"), nullable=False, index=True),
    sa.Column("name", sa.Text, nullable=False),
    # SHA-256 is enough: the token is 256 random bits, not a password that could be guessed.
    sa.Column("digest", sa.Text, nullable=False, unique=True),
    sa.Column("used_at", Moment),
    created_column(),
)

idempotency_keys = sa.Table(
    "idempotency_keys",
    metadata,
    sa.Column("user_key", Key, sa.ForeignKey("users.key"), primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("request_digest", sa.Text, nullable=False),
    # New ids derive from this, so a retry after a crash makes the same ones again.
    sa.Column("seed", sa.Text, nullable=False),
    # Seconds since 1970 by the database's clock. Until then, a request is at work on this key.
    sa.Column("busy_until", sa.Float, nullable=False),
    sa.Column("reply", Json),
    created_column(),
    sa.Index(None, "created_at"),
)

webhooks = sa.Table(
    "webhooks",
    metadata,
    key_column(),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("events", Json, nullable=False),
    sa.Column("secret", sa.Text, nullable=False),
    # Cleared when the endpoint answers 410 Gone, or has failed for days.
    sa.Column("active", sa.Boolean, nullable=False, default=True),
    # One sender at a time leases an endpoint. `due_at` is the lease's end, or a pause's.
    sa.Column("lease", sa.Text),
    sa.Column("due_at", sa.Float, nullable=False, default=0),
    sa.Column("failures_in_a_row", sa.Integer, nullable=False, default=0),
    sa.Column("last_error", sa.Text),
    sa.Column("last_error_at", Moment),
    sa.Column("last_success_at", Moment),
    created_column(),
)

# Written in the transaction of the event, and deleted once the endpoint has taken it.
webhook_messages = sa.Table(
    "webhook_messages",
    metadata,
    key_column(),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column(
        "webhook_key", Key, sa.ForeignKey("webhooks.key", ondelete="CASCADE"), nullable=False
    ),
    sa.Column("attempts", sa.Integer, nullable=False, default=0),
    sa.Column("due_at", sa.Float, nullable=False, default=0),
    # Set on news of a publication, which must arrive in order: see storage.outbox.
    sa.Column("claim_key", Key, index=True),
    sa.Column("body", sa.Text, nullable=False),
    sa.Index(None, "webhook_key", "attempts", "key"),
)

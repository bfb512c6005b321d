"""What people do with claims: review state, decisions, publications and history."""

import sqlalchemy as sa

from claimdesk.storage.tables.base import Json, Key, Moment, created_column, key_column, metadata


def _claim(*, primary_key: bool = False) -> sa.Column[int]:
    return sa.Column(
        "claim_key",
        Key,
        sa.ForeignKey("claims.key"),
        primary_key=primary_key,
        nullable=False,
        autoincrement=False,
    )


def _user(name: str = "user_key", *, nullable: bool = False) -> sa.Column[int]:
    return sa.Column(name, Key, sa.ForeignKey("users.key"), nullable=nullable)


# One row a claim. It copies what the queue sorts and searches, so the queue scans one table.
reviews = sa.Table(
    "reviews",
    metadata,
    _claim(primary_key=True),
    sa.Column("state", sa.Text, nullable=False),
    # A run has disagreed with the decision since a person last looked.
    sa.Column("returned", sa.Boolean, nullable=False),
    # Derived by storage.reviews.change: whether a person is needed, and how soon (lowest first).
    sa.Column("pending", sa.Boolean, nullable=False),
    sa.Column("rank", sa.Float, nullable=False),
    # The claim whose decision stands for this one. That claim is never merged itself.
    sa.Column("merged_into", Key),
    sa.Column("copies", sa.Integer, nullable=False),
    _user("assignee_key", nullable=True),
    sa.Column("batch_key", Key),
    # From the latest finished run.
    sa.Column("suggested", sa.Text),
    sa.Column("confidence", sa.Float),
    sa.Column("conflicting", sa.Boolean, nullable=False),
    sa.Column("run_at", Moment),
    # The latest decision with its verdict, and the one on the published page.
    sa.Column("decision_key", Key),
    sa.Column("decided", sa.Text),
    sa.Column("published_key", Key),
    created_column(),
    # Names the permanent page, from the first publication on.
    sa.Column("slug", sa.Text),
    # The public note of a correction that waits for its sign-off.
    sa.Column("correction", sa.Text),
    sa.Column("fingerprint", sa.Text, nullable=False),
    sa.Column("search_text", sa.Text, nullable=False),
    sa.Index(None, "pending", "rank", "claim_key"),
    sa.Index(None, "fingerprint", "claim_key"),
)
for _sparse in reviews.c["merged_into", "slug", "decision_key"]:
    sa.Index(
        f"ix_reviews_{_sparse.name}",
        _sparse,
        sqlite_where=_sparse.is_not(None),
        postgresql_where=_sparse.is_not(None),
    )

# Spans that a person has added, rejected or decided on. Each keeps its number across runs.
kept_spans = sa.Table(
    "kept_spans",
    metadata,
    _claim(primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("span", Json, nullable=False),
)

tags = sa.Table(
    "tags",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    _claim(primary_key=True),
    sa.Index(None, "claim_key"),
)

locks = sa.Table(
    "locks",
    metadata,
    _claim(primary_key=True),
    _user(),
    sa.Column("expires_at", Moment, nullable=False),
)

# The next three tables only grow, and triggers refuse to change their rows.
decisions = sa.Table(
    "decisions",
    metadata,
    key_column(),
    _claim(),
    _user(),
    sa.Column("verdict", sa.Text, nullable=False),
    sa.Column("rating", sa.Text, nullable=False),
    sa.Column("explanation", sa.Text, nullable=False),
    sa.Column("reason", sa.Text),
    # The spans that the person let stand, each with the number that the explanation cites.
    sa.Column("evidence", Json, nullable=False),
    # The run that the person saw.
    sa.Column("run_key", Key),
    sa.Column("suggested", sa.Text),
    sa.Column("confidence", sa.Float),
    sa.Column("in_bulk", sa.Boolean, nullable=False),
    created_column(),
)

publications = sa.Table(
    "publications",
    metadata,
    key_column(),
    _claim(),
    _user(),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("decision_key", Key, sa.ForeignKey("decisions.key"), nullable=False),
    # Shown to readers, unlike a decision's reason.
    sa.Column("note", sa.Text),
    created_column(),
    sa.Index(None, "claim_key", "key"),
)

history = sa.Table(
    "history",
    metadata,
    key_column(),
    # Null for a change to accounts or settings.
    sa.Column("claim_key", Key, sa.ForeignKey("claims.key")),
    # Null when the desk itself or the command line acted.
    _user(nullable=True),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("detail", sa.Text),
    sa.Column("reason", sa.Text),
    created_column(),
    sa.Index(None, "claim_key", "key"),
    sa.Index(None, "user_key", "action", "created_at"),
)

"""What model workers compute on request. All of it can be computed again."""

import sqlalchemy as sa

from claimdesk.storage.tables.base import Json, Key, Moment, metadata

inquiries = sa.Table(
    "inquiries",
    metadata,
    sa.Column("kind", sa.Text, primary_key=True),
    # The key of the claim or run that is asked about.
    sa.Column("subject", Key, primary_key=True, autoincrement=False),
    # As for jobs, but null once the inquiry has its answer or its error.
    sa.Column("due_at", sa.Float, index=True),
    sa.Column("attempts", sa.Integer, nullable=False, default=0),
    sa.Column("answer", Json),
    sa.Column("error", sa.Text),
    sa.Column("answered_at", Moment),
)

claim_vectors = sa.Table(
    "claim_vectors",
    metadata,
    sa.Column("claim_key", Key, sa.ForeignKey("claims.key"), primary_key=True, autoincrement=False),
    sa.Column("vector", sa.LargeBinary, nullable=False),
)

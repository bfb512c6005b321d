"""Reports, claims, the jobs that verify them, and the runs that result."""

import sqlalchemy as sa

from claimdesk.storage.tables.base import Json, Key, Moment, created_column, key_column, metadata

reports = sa.Table(
    "reports",
    metadata,
    key_column(),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    # Hashes of the longest sentences; reports that share one may be copies of one story.
    sa.Column("story_marks", sa.Text),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("title", sa.Text),
    sa.Column("url", sa.Text),
    sa.Column("published", sa.Date),
    sa.Column("sample", sa.Boolean, nullable=False, default=False),
    # A fresh token on each write, cleared once that version is in the search index.
    sa.Column("unindexed", sa.Text),
    created_column(),
)

claims = sa.Table(
    "claims",
    metadata,
    key_column(),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("title", sa.Text),
    sa.Column("speaker", sa.Text),
    sa.Column("date", sa.Date),
    sa.Column("url", sa.Text),
    # Null searches every report; a list limits the evidence to those ids.
    sa.Column("report_ids", Json),
    # Reports that a moderator wants read, whatever the search finds.
    sa.Column("attached_ids", Json),
    sa.Column("metadata", Json),
    sa.Column("submitter_key", Key, sa.ForeignKey("users.key")),
    # The import that first stored the claim.
    sa.Column("batch_key", Key, sa.ForeignKey("batches.key")),
    # Sent by a visitor, under an id that we made unguessable: anyone with its link may read it.
    sa.Column("by_visitor", sa.Boolean, nullable=False, default=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("error", sa.Text),
    # The latest finished run, with copies of the two values that lists filter on.
    sa.Column("run_key", Key),
    sa.Column("verdict", sa.Text),
    sa.Column("confidence", sa.Float),
    # Cleared once the claim is in the index of claims.
    sa.Column("unindexed", sa.Boolean, default=True),
    created_column(),
    sa.Index(None, "submitter_key", "key"),
    sa.Index(None, "batch_key", "key"),
    sa.Index(None, "status", "key"),
)

for table in (reports, claims):
    pending = table.c.unindexed.is_not(None)
    sa.Index(
        f"ix_{table.name}_unindexed", table.c.key, sqlite_where=pending, postgresql_where=pending
    )

# A row exists only while its claim waits or is worked on, so the queue stays small.
jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("claim_key", Key, sa.ForeignKey("claims.key"), primary_key=True, autoincrement=False),
    sa.Column("stage", sa.Text, nullable=False),
    sa.Column("urgent", sa.Boolean, nullable=False),
    # Each import counts up from the turn being served, so imports interleave.
    sa.Column("turn", sa.BigInteger, nullable=False),
    # Seconds since 1970 by the database's clock. While leased, the lease's end.
    sa.Column("due_at", sa.Float, nullable=False, default=0),
    sa.Column("lease", sa.Text, index=True),
    sa.Column("attempts", sa.Integer, nullable=False, default=0),
    sa.Column("error", sa.Text),
    # What the retrieval stage hands to the model stage.
    sa.Column("candidates", Json),
    sa.Column("notice", sa.Text),
    sa.Column("retrieval_seconds", sa.Float),
    created_column(),
    # The only index on turn: given a second, Postgres walks the whole backlog to find no job.
    sa.Index(None, "stage", "attempts", "urgent", "turn"),
)

runs = sa.Table(
    "runs",
    metadata,
    key_column(),
    sa.Column("claim_key", Key, sa.ForeignKey("claims.key"), nullable=False, index=True),
    sa.Column("model", sa.Text, nullable=False),
    sa.Column("verdict", sa.Text, nullable=False),
    sa.Column("confidence", sa.Float, nullable=False),
    sa.Column("probabilities", Json, nullable=False),
    # Null marks a draft: the verdict is known and the rationale is being written.
    sa.Column("rationale", sa.Text),
    sa.Column("notice", sa.Text),
    sa.Column("reports_read", Json, nullable=False),
    sa.Column("retrieval_seconds", sa.Float),
    sa.Column("model_seconds", sa.Float),
    created_column(),
)

# A span copies its text and source, with no foreign key, so that it outlives its report.
spans = sa.Table(
    "spans",
    metadata,
    sa.Column("run_key", Key, sa.ForeignKey("runs.key", ondelete="CASCADE"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("report_id", sa.Text, nullable=False),
    sa.Column("start", sa.Integer, nullable=False),
    sa.Column("end", sa.Integer, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("stance", sa.Text, nullable=False),
    sa.Column("scores", Json, nullable=False),
    sa.Column("title", sa.Text),
    sa.Column("url", sa.Text),
    sa.Column("published", sa.Date),
)

workers = sa.Table(
    "workers",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("stage", sa.Text, primary_key=True),
    sa.Column("seen_at", Moment, nullable=False),
    # Why this worker cannot work now, in a sentence for the people who wait.
    sa.Column("problem", sa.Text),
)

options = sa.Table(
    "options",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", Json, nullable=False),
)

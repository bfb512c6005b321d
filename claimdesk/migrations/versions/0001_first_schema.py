"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "feeds",
        sa.Column("key", KEY, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("every_minutes", sa.Integer(), nullable=False),
        sa.Column("text_column", sa.Text(), nullable=True),
        sa.Column("date_order", sa.Text(), nullable=True),
        sa.Column("conditions", sa.JSON(), nullable=True),
        sa.Column("seen", sa.JSON(), nullable=True),
        sa.Column("due_at", sa.Float(), nullable=False),
        sa.Column("polled_at", sa.DateTime(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("added", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_feeds")),
        sa.UniqueConstraint("id", name=op.f("uq_feeds_id")),
    )
    op.create_table(
        "inquiries",
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject", KEY, autoincrement=False, nullable=False),
        sa.Column("due_at", sa.Float(), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("answer", sa.JSON(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("answered_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("kind", "subject", name=op.f("pk_inquiries")),
    )
    op.create_index(op.f("ix_inquiries_due_at"), "inquiries", ["due_at"])
    op.create_table(
        "options",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_options")),
    )
    op.create_table(
        "reports",
        sa.Column("key", KEY, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("story_marks", sa.Text(), nullable=True),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("published", sa.Date(), nullable=True),
        sa.Column("sample", sa.Boolean(), nullable=False),
        sa.Column("unindexed", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_reports")),
        sa.UniqueConstraint("id", name=op.f("uq_reports_id")),
    )
    op.create_index(
        "ix_reports_unindexed",
        "reports",
        ["key"],
        sqlite_where=sa.text("unindexed IS NOT NULL"),
        postgresql_where=sa.text("unindexed IS NOT NULL"),
    )
    op.create_table(
        "users",
        sa.Column("key", KEY, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=True),
        sa.Column("session_stamp", sa.Text(), nullable=False),
        sa.Column("link_stamp", sa.Text(), nullable=True),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_users")),
        sa.UniqueConstraint("name", name=op.f("uq_users_name")),
    )
    op.create_table(
        "webhooks",
        sa.Column("key", KEY, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("events", sa.JSON(), nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("lease", sa.Text(), nullable=True),
        sa.Column("due_at", sa.Float(), nullable=False),
        sa.Column("failures_in_a_row", sa.Integer(), nullable=False),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.Column("last_error_at", sa.DateTime(), nullable=True),
        sa.Column("last_success_at", sa.DateTime(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_webhooks")),
        sa.UniqueConstraint("id", name=op.f("uq_webhooks_id")),
    )
    op.create_table(
        "workers",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("seen_at", sa.DateTime(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("name", "stage", name=op.f("pk_workers")),
    )
    op.create_table(
        "api_tokens",
        sa.Column("key", KEY, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("user_key", KEY, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("used_at", sa.DateTime(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["user_key"], ["users.key"], name=op.f("fk_api_tokens_user_key")),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_api_tokens")),
        sa.UniqueConstraint("digest", name=op.f("uq_api_tokens_digest")),
        sa.UniqueConstraint("id", name=op.f("uq_api_tokens_id")),
    )
    op.create_index(op.f("ix_api_tokens_user_key"), "api_tokens", ["user_key"])
    op.create_table(
        "batches",
        sa.Column("key", KEY, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("text_column", sa.Text(), nullable=True),
        sa.Column("date_order", sa.Text(), nullable=True),
        sa.Column("digest", sa.Text(), nullable=True),
        sa.Column("submitter_key", KEY, nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("preview", sa.JSON(), nullable=True),
        sa.Column("in_background", sa.Boolean(), nullable=False),
        sa.Column("held_until", sa.Float(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=True),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("added", sa.Integer(), nullable=False),
        sa.Column("known", sa.Integer(), nullable=False),
        sa.Column("replaced", sa.Integer(), nullable=False),
        sa.Column("refused", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["submitter_key"], ["users.key"], name=op.f("fk_batches_submitter_key")
        ),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_batches")),
        sa.UniqueConstraint("id", name=op.f("uq_batches_id")),
    )
    op.create_index(op.f("ix_batches_digest"), "batches", ["digest"])
    op.create_index(op.f("ix_batches_state"), "batches", ["state"])
    op.create_table(
        "idempotency_keys",
        sa.Column("user_key", KEY, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("request_digest", sa.Text(), nullable=False),
        sa.Column("seed", sa.Text(), nullable=False),
        sa.Column("busy_until", sa.Float(), nullable=False),
        sa.Column("reply", sa.JSON(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_key"], ["users.key"], name=op.f("fk_idempotency_keys_user_key")
        ),
        sa.PrimaryKeyConstraint("user_key", "name", name=op.f("pk_idempotency_keys")),
    )
    op.create_index(op.f("ix_idempotency_keys_created_at"), "idempotency_keys", ["created_at"])
    op.create_table(
        "webhook_messages",
        sa.Column("key", KEY, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("webhook_key", KEY, nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.Float(), nullable=False),
        sa.Column("claim_key", KEY, nullable=True),
        sa.Column("body", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["webhook_key"],
            ["webhooks.key"],
            name=op.f("fk_webhook_messages_webhook_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_webhook_messages")),
    )
    op.create_index(op.f("ix_webhook_messages_claim_key"), "webhook_messages", ["claim_key"])
    op.create_index(
        op.f("ix_webhook_messages_webhook_key_attempts_key"),
        "webhook_messages",
        ["webhook_key", "attempts", "key"],
    )
    op.create_table(
        "batch_errors",
        sa.Column("batch_key", KEY, autoincrement=False, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("row", sa.Integer(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["batch_key"],
            ["batches.key"],
            name=op.f("fk_batch_errors_batch_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("batch_key", "number", name=op.f("pk_batch_errors")),
    )
    op.create_table(
        "claims",
        sa.Column("key", KEY, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("speaker", sa.Text(), nullable=True),
        sa.Column("date", sa.Date(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("report_ids", sa.JSON(), nullable=True),
        sa.Column("attached_ids", sa.JSON(), nullable=True),
        sa.Column("metadata", sa.JSON(), nullable=True),
        sa.Column("submitter_key", KEY, nullable=True),
        sa.Column("batch_key", KEY, nullable=True),
        sa.Column("by_visitor", sa.Boolean(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("run_key", KEY, nullable=True),
        sa.Column("verdict", sa.Text(), nullable=True),
        sa.Column("confidence", sa.Float(), nullable=True),
        sa.Column("unindexed", sa.Boolean(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["batch_key"], ["batches.key"], name=op.f("fk_claims_batch_key")),
        sa.ForeignKeyConstraint(
            ["submitter_key"], ["users.key"], name=op.f("fk_claims_submitter_key")
        ),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_claims")),
        sa.UniqueConstraint("id", name=op.f("uq_claims_id")),
    )
    op.create_index(op.f("ix_claims_batch_key_key"), "claims", ["batch_key", "key"])
    op.create_index(op.f("ix_claims_status_key"), "claims", ["status", "key"])
    op.create_index(op.f("ix_claims_submitter_key_key"), "claims", ["submitter_key", "key"])
    op.create_index(
        "ix_claims_unindexed",
        "claims",
        ["key"],
        sqlite_where=sa.text("unindexed IS NOT NULL"),
        postgresql_where=sa.text("unindexed IS NOT NULL"),
    )
    op.create_table(
        "upload_parts",
        sa.Column("batch_key", KEY, autoincrement=False, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["batch_key"],
            ["batches.key"],
            name=op.f("fk_upload_parts_batch_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("batch_key", "number", name=op.f("pk_upload_parts")),
    )
    op.create_table(
        "batch_repeats",
        sa.Column("batch_key", KEY, autoincrement=False, nullable=False),
        sa.Column("claim_key", KEY, autoincrement=False, nullable=False),
        sa.ForeignKeyConstraint(
            ["batch_key"],
            ["batches.key"],
            name=op.f("fk_batch_repeats_batch_key"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["claim_key"], ["claims.key"], name=op.f("fk_batch_repeats_claim_key")
        ),
        sa.PrimaryKeyConstraint("batch_key", "claim_key", name=op.f("pk_batch_repeats")),
    )
    op.create_table(
        "claim_vectors",
        sa.Column("claim_key", KEY, autoincrement=False, nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["claim_key"], ["claims.key"], name=op.f("fk_claim_vectors_claim_key")
        ),
        sa.PrimaryKeyConstraint("claim_key", name=op.f("pk_claim_vectors")),
    )
    op.create_table(
        "decisions",
        sa.Column("key", KEY, nullable=False),
        sa.Column("claim_key", KEY, autoincrement=False, nullable=False),
        sa.Column("user_key", KEY, nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("rating", sa.Text(), nullable=False),
        sa.Column("explanation", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("evidence", sa.JSON(), nullable=False),
        sa.Column("run_key", KEY, nullable=True),
        sa.Column("suggested", sa.Text(), nullable=True),
        sa.Column("confidence", sa.Float(), nullable=True),
        sa.Column("in_bulk", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["claim_key"], ["claims.key"], name=op.f("fk_decisions_claim_key")),
        sa.ForeignKeyConstraint(["user_key"], ["users.key"], name=op.f("fk_decisions_user_key")),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_decisions")),
    )
    op.create_table(
        "history",
        sa.Column("key", KEY, nullable=False),
        sa.Column("claim_key", KEY, nullable=True),
        sa.Column("user_key", KEY, nullable=True),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["claim_key"], ["claims.key"], name=op.f("fk_history_claim_key")),
        sa.ForeignKeyConstraint(["user_key"], ["users.key"], name=op.f("fk_history_user_key")),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_history")),
    )
    op.create_index(op.f("ix_history_claim_key_key"), "history", ["claim_key", "key"])
    op.create_index(
        op.f("ix_history_user_key_action_created_at"),
        "history",
        ["user_key", "action", "created_at"],
    )
    op.create_table(
        "jobs",
        sa.Column("claim_key", KEY, autoincrement=False, nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("urgent", sa.Boolean(), nullable=False),
        sa.Column("turn", sa.BigInteger(), nullable=False),
        sa.Column("due_at", sa.Float(), nullable=False),
        sa.Column("lease", sa.Text(), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("candidates", sa.JSON(), nullable=True),
        sa.Column("notice", sa.Text(), nullable=True),
        sa.Column("retrieval_seconds", sa.Float(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["claim_key"], ["claims.key"], name=op.f("fk_jobs_claim_key")),
        sa.PrimaryKeyConstraint("claim_key", name=op.f("pk_jobs")),
    )
    op.create_index(op.f("ix_jobs_lease"), "jobs", ["lease"])
    op.create_index(
        op.f("ix_jobs_stage_attempts_urgent_turn"), "jobs", ["stage", "attempts", "urgent", "turn"]
    )
    op.create_table(
        "kept_spans",
        sa.Column("claim_key", KEY, autoincrement=False, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("span", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["claim_key"], ["claims.key"], name=op.f("fk_kept_spans_claim_key")
        ),
        sa.PrimaryKeyConstraint("claim_key", "number", name=op.f("pk_kept_spans")),
    )
    op.create_table(
        "locks",
        sa.Column("claim_key", KEY, autoincrement=False, nullable=False),
        sa.Column("user_key", KEY, nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["claim_key"], ["claims.key"], name=op.f("fk_locks_claim_key")),
        sa.ForeignKeyConstraint(["user_key"], ["users.key"], name=op.f("fk_locks_user_key")),
        sa.PrimaryKeyConstraint("claim_key", name=op.f("pk_locks")),
    )
    op.create_table(
        "reviews",
        sa.Column("claim_key", KEY, autoincrement=False, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("returned", sa.Boolean(), nullable=False),
        sa.Column("pending", sa.Boolean(), nullable=False),
        sa.Column("rank", sa.Float(), nullable=False),
        sa.Column("merged_into", KEY, nullable=True),
        sa.Column("copies", sa.Integer(), nullable=False),
        sa.Column("assignee_key", KEY, nullable=True),
        sa.Column("batch_key", KEY, nullable=True),
        sa.Column("suggested", sa.Text(), nullable=True),
        sa.Column("confidence", sa.Float(), nullable=True),
        sa.Column("conflicting", sa.Boolean(), nullable=False),
        sa.Column("run_at", sa.DateTime(), nullable=True),
        sa.Column("decision_key", KEY, nullable=True),
        sa.Column("decided", sa.Text(), nullable=True),
        sa.Column("published_key", KEY, nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("slug", sa.Text(), nullable=True),
        sa.Column("correction", sa.Text(), nullable=True),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("search_text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["assignee_key"], ["users.key"], name=op.f("fk_reviews_assignee_key")
        ),
        sa.ForeignKeyConstraint(["claim_key"], ["claims.key"], name=op.f("fk_reviews_claim_key")),
        sa.PrimaryKeyConstraint("claim_key", name=op.f("pk_reviews")),
    )
    op.create_index(
        "ix_reviews_decision_key",
        "reviews",
        ["decision_key"],
        sqlite_where=sa.text("decision_key IS NOT NULL"),
        postgresql_where=sa.text("decision_key IS NOT NULL"),
    )
    op.create_index(
        op.f("ix_reviews_fingerprint_claim_key"), "reviews", ["fingerprint", "claim_key"]
    )
    op.create_index(
        "ix_reviews_merged_into",
        "reviews",
        ["merged_into"],
        sqlite_where=sa.text("merged_into IS NOT NULL"),
        postgresql_where=sa.text("merged_into IS NOT NULL"),
    )
    op.create_index(
        op.f("ix_reviews_pending_rank_claim_key"), "reviews", ["pending", "rank", "claim_key"]
    )
    op.create_index(
        "ix_reviews_slug",
        "reviews",
        ["slug"],
        sqlite_where=sa.text("slug IS NOT NULL"),
        postgresql_where=sa.text("slug IS NOT NULL"),
    )
    op.create_table(
        "runs",
        sa.Column("key", KEY, nullable=False),
        sa.Column("claim_key", KEY, nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Float(), nullable=False),
        sa.Column("probabilities", sa.JSON(), nullable=False),
        sa.Column("rationale", sa.Text(), nullable=True),
        sa.Column("notice", sa.Text(), nullable=True),
        sa.Column("reports_read", sa.JSON(), nullable=False),
        sa.Column("retrieval_seconds", sa.Float(), nullable=True),
        sa.Column("model_seconds", sa.Float(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["claim_key"], ["claims.key"], name=op.f("fk_runs_claim_key")),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_runs")),
    )
    op.create_index(op.f("ix_runs_claim_key"), "runs", ["claim_key"])
    op.create_table(
        "tags",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("claim_key", KEY, autoincrement=False, nullable=False),
        sa.ForeignKeyConstraint(["claim_key"], ["claims.key"], name=op.f("fk_tags_claim_key")),
        sa.PrimaryKeyConstraint("name", "claim_key", name=op.f("pk_tags")),
    )
    op.create_index(op.f("ix_tags_claim_key"), "tags", ["claim_key"])
    op.create_table(
        "publications",
        sa.Column("key", KEY, nullable=False),
        sa.Column("claim_key", KEY, autoincrement=False, nullable=False),
        sa.Column("user_key", KEY, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("decision_key", KEY, nullable=False),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["claim_key"], ["claims.key"], name=op.f("fk_publications_claim_key")
        ),
        sa.ForeignKeyConstraint(
            ["decision_key"], ["decisions.key"], name=op.f("fk_publications_decision_key")
        ),
        sa.ForeignKeyConstraint(["user_key"], ["users.key"], name=op.f("fk_publications_user_key")),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_publications")),
    )
    op.create_index(op.f("ix_publications_claim_key_key"), "publications", ["claim_key", "key"])
    op.create_table(
        "spans",
        sa.Column("run_key", KEY, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("report_id", sa.Text(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("end", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("stance", sa.Text(), nullable=False),
        sa.Column("scores", sa.JSON(), nullable=False),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("published", sa.Date(), nullable=True),
        sa.ForeignKeyConstraint(
            ["run_key"], ["runs.key"], name=op.f("fk_spans_run_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_key", "number", name=op.f("pk_spans")),
    )

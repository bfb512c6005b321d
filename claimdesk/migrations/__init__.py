"""The Alembic migrations that make the schema."""

"""Alembic runs this file on the connection that migrations.upgrade opened."""

from alembic import context

from claimdesk.storage.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
with context.begin_transaction():
    context.run_migrations()

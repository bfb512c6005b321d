import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from claimdesk import migrations
from claimdesk.domain import ClaimdeskError
from claimdesk.settings import Settings
from claimdesk.storage.database import Database
from claimdesk.storage.tables import metadata


def test_the_migrations_make_the_tables(any_desk):
    with any_desk.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_head_names_the_last_migration():
    scripts = ScriptDirectory.from_config(migrations.alembic_config())
    assert scripts.get_current_head() == migrations.HEAD


def test_a_newer_schema_is_refused(any_desk):
    with any_desk.database.write() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ClaimdeskError, match="Upgrade claimdesk"):
        migrations.require_current(any_desk.database)


def test_postgres_is_migrated_only_on_request(postgres_url):
    with pytest.raises(ClaimdeskError, match="claimdesk migrate"):
        migrations.require_current(Database(Settings(database_url=postgres_url)))

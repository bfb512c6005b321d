"""`claimdesk migrate`."""

import click

from claimdesk.cli.context import tell
lazy from claimdesk import migrations
lazy from claimdesk.settings import load_settings
lazy from claimdesk.storage.database import Database


@click.command()
def migrate() -> None:
    """Bring the database to this release's schema."""
    migrations.upgrade(Database(load_settings()))
    tell(f"The database has schema version {migrations.HEAD}.")

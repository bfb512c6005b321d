"""`claimdesk migrate`."""

import click

from claimdesk.cli.context import tell


@click.command()
def migrate() -> None:
    """Bring the database to this release's schema."""
    from claimdesk import migrations
    from claimdesk.settings import load_settings
    from claimdesk.storage.database import Database

    migrations.upgrade(Database(load_settings()))
    tell(f"The database has schema version {migrations.HEAD}.")

"""`claimdesk restore`."""

from typing import BinaryIO

import click

from claimdesk.cli.context import open_desk, tell
from claimdesk.cli.reindex import rebuild_indexes
from claimdesk.domain import ClaimdeskError
lazy from claimdesk.migrations import HEAD
lazy from claimdesk.storage.backups import mark_restored_as_indexed, restore_backup


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--replace", is_flag=True, help="Discard all that this installation holds.")
def restore(file: BinaryIO, replace: bool) -> None:
    """Load a backup from FILE (- for standard input), and rebuild the search indexes."""
    desk = open_desk()
    counts = restore_backup(desk.database, HEAD, file, replace=replace)
    tell(f"Restored {counts['claims']:,} claims, {counts['reports']:,} reports and all else.")
    try:
        rebuild_indexes(desk)
    except ClaimdeskError as error:
        raise ClaimdeskError(f"{error} Then run `claimdesk reindex`.") from error
    with desk.database.write() as connection:
        mark_restored_as_indexed(connection)

"""`claimdesk backup`."""

import os
import sys
import tempfile
from pathlib import Path

import click

from claimdesk.cli.context import open_desk, tell
from claimdesk.domain import ClaimdeskError
lazy from claimdesk.migrations import HEAD
lazy from claimdesk.storage.backups import write_backup


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def backup(file: Path, force: bool) -> None:
    """Save the whole database to FILE (- for standard output), while work goes on."""
    database = open_desk().database
    if str(file) == "-":
        counts = write_backup(database, HEAD, sys.stdout.buffer)
    elif file.exists() and not (force and file.is_file()):
        raise ClaimdeskError(f"{file} exists. Choose another name, or add --force for a file.")
    elif not file.parent.is_dir():
        raise ClaimdeskError(f"There is no folder {file.parent}.")
    else:
        # The file takes its name only when whole, and only its owner can read it.
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup-") as folder:
            draft = Path(folder, "draft")
            draft.touch(mode=0o600)
            with draft.open("wb") as output:
                counts = write_backup(database, HEAD, output)
                output.flush()
                os.fsync(output.fileno())
            draft.replace(file)
    tell(f"Saved {counts['claims']:,} claims, {counts['reports']:,} reports and all else.")

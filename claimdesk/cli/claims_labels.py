"""`claimdesk claims labels`."""

from pathlib import Path

import click

from claimdesk.cli.context import open_desk, tell
lazy from claimdesk.services.labels import CLAIMS_FILE, REPORTS_FILE, write_labels


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def labels(folder: Path) -> None:
    """Write moderators' decisions as a labelled set for `evaluate` and `train`."""
    count = write_labels(open_desk(), folder)
    tell(f"Wrote {count:,} labelled claims to {folder / CLAIMS_FILE}, beside {REPORTS_FILE}.")

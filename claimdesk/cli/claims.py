"""`claimdesk claims`."""

import click

from claimdesk.cli.claims_export import export_claims
from claimdesk.cli.claims_import import import_claims
from claimdesk.cli.claims_labels import labels
from claimdesk.cli.claims_similar import similar


@click.group()
def claims() -> None:
    """Import, export and compare claims."""


claims.add_command(import_claims)
claims.add_command(export_claims)
claims.add_command(similar)
claims.add_command(labels)

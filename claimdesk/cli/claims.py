"""`claimdesk claims`."""

import click

from claimdesk.cli.claims_import import import_claims


@click.group()
def claims() -> None:
    """Import, export and compare claims."""


claims.add_command(import_claims)

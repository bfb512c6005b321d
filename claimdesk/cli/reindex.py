"""`claimdesk reindex`."""

import click

from claimdesk.cli.context import open_desk, tell
lazy from claimdesk.services.desk import Desk


@click.command()
def reindex() -> None:
    """Rebuild the search indexes from the database, while work goes on."""
    rebuild_indexes(open_desk())


def rebuild_indexes(desk: Desk) -> None:
    for name, index, documents in (
        ("reports", desk.report_index, desk.report_documents),
        ("claims", desk.claim_index, desk.claim_documents),
    ):
        tell(f"Indexing the {name}...")
        index.rebuild(documents())
        tell(f"The index holds {index.count():,} {name}.")

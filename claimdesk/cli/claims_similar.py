"""`claimdesk claims similar`."""

import click

from claimdesk.cli.context import open_desk, tell
from claimdesk.cli.progress import echo_json, progress_bar
from claimdesk.domain import ClaimdeskError, RowError
lazy from claimdesk.intake.claims import read_claims
lazy from claimdesk.intake.sources import open_source
lazy from claimdesk.models.similar import ClaimMatcher
lazy from claimdesk.services.matching import ClaimFinder, embed_some_claims
lazy from claimdesk.storage import vectors


@click.command()
@click.argument("file", default="-")
def similar(file: str) -> None:
    """For each claim in FILE or on standard input, list the stored claims that resemble it."""
    desk = open_desk()
    refused = 0
    with open_source(file, desk.settings) as source:
        matcher = ClaimMatcher(desk.settings)
        with desk.database.read() as connection:
            lacking, embedded = vectors.count_lacking(connection), 0
        with progress_bar("Encoding stored claims", lacking) as show:
            while count := embed_some_claims(desk, matcher):
                show(embedded := embedded + count)
        finder = ClaimFinder(desk, matcher)
        for claim in read_claims(source.path, source.options(None, None)):
            if isinstance(claim, RowError):
                refused += 1
                tell(f"Row {claim.row}: {claim.message}")
                continue
            matches = [match.id for match in finder.find(claim.text, claim.id, weak=True)]
            echo_json({"id": claim.id, "claim": claim.text, "matches": matches})
    if refused:
        raise ClaimdeskError(f"Rows refused: {refused:,}.")

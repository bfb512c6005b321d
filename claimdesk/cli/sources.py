"""`claimdesk sources`."""

import click

from claimdesk.cli.context import open_desk
from claimdesk.cli.progress import echo_json
lazy from claimdesk.services.sources import change_sources, clean_domain, sources_of


@click.command()
@click.option("--block", metavar="DOMAIN", multiple=True, help="Take no evidence from this domain.")
@click.option("--unblock", metavar="DOMAIN", multiple=True)
@click.option(
    "--by-claim-date/--any-date",
    default=None,
    help="Use only reports published by a claim's date, and undated ones.",
)
@click.option("--wikipedia/--no-wikipedia", default=None, help="Send claims' words to Wikipedia.")
@click.option("--searxng", metavar="URL", help="Send claims' words to this SearXNG; '' for none.")
def sources(
    block: tuple[str, ...],
    unblock: tuple[str, ...],
    by_claim_date: bool | None,
    wikipedia: bool | None,
    searxng: str | None,
) -> None:
    """Change where evidence may come from, and print the choices as JSON."""
    desk = open_desk()
    if block or unblock or {by_claim_date, wikipedia, searxng} != {None}:
        blocked = {*sources_of(desk)["blocked_domains"], *block} - set(map(clean_domain, unblock))
        change_sources(
            desk,
            blocked_domains=blocked,
            published_by_claim_date=by_claim_date,
            wikipedia=wikipedia,
            searxng_url=searxng,
        )
    echo_json(sources_of(desk))

"""`claimdesk feeds`."""

import click

from claimdesk.cli.context import open_desk, tell
from claimdesk.cli.progress import echo_json, reading_options
from claimdesk.domain import ClaimdeskError
lazy from claimdesk.services import feeds as service
lazy from claimdesk.storage.batches import Kind


@click.group()
def feeds() -> None:
    """Subscribe to feeds of claims and of reports."""


@feeds.command()
@click.argument("kind", type=click.Choice(["claims", "reports"]))
@click.argument("url")
@click.option("--every", default=30, show_default=True, help="Minutes between polls.")
@reading_options
def add(kind: str, url: str, every: int, column: str | None, date_order: str | None) -> None:
    """Follow a feed, or change how it is followed, and print its id."""
    click.echo(service.subscribe(open_desk(), Kind(kind), url, every, column, date_order))
    tell("The running desk polls it from now on; `claimdesk feeds poll` reads it at once.")


@feeds.command("list")
def list_() -> None:
    """Print the subscriptions as JSON Lines, each with its last error."""
    for record in service.list_feeds(open_desk()):
        echo_json(record)


@feeds.command()
@click.argument("ids", metavar="[FEED]...", nargs=-1)
def poll(ids: tuple[str, ...]) -> None:
    """Read these feeds now, or all of them."""
    desk = open_desk()
    failures = 0
    for before in [service.feed_of(desk, feed_id) for feed_id in ids] or service.list_feeds(desk):
        service.poll(desk, before["id"])
        after = service.feed_of(desk, before["id"])
        added = after["added"] - before["added"]
        tell(f"{after['url']}: {added:,} added. {after['error'] or ''}".rstrip())
        failures += bool(after["failures"])
    if failures:
        raise ClaimdeskError(f"Feeds that could not be read: {failures:,}.")


@feeds.command()
@click.argument("feed")
def remove(feed: str) -> None:
    """Stop following a feed. What it has brought stays."""
    service.unsubscribe(open_desk(), feed)

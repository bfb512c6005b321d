"""`claimdesk webhooks`."""

import click

from claimdesk.cli.context import open_desk, tell
from claimdesk.cli.progress import echo_json
from claimdesk.domain import ClaimdeskError, Event
lazy from claimdesk.services import delivery
lazy from claimdesk.services import webhooks as service


@click.group()
def webhooks() -> None:
    """Tell other systems when a verdict is ready, published, corrected or withdrawn."""


@webhooks.command()
@click.argument("url")
@click.option(
    "--event",
    "events",
    multiple=True,
    type=click.Choice([event.value for event in Event]),
    help="An event to send. Repeat for more. All of them by default.",
)
def add(url: str, events: tuple[str, ...]) -> None:
    """Add an endpoint, and print its signing secret."""
    endpoint = service.add(open_desk(), url, list(map(Event, events or Event)))
    click.echo(endpoint.secret)
    tell(f"Added. Keep this secret, and try it with `claimdesk webhooks test {endpoint.id}`.")


@webhooks.command("list")
def list_endpoints() -> None:
    """Print each endpoint as a line of JSON, with its backlog and last error."""
    for endpoint in service.listed(open_desk()):
        echo_json(service.described(endpoint))


@webhooks.command()
@click.argument("webhook_id", metavar="ID")
def test(webhook_id: str) -> None:
    """Send a signed test message now."""
    desk = open_desk()
    if error := delivery.send_test(desk, service.find(desk, webhook_id)):
        raise ClaimdeskError(error)
    tell("The endpoint took the test message.")


@webhooks.command()
@click.argument("webhook_id", metavar="ID")
def retry(webhook_id: str) -> None:
    """Turn an endpoint back on, and queue all that it has missed."""
    service.retry(open_desk(), webhook_id)
    tell("Its messages are due now.")


@webhooks.command()
def deliver() -> None:
    """Send the messages that are due. A running desk does this by itself."""
    desk = open_desk()
    for sender in delivery.start_webhook_senders(desk):
        sender.join()
    failing = [row for row in service.listed(desk) if row.waiting and row.last_error]
    if failing:
        raise ClaimdeskError(" ".join(f"{row.id}: {row.last_error}" for row in failing))


@webhooks.command()
@click.argument("webhook_id", metavar="ID")
def remove(webhook_id: str) -> None:
    """Remove an endpoint and its undelivered messages."""
    service.remove(open_desk(), webhook_id)
    tell("Removed.")

"""`claimdesk batches`."""

import click

from claimdesk.cli.context import open_desk, tell
from claimdesk.cli.progress import echo_json
lazy from claimdesk.services import batches as service
lazy from claimdesk.storage.batches import MAX_ERRORS_KEPT


@click.group()
def batches() -> None:
    """Follow, cancel and retry imports."""


@batches.command("list")
@click.option("--limit", default=50, show_default=True, type=click.IntRange(1, 10_000))
def list_(limit: int) -> None:
    """Print the newest batches as JSON Lines."""
    for record in service.list_batches(open_desk(), limit=limit):
        echo_json(record)


@batches.command()
@click.argument("batch")
def show(batch: str) -> None:
    """Print a batch's progress, counts by verdict and refused rows as JSON."""
    echo_json(service.batch_of(open_desk(), batch, errors=MAX_ERRORS_KEPT))


@batches.command()
@click.argument("batch")
def cancel(batch: str) -> None:
    """Stop a batch. The verdicts that it has reached stay."""
    desk = open_desk()
    service.cancel(desk, batch)
    tell(f"The batch is {service.batch_of(desk, batch)['status']}.")


@batches.command()
@click.argument("batch")
def retry(batch: str) -> None:
    """Queue a batch's failed and cancelled claims again."""
    desk = open_desk()
    service.retry(desk, batch)
    tell(f"Claims queued: {service.batch_of(desk, batch)['unfinished']:,}.")

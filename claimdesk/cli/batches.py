"""`claimdesk batches`."""

import click

from claimdesk.cli.context import open_desk, tell
from claimdesk.cli.progress import echo_json


@click.group()
def batches() -> None:
    """Follow, cancel and retry imports."""


@batches.command("list")
@click.option("--limit", default=50, show_default=True, type=click.IntRange(1, 10_000))
def list_(limit: int) -> None:
    """Print the newest batches as JSON Lines."""
    from claimdesk.services.batches import list_batches

    for record in list_batches(open_desk(), limit=limit):
        echo_json(record)


@batches.command()
@click.argument("batch")
def show(batch: str) -> None:
    """Print a batch's progress, counts by verdict and refused rows as JSON."""
    from claimdesk.services.batches import batch_of
    from claimdesk.storage.batches import MAX_ERRORS_KEPT

    echo_json(batch_of(open_desk(), batch, errors=MAX_ERRORS_KEPT))


@batches.command()
@click.argument("batch")
def cancel(batch: str) -> None:
    """Stop a batch. The verdicts that it has reached stay."""
    from claimdesk.services import batches

    desk = open_desk()
    batches.cancel(desk, batch)
    tell(f"The batch is {batches.batch_of(desk, batch)['status']}.")


@batches.command()
@click.argument("batch")
def retry(batch: str) -> None:
    """Queue a batch's failed and cancelled claims again."""
    from claimdesk.services import batches

    desk = open_desk()
    batches.retry(desk, batch)
    tell(f"Claims queued: {batches.batch_of(desk, batch)['unfinished']:,}.")

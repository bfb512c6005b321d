"""What the commands that read files have in common."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click
lazy from rich import progress
lazy from rich.console import Console


def reading_options[Command: Callable[..., Any]](command: Command) -> Command:
    column = click.option("--column", help="The column or JSON field that holds the text.")
    date_order = click.option(
        "--date-order",
        type=click.Choice(["day-first", "month-first"]),
        help="How to read a date such as 03/04/2026.",
    )
    return column(date_order(command))


@contextmanager
def progress_bar(label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes the count so far. A log gets a line for each tenth."""
    console = Console(stderr=True)
    if not console.is_terminal:
        tenths = 0

        def log(count: int) -> None:
            nonlocal tenths
            if total and count < total and 10 * count // total > tenths:
                tenths = 10 * count // total
                click.echo(f"{label}: {count:,} of {total:,}", err=True)

        yield log
        return
    columns = (
        label,
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(
        *columns, console=console, transient=True, redirect_stdout=False, speed_estimate_period=120
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda count: bar.update(task, completed=count)


def echo_json(record: object) -> None:
    click.echo(json.dumps(record, ensure_ascii=False))

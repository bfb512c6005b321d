"""`claimdesk claims import`."""

import time
from pathlib import Path
from typing import Any

import click

from claimdesk.cli.context import open_desk, tell, wait_until
from claimdesk.cli.progress import echo_json, progress_bar, reading_options
from claimdesk.domain import Claim, ClaimdeskError, InputError, RowError
lazy from claimdesk.intake.records import ReadOptions
lazy from claimdesk.intake.sources import open_source
lazy from claimdesk.services import imports
lazy from claimdesk.services.batches import batch_of
lazy from claimdesk.services.desk import Desk
lazy from claimdesk.services.surveys import claim_record, survey_for_import
lazy from claimdesk.settings import load_settings
lazy from claimdesk.storage.batches import MAX_ERRORS_KEPT, State


@click.command("import")
@click.argument("source")
@click.option("--wait", is_flag=True, help="Return once every claim is done or failed.")
@click.option("--dry-run", is_flag=True, help="Print the claims as JSON Lines, and store nothing.")
@reading_options
def import_claims(
    source: str, wait: bool, dry_run: bool, column: str | None, date_order: str | None
) -> None:
    """Queue the claims in a file, at a URL or, for -, on standard input.

    The good rows are kept when others are refused, and the command then exits with 1.
    """
    with open_source(source, load_settings()) as file:
        options = file.options(column, date_order)
        problems = _dry_run(file.path, options) if dry_run else _import(file.path, options, wait)
    if problems:
        raise ClaimdeskError(" ".join(problems))


def _dry_run(path: Path, options: ReadOptions) -> list[str]:
    def show(row: Claim | RowError) -> None:
        if isinstance(row, RowError):
            tell(f"Row {row.row}: {row.message}")
        else:
            echo_json(claim_record(row))

    found = survey_for_import(path, options, show)
    tell(f"Claims found: {found.claims:,}. Nothing was stored.")
    return [f"Rows that would be refused: {found.refused:,}."] if found.refused else []


def _import(path: Path, options: ReadOptions, wait: bool) -> list[str]:
    desk = open_desk()
    total = survey_for_import(path, options).rows
    batch = imports.open_batch(desk, path, options, total)
    if batch.state == State.READING:
        with imports.holding(desk, batch.key), progress_bar("Queueing", total) as show:
            imports.read_into(desk, batch, path, options, on_position=show)

    record = batch_of(desk, batch.id, errors=MAX_ERRORS_KEPT)
    for error in record["errors"]:
        tell(f"Row {error['row']}: {error['message']}")
    # What an earlier run of this command added is not new now.
    added, known = record["added"] - batch.added, record["known"] + batch.added
    tell(f"Batch {batch.id}: {added:,} added, {known:,} already stored.")
    click.echo(batch.id)
    problems = [f"Rows refused: {record['refused']:,}."] if record["refused"] else []
    if wait:
        record = _wait(desk, record)
        counts = (f"{n:,} {verdict.replace('_', ' ')}" for verdict, n in record["verdicts"].items())
        if record["done"]:
            tell(f"Done: {', '.join(counts)}.")
        if record["failed"]:
            retry = f"claimdesk batches retry {batch.id}"
            problems.append(f"Claims that failed: {record['failed']:,}; `{retry}` tries again.")
    elif record["unfinished"] and desk.settings.embedded:
        tell("They are checked while `claimdesk serve` runs, or now with --wait.")
    if record["status"] == State.CANCELLED:
        raise InputError(imports.CANCELLED)
    return problems


def _wait(desk: Desk, record: dict[str, Any]) -> dict[str, Any]:
    next_count = 0.0

    def finished() -> bool:
        nonlocal next_count, record
        started = time.monotonic()
        if started < next_count:
            return False
        record = batch_of(desk, record["id"], errors=0)
        show(record["done"] + record["failed"])
        # Counting a large batch must not take the time that its claims need.
        next_count = started + 20 * (time.monotonic() - started)
        return not record["unfinished"]

    with progress_bar("Checking", record["done"] + record["failed"] + record["unfinished"]) as show:
        wait_until(desk, finished)
    return record

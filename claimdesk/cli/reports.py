"""`claimdesk reports`."""

from collections.abc import Iterator
from pathlib import Path

import click

from claimdesk.cli.context import open_desk, tell
from claimdesk.cli.progress import echo_json, progress_bar, reading_options
from claimdesk.domain import ClaimdeskError, InputError, Report, RowError
lazy from claimdesk.intake.sources import folder_files, open_source
lazy from claimdesk.intake.urls import is_url, without_password
lazy from claimdesk.intake.values import printable
lazy from claimdesk.services.reports import (
    add_reports,
    copies_of,
    find_report,
    no_reports,
    remove_reports,
    report_record,
    reports_in,
    search_reports,
)


@click.group()
def reports() -> None:
    """Add, search, read and remove the reports that evidence comes from."""


@reports.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@reading_options
def add(sources: tuple[str, ...], column: str | None, date_order: str | None) -> None:
    """Add files, folders, URLs or, for -, standard input, and return once they are searchable.

    What can be read is kept when something else cannot, and the command then exits with 1.
    """
    desk = open_desk()
    names = [name for source in sources for name in _expanded(source)]
    unread = 0

    def rows() -> Iterator[Report | RowError]:
        nonlocal unread
        for name in names:
            shown = printable(without_password(name))
            try:
                with open_source(name, desk.settings) as file:
                    row = None
                    for row in reports_in(desk, file, file.options(column, date_order)):
                        if isinstance(row, RowError):
                            tell(f"{shown}, row {row.row}: {row.message}")
                        yield row
                    if row is None:
                        raise no_reports(shown)
            except InputError as error:
                unread += 1
                tell(str(error) if shown in str(error) else f"{shown}: {error}")

    with progress_bar("Reports") as show:
        tally = add_reports(
            desk, rows(), on_progress=lambda t: show(t.added + t.known + t.replaced)
        )
    replaced = f", {tally.replaced:,} replaced an earlier version" if tally.replaced else ""
    tell(f"Reports: {tally.added:,} added, {tally.known:,} already stored{replaced}.")
    problems = {"Sources not read": unread, "Rows refused": tally.refused}
    if any(problems.values()):
        raise ClaimdeskError(" ".join(f"{what}: {n:,}." for what, n in problems.items() if n))


def _expanded(source: str) -> list[str]:
    if source == "-" or is_url(source) or not Path(source).is_dir():
        return [source]
    readable, others = folder_files(Path(source))
    if others:
        example = printable(str(others[0]))
        tell(f"Files of other kinds were left out: {len(others):,}, such as {example}.")
    if not readable:
        raise InputError(f"{source} holds no files of a kind that can be read.")
    return [str(path) for path in readable]


@reports.command()
@click.argument("words")
@click.option("--limit", default=10, show_default=True, type=click.IntRange(1, 1_000))
def search(words: str, limit: int) -> None:
    """Print the best matches as JSON Lines, each with the start of its text."""
    for row in search_reports(open_desk(), words, limit):
        echo_json(report_record(row))


@reports.command()
@click.argument("report")
def show(report: str) -> None:
    """Print a report as JSON, with the ids of its copies."""
    desk = open_desk()
    row = find_report(desk, report)
    echo_json(report_record(row) | {"copies": [copy.id for copy in copies_of(desk, row)]})


@reports.command()
@click.argument("ids", metavar="REPORT...", nargs=-1, required=True)
def remove(ids: tuple[str, ...]) -> None:
    """Remove reports by id. Verdicts keep the text that they quote."""
    remove_reports(open_desk(), ids)
    tell(f"Reports removed: {len(set(ids)):,}.")

"""`claimdesk claims export`."""

import codecs
import datetime as dt
import sys
from typing import Any

import click

from claimdesk.cli.context import DEFAULT_SITE, open_desk, tell
from claimdesk.domain import ExportFormat, InputError, Status, Verdict
lazy from claimdesk.services.export import ClaimFilter, export

DAY = click.DateTime(["%Y-%m-%d"])


@click.command("export")
@click.option(
    "--format",
    "file_format",
    type=click.Choice([choice.value for choice in ExportFormat]),
    default=ExportFormat.JSON_LINES.value,
    show_default=True,
    help="claimreview holds only the verdicts that a person has published.",
)
@click.option("--batch", metavar="ID", help="Only the claims of this import.")
@click.option(
    "--verdict", type=click.Choice([choice.value for choice in Verdict]), help="The model's."
)
@click.option("--status", type=click.Choice([choice.value for choice in Status]))
@click.option("--published", is_flag=True, help="Only claims with a published verdict.")
@click.option("--since", type=DAY, help="Submitted on this day (UTC) or later.")
@click.option("--until", type=DAY, help="Submitted on this day (UTC) or earlier.")
@click.option("--by-claim-date", is_flag=True, help="Apply those days to the claim's own date.")
@click.option("--bom", is_flag=True, help="Start a CSV with the mark that Excel needs for UTF-8.")
def export_claims(
    file_format: str, since: dt.datetime | None, until: dt.datetime | None, bom: bool, **rest: Any
) -> None:
    """Write the stored claims and their results to standard output."""
    if file_format == ExportFormat.XLSX and sys.stdout.isatty():
        raise InputError("A workbook cannot be shown here. Add `> claims.xlsx` to the command.")
    desk = open_desk()
    first, last = (day.date() if day else None for day in (since, until))
    conditions = ClaimFilter(since=first, until=last, **rest).conditions(desk)
    site = desk.settings.public_url or DEFAULT_SITE
    if file_format == ExportFormat.CLAIM_REVIEW and not desk.settings.public_url:
        tell(f"The links point at {site}. Set CLAIMDESK_PUBLIC_URL to the site's address.")
    if bom and file_format == ExportFormat.CSV:
        sys.stdout.buffer.write(codecs.BOM_UTF8)
    sys.stdout.buffer.writelines(export(desk, ExportFormat(file_format), conditions, site))
    sys.stdout.buffer.flush()

"""`claimdesk evaluate`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from claimdesk.cli.context import tell, wait_until
from claimdesk.cli.progress import progress_bar
from claimdesk.domain import InputError
lazy from claimdesk.evaluation import labelled
lazy from claimdesk.evaluation.html_report import render_report
lazy from claimdesk.evaluation.metrics import figures_of
lazy from claimdesk.evaluation.scratch import scratch_desk
lazy from claimdesk.services.desk import Desk
lazy from claimdesk.settings import load_settings
lazy from claimdesk.storage.claims import count_unfinished

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("file", type=FILE)
@click.option("--reports", type=FILE, help="The corpus.  [default: reports.jsonl[.gz] beside FILE]")
@click.option("--retrieved", is_flag=True, help="Ignore each claim's `reports`; search them all.")
@click.option("--swapped", is_flag=True, help="Give each claim another claim's reports.")
@click.option("--limit", type=click.IntRange(1), help="Use a seeded sample of this many claims.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    default="evaluation.html",
    show_default=True,
    help="Where to write the report.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def evaluate(
    file: Path,
    reports: Path | None,
    retrieved: bool,
    swapped: bool,
    limit: int | None,
    html: Path,
    as_json: bool,
) -> None:
    """Measure the models on a labelled claims file. Stored work is not touched."""
    if retrieved and swapped:
        raise click.UsageError("Choose either --retrieved or --swapped.")
    if not html.parent.is_dir():
        raise InputError(f"The folder {html.parent} does not exist.")
    corpus = reports or _corpus_beside(file)
    examples = labelled.read_examples(file, limit)
    if retrieved:
        examples = labelled.searching_all_reports(examples)
    if swapped:
        examples = labelled.with_swapped_reports(examples)
    with scratch_desk(load_settings()) as desk:
        outcomes = labelled.run_examples(desk, examples, corpus, _work_queue)

    figures = figures_of(outcomes)
    if as_json:
        click.echo(json.dumps([asdict(figure) for figure in figures]))
    else:
        for f in figures:
            click.echo(f"{f.name:<36} {f.value:.3f}  ({f.low:.3f} to {f.high:.3f}; n = {f.claims})")
    html.write_text(render_report(str(file), outcomes, figures), encoding="utf-8")
    tell(f"The report is in {html}.")


def _work_queue(desk: Desk) -> None:
    def waiting() -> int:
        with desk.database.read() as connection:
            return count_unfinished(connection)

    def finished() -> bool:
        show(total - (left := waiting()))
        return not left

    total = waiting()
    with progress_bar("Checking", total) as show:
        wait_until(desk, finished)


def _corpus_beside(file: Path) -> Path:
    for name in ("reports.jsonl.gz", "reports.jsonl"):
        if (file.parent / name).is_file():
            return file.parent / name
    raise InputError(f"No reports.jsonl or reports.jsonl.gz lies beside {file}. Use --reports.")

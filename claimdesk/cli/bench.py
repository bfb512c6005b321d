"""`claimdesk bench`."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

lazy from claimdesk.evaluation.bench import Installation, choose_workload, time_reference
lazy from claimdesk.evaluation.bench_site import serving
lazy from claimdesk.settings import load_settings

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FORM_CLAIMS = 9
BACKLOG = 10_000


@click.command()
@click.argument("claims_file", type=FILE)
@click.argument("reports_file", type=FILE)
@click.option("--claims", default=200, show_default=True, type=click.IntRange(1))
@click.option("--reports", default=2_000, show_default=True, type=click.IntRange(1))
@click.option(
    "--reference-claims",
    default=3,
    show_default=True,
    type=click.IntRange(0),
    help="How many claims the papers' configuration is timed on; 0 skips it.",
)
@click.option("--seed", default=0, show_default=True, help="Chooses the claims and reports.")
def bench(
    claims_file: Path,
    reports_file: Path,
    claims: int,
    reports: int,
    reference_claims: int,
    seed: int,
) -> None:
    """Time a scratch desk beside the papers' own configuration, on this machine."""

    def show(name: str, value: float, unit: str = "s", compared: bool = False) -> None:
        ratio = f"  {reference / value:.1f} times as fast" if compared and reference else ""
        click.echo(f"{name:<44}{value:9.2f} {unit}{ratio}")

    work = choose_workload(
        claims_file, reports_file, claims=claims, spare=2 * FORM_CLAIMS, reports=reports, seed=seed
    )
    reference = reference_claims and time_reference(work, reference_claims, load_settings())
    if reference:
        show("reference, a claim", reference)
    with TemporaryDirectory(prefix="claimdesk-") as home:
        desk = Installation(Path(home))
        show("--help", desk.seconds_to_run("--help"))
        show(f"reports add, {len(work.reports):,} reports", desk.add_reports(work.reports))
        # The first start may download the models, which is not what is measured.
        desk.seconds_to_run("check", work.spare_claims[0])
        show("check, from start to exit", desk.seconds_to_run("check", work.spare_claims[0]))
        bulk = desk.import_claims(work.claims, "--wait")
        show(f"claims import --wait, each of {claims}", bulk / claims, compared=True)

        started = time.perf_counter()
        with serving(desk) as site:
            show("serve, until it answers", time.perf_counter() - started)
            site.seconds_to_answer(work.claims[:1])
            to_verdict, to_rationale = site.seconds_to_answer(work.spare_claims[:FORM_CLAIMS])
            show("form, to the verdict", to_verdict, compared=True)
            show("form, to the rationale", to_rationale, compared=True)
            desk.import_claims(f"{work.claims[n % claims][:1_900]} ({n})" for n in range(BACKLOG))
            _, behind = site.seconds_to_answer(work.spare_claims[FORM_CLAIMS:])
            show(f"form, to the rationale, {BACKLOG:,} waiting", behind)
            for name, size in zip(("web process", "worker"), site.megabytes(), strict=True):
                show(f"memory of the {name}", size, "MB")

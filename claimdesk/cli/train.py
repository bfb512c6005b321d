"""`claimdesk train`."""

import logging
from pathlib import Path

import click
lazy from tqdm.contrib.logging import logging_redirect_tqdm

from claimdesk.cli.context import tell
lazy from claimdesk.models.paper import recipe as paper_recipe
lazy from claimdesk.models.runtime import choose_runtime
lazy from claimdesk.models.training import recipe
lazy from claimdesk.models.training.run import Run
lazy from claimdesk.models.weights import Weights
lazy from claimdesk.settings import load_settings

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option("--reports", type=FILE, help="The reports for a file of claims.")
@click.option("--out", type=FOLDER, default="weights", show_default=True, help="Where to write.")
@click.option("--work", type=FOLDER, help="Where to keep finished steps.  [default: OUT/work]")
@click.option("--seed", type=click.IntRange(0, 2**32), default=0, show_default=True)
@click.option(
    "--share",
    type=click.FloatRange(0, 1, min_open=True),
    default=1.0,
    help="Use only this share of a data folder's examples, for a trial.",
)
@click.option(
    "--profile",
    type=click.Choice(["default", "paper"]),
    default="default",
    envvar="CLAIMDESK_PROFILE",
    help="Whose weights to train.  [default: CLAIMDESK_PROFILE]",
)
def train(
    source: Path,
    reports: Path | None,
    out: Path,
    work: Path | None,
    seed: int,
    share: float,
    profile: str,
) -> None:
    """Train the models that choose and read the evidence.

    If SOURCE is the folder of public data sets, this rebuilds the shipped weights. If it is
    a file of your own labelled claims, this carries on from the weights in use. Run the same
    command again to resume after a stop.

    The paper profile always trains afresh, on any set of labels. Its SOURCE may also be the
    folder of RAWFC or LIAR-RAW.
    """
    if source.is_file() and reports is None:
        reports = next(iter(sorted(source.parent.glob("reports.jsonl*"))), None)
        if reports is None:
            raise click.UsageError("Name the file of the claims' reports with --reports.")
    if source.is_dir() and reports is not None:
        raise click.UsageError("--reports goes with a file of claims, not with a folder.")

    settings = load_settings()
    runtime = choose_runtime(settings.device)
    run = Run(out, work or out / "work", runtime, seed, settings.models_dir)
    logger = logging.getLogger("claimdesk.models")
    logger.setLevel(logging.INFO)
    logger.propagate = False
    with logging_redirect_tqdm([logger]):
        if profile == "paper":
            paper_recipe.train(run, source, reports, share, settings.paper_drop_outlets)
        elif reports is None:
            recipe.rebuild(run, source, share)
        else:
            recipe.adapt(run, recipe.read_own(source, reports), Weights.read(settings.weights_dir))
    chosen = "CLAIMDESK_PROFILE=paper and " if profile == "paper" else ""
    tell(f"Done. To use these weights, set {chosen}CLAIMDESK_WEIGHTS_DIR={out.resolve()}")
    tell(f"{run.work} is needed only to resume or repeat this run, and can be deleted.")

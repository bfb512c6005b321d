"""Print rationales to read, and how many generated sentences were replaced by quotes.

python benchmarks/rationales.py CLAIMS REPORTS
"""

import random
from pathlib import Path

import click

from claimdesk.models.pipeline import DefaultVerifier
from claimdesk.models.runtime import choose_runtime
from claimdesk.models.training.examples import read_examples, read_reports
from claimdesk.settings import load_settings


@click.command()
@click.argument("claims", type=click.Path(exists=True, path_type=Path))
@click.argument("reports", type=click.Path(exists=True, path_type=Path))
@click.option("--count", default=70, help="The size of the seeded sample.")
def main(claims: Path, reports: Path, count: int) -> None:
    examples = random.Random(0).sample(read_examples(claims, read_reports(reports), ""), count)
    cases, settings = [example.case for example in examples], load_settings()
    verifier = DefaultVerifier(settings, choose_runtime(settings.device))
    for example, rationale in zip(
        examples, verifier.rationalize(cases, verifier.verify(cases)), strict=True
    ):
        click.echo(f"{example.label}: {example.case.claim}\n    {rationale}")
    click.echo(dict(verifier.rationalizer.outcomes))


if __name__ == "__main__":
    main()

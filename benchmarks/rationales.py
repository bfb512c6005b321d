"""Print rationales to read, how often they cite a deciding sentence, and how many were replaced.

python benchmarks/rationales.py DATA
"""

import re
from pathlib import Path

import click

from claimdesk.models.decision import SIDES
from claimdesk.models.pipeline import DefaultVerifier
from claimdesk.models.runtime import choose_runtime
from claimdesk.models.training.corpora import read_split
from claimdesk.models.training.deciding import with_marks
from claimdesk.settings import load_settings

MARKS = Path(__file__).with_name("politifact-dev-marks.txt")


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
def main(data: Path) -> None:
    examples = [
        e for e in with_marks(read_split(data, "politifact", "dev")[0], MARKS) if e.evidence
    ]
    cases, settings = [example.case for example in examples], load_settings()
    verifier = DefaultVerifier(settings, choose_runtime(settings.device))
    findings, telling = verifier.verify(cases), []
    rationales = verifier.rationalize(cases, findings)
    for example, finding, rationale in zip(examples, findings, rationales, strict=True):
        click.echo(f"{example.label}: {example.case.claim}\n    {rationale}")
        if finding.verdict in SIDES:
            cited = {finding.evidence[int(n) - 1].start for n in re.findall(r"\[(\d)]", rationale)}
            telling.append(any(span.start in cited for span in example.evidence))
    click.echo(f"{len(telling)} of {len(examples)} decided; {sum(telling)} cite a marked sentence")
    click.echo(dict(verifier.rationalizer.outcomes))


if __name__ == "__main__":
    main()

"""Score the model on written cases that it was never trained on, kind by kind.

python benchmarks/cases.py
"""

from pathlib import Path

import click

from claimdesk.models.decision import SIDES
from claimdesk.models.pipeline import load_verifier
from claimdesk.models.training.written import among_strangers, read_cases
from claimdesk.settings import load_settings

HELD_OUT = Path(__file__).parents[1] / "tests" / "models" / "held_out"


@click.command()
@click.option("--mistakes", is_flag=True, help="Also print each case that is judged wrongly.")
def main(mistakes: bool) -> None:
    verifier, rows = load_verifier(load_settings()), []
    click.echo("kind, cases, right, wrongly supported or refuted")
    for path in sorted(HELD_OUT.rglob("*.txt")):
        examples = among_strangers(read_cases([path]), seed=0)
        findings = verifier.verify([example.case for example in examples])
        wrong = [(e, f) for e, f in zip(examples, findings, strict=True) if f.verdict != e.label]
        decided = sum(finding.verdict in SIDES for _, finding in wrong)
        row = len(examples), len(examples) - len(wrong), decided
        rows.append(row)
        click.echo(f"{path.stem}, {', '.join(map(str, row))}")
        if mistakes:
            for example, finding in wrong:
                click.echo(f"    {example.label}, not {finding.verdict}: {example.case.claim}")
    click.echo(f"all, {', '.join(str(sum(column)) for column in zip(*rows, strict=True))}")


if __name__ == "__main__":
    main()

"""Model-labelled deciding sentences, for public sets that have only a verdict and a ruling.

A line of a file in `marks/` is a claim's id and then spans of its report, most decisive first:
`+120:210` supports the claim and `-120:210` counts against it.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from claimdesk.domain import Stance
from claimdesk.intake.gold import GoldSpan
from claimdesk.models.training.examples import Example

MARKS = Path(__file__).parent / "marks"
SIGNS = {"+": Stance.SUPPORTS, "-": Stance.REFUTES, ".": Stance.NEUTRAL}


def _marked(example: Example, marks: Sequence[str]) -> Example:
    [report] = example.case.reports
    places = (mark[1:].split(":") for mark in marks)
    evidence = tuple(
        GoldSpan(report.id, int(start), int(end), SIGNS[mark[0]])
        for mark, (start, end) in zip(marks, places, strict=True)
    )
    return replace(example, evidence=evidence, cited=(report,), best_first=True)


def with_marks(examples: Sequence[Example], path: Path) -> list[Example]:
    """Return every example, with the file's marks as its evidence where it has any."""
    marks = {id_: rest for id_, *rest in map(str.split, path.read_text("utf-8").splitlines())}
    return [_marked(e, marks[e.id]) if e.id in marks else e for e in examples]

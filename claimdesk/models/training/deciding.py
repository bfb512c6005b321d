"""Our model-labelled additions to public sets. They point into a report by offsets.

A line of a file in `marks/` is a training claim's id and then spans of its report, most decisive
first: `+120:210` supports the claim, `-120:210` counts against it, and `.120:210` does neither.

A line of a file in `claims/` is a report's id, a verdict, such spans, `|` and a model-written
claim. Many of these claims are false on purpose. Those in `spun/` twist a report's main story.
The verdict `partly` means that the report shows all but one part, on which it is silent.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from claimdesk.domain import Case, Report, Stance, Verdict
from claimdesk.intake.gold import GoldSpan
from claimdesk.models.training.examples import Example

MARKS = Path(__file__).parent / "marks"
WRITTEN_CLAIMS = Path(__file__).parent / "claims"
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


def claims_about(reports: Mapping[str, Report], path: Path) -> list[Example]:
    examples = []
    for line in path.read_text("utf-8").splitlines():
        labels, claim = line.split(" | ", 1)
        id_, verdict, *marks = labels.split()
        case = Case(claim, (reports[id_],))
        label = Verdict.MIXED if verdict == "partly" else Verdict(verdict)
        example = _marked(Example(f"about {path.stem}", case, label, frozenset([id_])), marks)
        examples.append(unproven(example) if verdict == "partly" else example)
    return examples


def unproven(example: Example) -> Example:
    """For a label that the reports give no grounds for. Taught as it is, it teaches guessing."""
    return replace(example, label=Verdict.NOT_ENOUGH_EVIDENCE, lean=Verdict(str(example.label)))

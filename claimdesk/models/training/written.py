"""Model-written cases in natural prose, where each claim comes with evidence for several verdicts.

All of them are fiction, including what they say of real places, foods and institutions.

In a file of `cases/`, `#` starts a claim, `=` one of its cases with the verdict, and `@` a report
with any title. Every other line is a sentence after its stance: `+`, `-`, or `.` for neither.
"""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from claimdesk.domain import Case, Report, Verdict
from claimdesk.intake.gold import GoldSpan
from claimdesk.models.training.cache import digest
from claimdesk.models.training.deciding import SIGNS
from claimdesk.models.training.examples import Example

CASES = Path(__file__).parent / "cases"
STRANGERS = (0, 0, 2, 6)


def _sections(text: str, sign: str) -> list[tuple[str, str]]:
    """Return the rest of each line that starts with the sign, and the lines under it."""
    parts = (part.partition("\n") for part in re.split(f"^{sign}", text, flags=re.M)[1:])
    return [(heading.strip(), body) for heading, _, body in parts]


def _example(claim: str, verdict: str, body: str) -> Example:
    reports, evidence = [], []
    for title, lines in _sections(body, "@"):
        id_, text = digest((claim, title, lines.strip())), ""
        for line in lines.strip().splitlines():
            sentence = line[1:].strip()
            evidence.append(GoldSpan(id_, len(text), len(text) + len(sentence), SIGNS[line[0]]))
            text += f"{sentence}\n"
        reports.append(Report(id_, text, title or None))
    own = frozenset(report.id for report in reports)
    return Example("written", Case(claim, tuple(reports)), Verdict(verdict), own, tuple(evidence))


def read_cases(paths: Iterable[Path]) -> list[Example]:
    return [
        _example(claim, verdict, body)
        for path in sorted(paths)
        for claim, cases in _sections(path.read_text("utf-8"), "#")
        for verdict, body in _sections(cases, "=")
    ]


def among_strangers(examples: Sequence[Example], seed: int) -> list[Example]:
    """Shuffle the cases, and give some of them reports that belong to other claims."""
    rng = random.Random(seed)

    def crowded(example: Example) -> Example:
        case, others = example.case, rng.sample(examples, rng.choice(STRANGERS))
        strangers = (other.case.reports[0] for other in others if other.case.claim != case.claim)
        return replace(example, case=Case(case.claim, (*case.reports, *strangers)))

    return [crowded(example) for example in rng.sample(examples, len(examples))]


def written(seed: int) -> list[Example]:
    return among_strangers(read_cases(CASES.glob("*.txt")), seed)

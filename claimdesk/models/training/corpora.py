"""The public sets as training examples: given, retrieved, or paired with the wrong reports."""

import gzip
import json
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from claimdesk.domain import Case, Document, Query, Report, Stance, Verdict
from claimdesk.intake.gold import GoldSpan
from claimdesk.models.training.contrasts import contrasts
from claimdesk.models.training.deciding import MARKS, with_marks
from claimdesk.models.training.examples import Example, read_examples, read_reports
from claimdesk.retrieval.embedded import EmbeddedIndex

# How many unmarked politifact claims of each rating are drawn. The clear ratings teach the most.
RATINGS = {
    "true": 380, "mostly-true": 30, "half-true": 190, "barely-true": 40,
    "false": 370, "pants-fire": 40,
}  # fmt: skip
# One in so many politifact claims finds its article by a search among others.
SEARCHED_EVERY = 8
NEIGHBOURS, STRAYS = 1500, 240


def read_split(data: Path, name: str, split: str) -> tuple[list[Example], dict[str, Report]]:
    reports = read_reports(data / name / "reports.jsonl.gz")
    return read_examples(data / name / f"{split}.jsonl.gz", reports, name), reports


def retrieved(examples: Sequence[Example], corpus: Iterable[Report]) -> list[Example]:
    """Replace each example's reports with those that the product's search finds."""
    reports = {report.id: report for report in corpus}
    documents = [Document(r.id, r.text, r.title) for r in reports.values()]
    with tempfile.TemporaryDirectory() as folder:
        index = EmbeddedIndex(Path(folder) / "index", lambda: documents)
        found = index.search([Query(example.case.claim) for example in examples])
    return [
        replace(example, case=Case(example.case.claim, tuple(reports[id_] for id_ in ids)))
        for example, ids in zip(examples, found, strict=True)
    ]


def misplaced(example: Example, reports: Sequence[Report]) -> Example:
    """The same claim beside reports that are about something else."""
    case = Case(example.case.claim, tuple(r for r in reports if r.id not in (example.own or ())))
    return Example("unrelated", case, Verdict.NOT_ENOUGH_EVIDENCE, frozenset())


class MarkedSplit(NamedTuple):
    """The training claims that have marks of ours, and the rest."""

    marked: list[Example]
    unmarked: list[Example]


def marked_split(data: Path, name: str) -> MarkedSplit:
    examples = with_marks(read_split(data, name, "train")[0], MARKS / f"{name}.txt")
    return MarkedSplit([e for e in examples if e.evidence], [e for e in examples if not e.evidence])


def _articles(examples: Sequence[Example]) -> list[Report]:
    return [report for example in examples for report in example.case.reports]


def partly_searched(examples: Sequence[Example], others: Sequence[Example]) -> list[Example]:
    # Among few articles, a neighbour is on the same topic but seldom about the same claim.
    mixed, part = list(examples), slice(None, None, SEARCHED_EVERY)
    mixed[part] = retrieved(mixed[part], _articles([*others[-NEIGHBOURS:], *mixed[part]]))
    return mixed


def by_rating(examples: Sequence[Example], share: float) -> list[Example]:
    return [
        example
        for rating, count in RATINGS.items()
        for example in [each for each in examples if each.rating == rating][: int(count * share)]
    ]


def strays(examples: Sequence[Example], share: float) -> list[Example]:
    """Claims beside other claims' articles: near ones (but the nearest may settle it), or any."""
    corpus = _articles(examples[-NEIGHBOURS:])
    # The claims are taken from before the neighbours, so that none finds its own article.
    found = retrieved(examples[-2 * NEIGHBOURS :][: int(STRAYS * share)], corpus)
    return [
        *(misplaced(each, each.case.reports[1:2]) for each in found[0::3]),
        *(misplaced(each, each.case.reports[2:]) for each in found[1::3]),
        *(misplaced(each, corpus[i : i + 1]) for i, each in enumerate(found[2::3])),
    ]


def searched_set(data: Path, name: str, split: str) -> list[Example]:
    examples, reports = read_split(data, name, split)
    return retrieved(examples, reports.values())


def stance_groups(data: Path, seed: int) -> list[Example]:
    """Cases of one to three labelled passages about one claim, each passage a report."""
    rng = random.Random(seed)
    by_claim = defaultdict(list)
    lines = gzip.decompress((data / "stance" / "train.jsonl.gz").read_bytes()).splitlines()
    for number, record in enumerate(map(json.loads, lines), 1):
        if len(record["evidence"]) < 450:
            passage = Report(f"s{number}", record["evidence"]), Stance(record["stance"])
            by_claim[record["claim"].strip()].append(passage)
    examples = []
    for claim, passages in by_claim.items():
        rng.shuffle(passages)
        group = passages[: rng.randint(1, 3)]
        evidence = tuple(GoldSpan(r.id, 0, len(r.text), stance) for r, stance in group)
        reports = tuple(report for report, _ in group)
        label = verdict_of({stance for _, stance in group})
        own = frozenset(report.id for report in reports)
        examples.append(Example("stance", Case(claim, reports), label, own, evidence))
    rng.shuffle(examples)
    return examples


def verdict_of(stances: set[Stance]) -> Verdict:
    if Stance.SUPPORTS in stances:
        return Verdict.MIXED if Stance.REFUTES in stances else Verdict.SUPPORTED
    return Verdict.REFUTED if Stance.REFUTES in stances else Verdict.NOT_ENOUGH_EVIDENCE


def made_up(data: Path, seed: int, share: float) -> list[Example]:
    """Contrasts, some of them around real claims so that their wording varies."""
    rng = random.Random(seed)
    real = []
    for name, count in (("fm2", 110), ("politifact", 70)):
        short = [e for e in read_split(data, name, "train")[0] if len(e.case.claim) < 140]
        real += rng.sample(short, int(count * share))
    return contrasts(seed, int(300 * share), real)

"""Running a labelled claims file through the product's pipeline."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from more_itertools import chunked

from claimdesk.domain import Claim, ClaimdeskError, InputError, Stance, Status, Verdict
from claimdesk.evaluation.scratch import queue_claims
from claimdesk.intake.claims import read_claims
from claimdesk.intake.gold import GoldSpan, every_row, gold_of
from claimdesk.intake.reports import read_reports
from claimdesk.services.desk import Desk
from claimdesk.services.indexing import REPORTS_PER_COMMIT, store_reports
from claimdesk.services.results import Result, stream_results
from claimdesk.storage import reports


@dataclass(frozen=True, slots=True)
class Example:
    claim: Claim
    label: Verdict | None
    evidence: tuple[GoldSpan, ...] = ()
    explanation: str | None = None


@dataclass(frozen=True, slots=True)
class Outcome:
    example: Example
    result: Result


def read_examples(path: Path, limit: int | None = None) -> list[Example]:
    """Read a file's claims, or a seeded sample of them."""
    claims = list(every_row(path, read_claims(path)))
    if limit is not None and limit < len(claims):
        claims = random.Random(0).sample(claims, limit)
    examples = [_example(claim) for claim in claims]
    if not any(example.label or example.evidence for example in examples):
        raise InputError(f"No claim in {path.name} has a `label` or gold `evidence`.")
    return examples


def searching_all_reports(examples: Sequence[Example]) -> list[Example]:
    return [replace(each, claim=replace(each.claim, reports=None)) for each in examples]


def with_swapped_reports(examples: Sequence[Example]) -> list[Example]:
    """Give each claim the reports of another that shares none with it."""
    shuffler = random.Random(0)
    given = [each.claim.reports for each in examples if each.claim.reports]
    swapped = []
    for each in examples:
        own = set(each.claim.reports or ())
        others = [ids for ids in given if own.isdisjoint(ids)]
        if not others:
            raise InputError("Swapping needs claims that each name their own `reports`.")
        claim = replace(each.claim, reports=shuffler.choice(others))
        swapped.append(Example(claim, Verdict.NOT_ENOUGH_EVIDENCE))
    return swapped


def run_examples(
    desk: Desk, examples: Sequence[Example], corpus: Path, wait: Callable[[Desk], None]
) -> list[Outcome]:
    """`wait` works the desk's queue until it is empty."""
    _store_corpus(desk, examples, corpus)
    # Only the text, the date and the report ids go in; the gold fields stay here.
    queue_claims(
        desk,
        (
            Claim(each.claim.text, str(n), date=each.claim.date, reports=each.claim.reports)
            for n, each in enumerate(examples)
        ),
    )
    wait(desk)
    outcomes = [Outcome(examples[int(result["id"])], result) for result in stream_results(desk)]
    if failed := [each for each in outcomes if each.result["status"] != Status.DONE]:
        raise ClaimdeskError(
            f"{len(failed)} claims failed, so there are no figures. {failed[0].result['error']}"
        )
    return outcomes


def _store_corpus(desk: Desk, examples: Sequence[Example], corpus: Path) -> None:
    named = {report_id for each in examples for report_id in each.claim.reports or ()}
    searched = any(each.claim.reports is None for each in examples)
    wanted = (r for r in every_row(corpus, read_reports(corpus)) if searched or r.id in named)
    for some in chunked(wanted, REPORTS_PER_COMMIT):
        store_reports(desk, some)
    with desk.database.read() as connection:
        if missing := named - reports.existing(connection, named):
            raise InputError(
                f"{corpus.name} lacks the report {min(missing)!r}, which a claim names."
            )


def _example(claim: Claim) -> Example:
    gold = gold_of(claim)
    sided = tuple(span for span in gold.evidence if span.stance is not Stance.NEUTRAL)
    return Example(claim, Verdict(gold.label) if gold.label else None, sided, gold.explanation)

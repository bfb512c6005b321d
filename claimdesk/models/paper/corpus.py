"""The claims that the shipped paper weights are trained on."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from claimdesk.domain import Case
from claimdesk.models.training.corpora import read_split, retrieved
from claimdesk.models.training.examples import Example

# ExClaim uses only true and false. Half-true gives CofCED its third label, as in RAWFC.
RATINGS = {"true": 700, "false": 700, "half-true": 100}
# Its lemmatised text is no input for BART, so only CofCED learns from it.
RAWFC = "rawfc"
# Time grows with length, so the longest articles are left out.
MAX_ARTICLE_CHARACTERS = 6_000


def politifact(data: Path, seed: int, share: float = 1) -> list[Example]:
    everything, _ = read_split(data, "politifact", "train")
    random.Random(seed).shuffle(everything)
    usable = [e for e in everything if len(e.case.reports[0].text) <= MAX_ARTICLE_CHARACTERS]
    groups = [
        [example for example in usable if example.rating == rating][: max(1, int(count * share))]
        for rating, count in RATINGS.items()
    ]
    return [example for group in groups for example in group]


def with_neighbours(examples: Sequence[Example], count: int, every: int = 1) -> list[Example]:
    """Add other claims' reports, found by BM25, to every so many examples.

    These sets have one report a claim, which leaves report selection nothing to learn from.
    """
    corpus = [report for example in examples for report in example.case.reports]
    result = list(examples)
    for place, found in enumerate(retrieved(examples[::every], corpus)):
        own = examples[place * every].case
        others = [report for report in found.case.reports if report not in own.reports][:count]
        result[place * every] = replace(found, case=Case(own.claim, (*own.reports, *others)))
    return result


def public_examples(data: Path, seed: int, share: float = 1) -> list[Example]:
    rawfc, _ = read_split(data, RAWFC, "train")
    sets = (politifact(data, seed, share), rawfc[: max(1, int(len(rawfc) * share))])
    return [example for each in sets for example in with_neighbours(each, count=1, every=5)]

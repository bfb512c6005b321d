"""What a rebuild learns from: the examples of each step, and the reader's lessons from them."""

import random
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from claimdesk.models.cofced import CofCED
from claimdesk.models.reader import Reader
from claimdesk.models.training import corpora
from claimdesk.models.training.encoding import EncodedExample
from claimdesk.models.training.examples import Example
from claimdesk.models.training.interviews import interviews
from claimdesk.models.training.lessons import Lesson, View, lessons, lessons_by_words
from claimdesk.models.training.stories import stories
from claimdesk.models.training.written import written

RANKED_ARTICLES, STANCE_CLAIMS, STORIES = 450, 700, 150
# One in so many fm2 claims is also shown without its evidence.
WITHHELD_EVERY = 6


class Courses:
    """`share` takes that part of every set, for a trial."""

    def __init__(self, data: Path, seed: int, share: float = 1) -> None:
        self.data, self.seed, self.share = data, seed, share

    def _part[Item](self, items: Sequence[Item]) -> list[Item]:
        return list(items[: int(len(items) * self.share)])

    def _shuffled[Item](self, items: Sequence[Item]) -> list[Item]:
        return random.Random(self.seed).sample(items, len(items))

    @cached_property
    def _politifact(self) -> corpora.MarkedSplit:
        marked, rest = map(self._shuffled, corpora.marked_split(self.data, "politifact"))
        return corpora.MarkedSplit(self._part(corpora.partly_searched(marked, rest)), rest)

    @cached_property
    def _rawfc(self) -> corpora.MarkedSplit:
        return corpora.MarkedSplit(*map(self._part, corpora.marked_split(self.data, "rawfc")))

    @cached_property
    def _marked_by_people(self) -> list[Example]:
        return [
            *self._part(corpora.searched_set(self.data, "fm2", "train")),
            *self._part(corpora.searched_set(self.data, "climate", "train")),
            *self._part(corpora.read_split(self.data, "wice", "train")[0]),
        ]

    def _short_cases(self, seed: int) -> list[Example]:
        """Those that each seed draws or writes afresh."""
        count = int(STORIES * self.share)
        return [
            *self._part(corpora.stance_groups(self.data, seed)[:STANCE_CLAIMS]),
            *corpora.made_up(self.data, seed, self.share),
            *stories(seed, count),
            *interviews(seed, count),
        ]

    def for_ranker(self) -> list[Example]:
        # The selector needs most articles to be new to the ranker, as they are in use.
        return self._marked_by_people + self._politifact.marked[: int(RANKED_ARTICLES * self.share)]

    def primer(self, reader: Reader) -> list[Lesson]:
        """The reader's first course: marked evidence among sentences that share words with it."""
        examples = [
            *self._marked_by_people,
            *self._politifact.marked,
            *self._rawfc.marked,
            *self._part(written(self.seed)),
            *self._short_cases(self.seed),
        ]
        fm2 = [example for example in examples if example.source == "fm2"]
        withheld = lessons_by_words(fm2[::WITHHELD_EVERY], reader, View.WITHHELD)
        return self._shuffled(lessons_by_words(examples, reader, View.LABELLED) + withheld)

    def for_selector(self) -> list[Example]:
        return [
            *self._marked_by_people,
            *self._politifact.marked,
            *corpora.strays(self._politifact.unmarked, self.share),
            *self._rawfc.marked,
            *self._rawfc.unmarked,
            *self._part(written(self.seed + 1))[::2],
            *self._short_cases(self.seed + 1),
        ]

    def unmarked(self) -> list[Example]:
        rest = self._politifact.unmarked
        return corpora.partly_searched(self._shuffled(corpora.by_rating(rest, self.share)), rest)

    def practice(
        self, items: Sequence[EncodedExample], selector: CofCED, reader: Reader
    ) -> list[Lesson]:
        """The reader's second course: passages as the selector picks them."""
        fm2 = [item for item in items if item.example.source == "fm2"]
        withheld = lessons(fm2[1::WITHHELD_EVERY], selector, reader, View.WITHHELD)
        return self._shuffled(lessons(items, selector, reader) + withheld)

    def for_calibration(self) -> list[Example]:
        return [
            *self._part(corpora.read_split(self.data, "politifact", "dev")[0]),
            *self._part(corpora.searched_set(self.data, "fm2", "dev")),
            *self._part(corpora.searched_set(self.data, "climate", "dev")),
        ]

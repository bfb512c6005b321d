"""The first cut: from every sentence of every candidate report to a shortlist, by words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache

from claimdesk.domain import Case, Report
from claimdesk.intake.sentences import sentence_spans
from claimdesk.models.wording import FUNCTION_WORDS, copy_key

MAX_SENTENCES = 256
# The telling sentences of an article often share no word with the claim, so the best report
# is taken whole, up to this many.
FROM_BEST_REPORT = 56
# A rival has at least this share of the best report's match. The rest are weak, but fill any room
# that is left: a report in other words may be the one that contradicts the best.
RIVAL_REPORT = 0.6
# The sentences of weak reports, beside a short best report and beside an article.
FROM_WEAK_REPORTS, FROM_WEAK_REPORTS_BESIDE_ARTICLE = 64, 12
ARTICLE_SENTENCES = 15
SHORTEST_ALONE, SETTING_CHARACTERS = 30, 80
MAX_TITLE_CHARACTERS = 120
# Enough for some 50 million characters of reports.
CACHED_BYTES = 64_000_000

# A word's first five letters, less a plural s, stand for its stem.
_STEM = re.compile(r"(\w{3,4}(?=s\b)|\w{1,5})\w*")
_COMMON_STEMS = frozenset(word for word in FUNCTION_WORDS if len(word) < 5) | {"thi", "doe", "s"}


@dataclass(frozen=True, slots=True)
class Sentence:
    report: Report
    number: int
    report_length: int
    start: int
    end: int
    # Shares of the claim's weighted words: in the sentence, with the title, and in the report.
    match: float
    titled_match: float
    report_match: float

    @property
    def title(self) -> str:
        return " ".join((self.report.title or "")[:MAX_TITLE_CHARACTERS].split())

    @property
    def text(self) -> str:
        return self.report.text[self.start : self.end]

    @property
    def asks(self) -> bool:
        return self.report.text[self.end - 1] == "?"

    @property
    def wording(self) -> str:
        """What a copy must share. A question, or a reply as short as "No", takes in its setting."""
        if self.asks:
            return self.report.text[self.start : self.end + SETTING_CHARACTERS]
        if self.end - self.start < SHORTEST_ALONE:
            return self.report.text[max(0, self.start - SETTING_CHARACTERS) : self.end]
        return self.text


@dataclass(frozen=True, slots=True)
class _Analysis:
    spans: np.ndarray
    # One entry for each distinct stem of each sentence: its hash, and the sentence's number.
    stems: np.ndarray
    owners: np.ndarray

    @property
    def size(self) -> int:
        return min(self.spans.nbytes + self.stems.nbytes + self.owners.nbytes + 700, CACHED_BYTES)


def has_one_article(shortlist: Sequence[Sentence]) -> bool:
    """Whether the best report is a full article, and has no rival."""
    best = shortlist[0]
    rivals = {s.report.id for s in shortlist if s.report_match >= RIVAL_REPORT * best.report_match}
    return best.report_length >= ARTICLE_SENTENCES and len(rivals) == 1


def _stems(text: str) -> set[str]:
    return set(_STEM.findall(text.lower())) - _COMMON_STEMS


class Shortlister:
    def __init__(self) -> None:
        self._cache: LRUCache = LRUCache(CACHED_BYTES, getsizeof=lambda entry: entry.size)

    def __call__(self, case: Case) -> list[Sentence]:
        """Return sentences grouped by report, best report first, each in reading order.

        Reports are ranked here afresh, so the order in which they arrive changes nothing.
        """
        distinct = {(r.text, r.title): r for r in sorted(case.reports, key=lambda r: r.id)[::-1]}
        analyses = {r: a for r in distinct.values() if len((a := self._analyse(r.text)).spans)}
        if not analyses:
            return []
        claim = sorted(_stems(case.claim))
        hits = {report: _hits(claim, analysis) for report, analysis in analyses.items()}
        found_in = np.sum([hit.sum(0) for hit in hits.values()], 0)
        weights = np.log1p((sum(map(len, hits.values())) + 20) / (found_in + 2))
        weights /= max(weights.sum(), 1e-9)

        matched = [_Match(r, analyses[r], hits[r], claim, weights) for r in analyses]
        best, *others = sorted(matched, key=lambda match: (-match.overall, match.report.id))
        rivals = [match for match in others if match.overall >= RIVAL_REPORT * best.overall]
        weak = others[len(rivals) :]
        is_article = len(best.order) >= ARTICLE_SENTENCES
        weak_room = FROM_WEAK_REPORTS_BESIDE_ARTICLE if is_article else FROM_WEAK_REPORTS
        first, rest = np.split(best.order, [FROM_BEST_REPORT])
        places = [
            *_strongest([(best, rest)], MAX_SENTENCES if rivals else FROM_BEST_REPORT // 2),
            *_strongest([(match, match.order) for match in rivals], MAX_SENTENCES),
            *_strongest([(match, match.order) for match in weak], weak_room),
        ]
        places.sort(key=lambda place: -place[0].titled[place[1]] - place[0].overall)
        places[:0] = [(best, number) for number in first.tolist()]
        kept = _without_copies(match.sentence(number) for match, number in places)
        return sorted(kept, key=lambda s: (-s.report_match, s.report.id, s.number))

    def _analyse(self, text: str) -> _Analysis:
        key = len(text), hash(text)
        if (analysis := self._cache.get(key)) is None:
            spans = sentence_spans(text)
            stems = [_stems(text[start:end]) for start, end in spans]
            analysis = _Analysis(
                np.array(spans, np.int32),
                np.fromiter((hash(stem) for each in stems for stem in each), np.int64),
                np.repeat(np.arange(len(spans), dtype=np.int32), [len(each) for each in stems]),
            )
            self._cache[key] = analysis
        return analysis


def _hits(claim: list[str], analysis: _Analysis) -> np.ndarray:
    """Return a [sentences, claim stems] table of which sentence has which stem."""
    hits = np.zeros((len(analysis.spans), len(claim)), bool)
    for column, stem in enumerate(claim):
        hits[analysis.owners[analysis.stems == hash(stem)], column] = True
    return hits


class _Match:
    """How well a report, and each of its sentences, matches the claim."""

    def __init__(
        self,
        report: Report,
        analysis: _Analysis,
        hits: np.ndarray,
        claim: list[str],
        weights: np.ndarray,
    ) -> None:
        self.report, self.spans = report, analysis.spans
        title = _stems(report.title or "")
        in_title = np.array([stem in title for stem in claim], bool)
        self.own = np.einsum("ij,j", hits, weights)
        self.titled = np.einsum("ij,j", hits | in_title, weights)
        # BM25's saturation and length penalty, counted in sentences.
        counts = hits.sum(0) + 2 * in_title
        saturated = (counts / (counts + 0.4 + len(hits) / 60)) @ weights
        self.overall = float(saturated + self.titled.max()) / 2
        in_context = self.own.copy()
        in_context[1:] += self.own[:-1] / 2
        # The numbers of its best sentences, best first.
        self.order = np.argsort(-in_context, kind="stable")[:MAX_SENTENCES]

    def sentence(self, number: int) -> Sentence:
        start, end = self.spans[number].tolist()
        shares = float(self.own[number]), float(self.titled[number]), self.overall
        return Sentence(self.report, number, len(self.spans), start, end, *shares)


def _strongest(offers: list[tuple[_Match, np.ndarray]], limit: int) -> list[tuple[_Match, int]]:
    """Return the best of the sentences that each report offers by number."""
    if not offers:
        return []
    scores = np.concatenate([match.titled[numbers] + match.overall for match, numbers in offers])
    owners = np.repeat(np.arange(len(offers)), [len(numbers) for _, numbers in offers])
    numbers = np.concatenate([numbers for _, numbers in offers])
    kept = np.argsort(-scores, kind="stable")[:limit]
    return [(offers[owners[index]][0], int(numbers[index])) for index in kept]


def _without_copies(sentences: Iterable[Sentence]) -> list[Sentence]:
    kept: dict[object, Sentence] = {}
    for sentence in sentences:
        if _STEM.search(sentence.text):
            kept.setdefault((sentence.asks, copy_key(sentence.wording)), sentence)
        if len(kept) == MAX_SENTENCES:
            break
    return list(kept.values())

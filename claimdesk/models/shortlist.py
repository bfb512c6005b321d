"""The first cut: from every sentence of every candidate report to some tens, by words alone."""

import re
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache

from claimdesk.domain import Case, Report
from claimdesk.intake.sentences import sentence_spans
from claimdesk.models.wording import FUNCTION_WORDS, words

# Short reports leave room for more sentences than an article, which is long enough to suffice.
MAX_SENTENCES, MAX_SHORT_REPORT_SENTENCES = 88, 144
# The telling sentences of an article often share no word with the claim, so the best report
# is taken whole, up to this many.
FROM_BEST_REPORT = 56
# A report is dropped below this share of the best report's match.
WEAKEST_REPORT = 0.3
ARTICLE_SENTENCES = 15
SHORTEST_COPY_WORDS = 6
CACHED_CHARACTERS = 16_000_000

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
    def in_article(self) -> bool:
        return self.report_length >= ARTICLE_SENTENCES

    @property
    def text(self) -> str:
        return self.report.text[self.start : self.end]


@dataclass(frozen=True, slots=True)
class _Analysis:
    spans: np.ndarray
    # One entry for each distinct stem of each sentence: its hash, and the sentence's number.
    stems: np.ndarray
    owners: np.ndarray
    size: int


def _stems(text: str) -> set[str]:
    return set(_STEM.findall(text.lower())) - _COMMON_STEMS


class Shortlister:
    def __init__(self) -> None:
        self._cache: LRUCache = LRUCache(CACHED_CHARACTERS, getsizeof=lambda entry: entry.size)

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
        found_in = sum(hit.sum(0) for hit in hits.values())
        weights = np.log1p((sum(map(len, hits.values())) + 20) / (found_in + 2))
        weights /= max(weights.sum(), 1e-9)

        matched = [_match(r, analyses[r], hits[r], claim, weights) for r in analyses]
        matched.sort(key=lambda report: (-report[0].report_match, report[0].report.id))
        floor = WEAKEST_REPORT * matched[0][0].report_match
        others = matched[0][FROM_BEST_REPORT:] + [
            sentence for report in matched[1:] for sentence in report
            if sentence.report_match >= floor
        ]  # fmt: skip
        others.sort(key=lambda sentence: -sentence.titled_match - sentence.report_match)
        limit = max(MAX_SENTENCES, MAX_SHORT_REPORT_SENTENCES - 2 * len(matched[0]))
        kept = _without_copies(matched[0][:FROM_BEST_REPORT] + others, limit)
        return sorted(kept, key=lambda s: (-s.report_match, s.report.id, s.number))

    def _analyse(self, text: str) -> _Analysis:
        if (analysis := self._cache.get(text)) is None:
            spans = sentence_spans(text)
            stems = [_stems(text[start:end]) for start, end in spans]
            analysis = _Analysis(
                np.array(spans, np.int32),
                np.fromiter((hash(stem) for each in stems for stem in each), np.int64),
                np.repeat(np.arange(len(spans), dtype=np.int32), [len(each) for each in stems]),
                size=min(len(text) + 500, CACHED_CHARACTERS),
            )
            self._cache[text] = analysis
        return analysis


def _hits(claim: list[str], analysis: _Analysis) -> np.ndarray:
    """Return a [sentences, claim stems] table of which sentence has which stem."""
    hits = np.zeros((len(analysis.spans), len(claim)), bool)
    for column, stem in enumerate(claim):
        hits[analysis.owners[analysis.stems == hash(stem)], column] = True
    return hits


def _match(
    report: Report, analysis: _Analysis, hits: np.ndarray, claim: list[str], weights: np.ndarray
) -> list[Sentence]:
    """Return a report's best sentences, best first."""
    title = _stems(report.title or "")
    in_title = np.array([stem in title for stem in claim], bool)
    match, titled = np.einsum("ij,j", hits, weights), np.einsum("ij,j", hits | in_title, weights)
    # BM25's saturation and length penalty, counted in sentences.
    counts = hits.sum(0) + 2 * in_title
    overall = (counts / (counts + 0.4 + len(hits) / 60)) @ weights
    report_match = float(overall + titled.max()) / 2
    in_context = match.copy()
    in_context[1:] += match[:-1] / 2
    return [
        Sentence(report, number, len(hits), start, end, match[number], titled[number], report_match)
        for number in np.argsort(-in_context, kind="stable")[:MAX_SENTENCES].tolist()
        for start, end in [analysis.spans[number].tolist()]
    ]


def _without_copies(sentences: list[Sentence], limit: int) -> list[Sentence]:
    kept: dict[object, Sentence] = {}
    for sentence in sentences:
        wording = tuple(words(sentence.text))
        if wording:
            kept.setdefault(wording if len(wording) >= SHORTEST_COPY_WORDS else sentence, sentence)
        if len(kept) == limit:
            break
    return list(kept.values())

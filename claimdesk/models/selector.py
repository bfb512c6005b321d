"""The default profile's use of CofCED: what it is told of each sentence, and what it picks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import torch
from more_itertools import chunked
from torch import Tensor

from claimdesk.domain import Scores, Verdict
from claimdesk.models import cofced, ranker, wording
from claimdesk.models.shortlist import Sentence, has_one_article

CONFIG = cofced.Config(
    labels=tuple(Verdict),
    vector_width=ranker.WIDTH,
    width=128,
    threshold=0.001,
    long_memory=True,
    cue_width=23,
)
# With no sentence above this, the reports are about something else and nothing is read.
RELEVANT = 0.04
# A report with less than this share of the best one's match is most often about something else.
# Its sentences are read only above this score, which one in twenty unrelated sentences of the
# written cases reach, and five in six of those that take a side.
FAINT_REPORT, FAINT_SCORE = 0.3, 0.1
MAX_PICKS = 14
CLAIMS_PER_BATCH = 16
# Stands for the cross-encoder's logit where it did not read a sentence, and is about its lowest.
UNREAD_LOGIT = -11.5
# About one in a hundred reports with gold evidence has no sentence above either of these.
SUBJECT_COSINE, SUBJECT_MATCH = 0.4, 0.4
# The weights of CofCED and the ranker in what is read. Short or rival reports give CofCED little
# context, so there the ranker has the larger say.
SAY, SAY_IN_ARTICLE = (0.4, 1), (1, 0.25)


@dataclass(frozen=True, slots=True)
class Pick:
    sentence: Sentence
    scores: Scores
    # The ranker's relevance, less that of its best sentence.
    nearness: float = 0
    # Whether any sentence of its report comes close to the claim.
    on_subject: bool = True


@dataclass(frozen=True, slots=True)
class Ranked:
    """A claim, its shortlist, and the ranker's output for them."""

    claim: str
    sentences: list[Sentence]
    tensors: ranker.Encoded

    @property
    def report_sizes(self) -> list[int]:
        return [len(list(group)) for _, group in groupby(self.sentences, lambda s: s.report.id)]

    @property
    def cosines(self) -> Tensor:
        return self.tensors["vectors"][1:].float() @ self.tensors["vectors"][0].float()

    @property
    def cross_logits(self) -> Tensor:
        logits = torch.full((len(self.sentences),), UNREAD_LOGIT)
        return logits.index_copy(0, self.tensors["crossed"], self.tensors["cross"])

    @property
    def relevance(self) -> Tensor:
        return ranker.relevance(self.tensors["promise"], self.cross_logits)


def _word_cues(claim: str, sentence: Sentence, best_report: float) -> list[float]:
    text = sentence.text
    return [
        2 * sentence.match,
        2 * sentence.titled_match,
        2 * sentence.report_match,
        4 * (sentence.report_match - best_report),
        2 * wording.restated_share(claim, text),
        (sentence.number + 1) / sentence.report_length,
        math.log(sentence.report_length) / 2 - 1,
        sentence.number == 0,
        math.log(len(text)) - 4.5,
        sentence.asks,
        any(map(str.isdigit, text)),
        *(bool(cue.search(text)) for cue in (wording.NEGATION, wording.DISPUTES, wording.CONFIRMS)),
    ]


def model_input(ranked: Ranked) -> cofced.Input:
    vectors, promise = ranked.tensors["vectors"].float(), ranked.tensors["promise"]
    cosines, logits, relevance = ranked.cosines, ranked.cross_logits, ranked.relevance
    model_cues = [
        3 * cosines - 1,
        3 * (cosines - cosines.max()),
        3 * (promise - promise.max()),
        logits / 5,
        torch.zeros_like(logits).index_fill(0, ranked.tensors["crossed"], 1),
        logits.max().expand_as(logits) / 5,
        relevance.log_softmax(0) / 2 + 2,
        4 * relevance.softmax(0),
        2 / (relevance.argsort(descending=True, stable=True).argsort() + 1),
    ]
    best_report = ranked.sentences[0].report_match
    word_cues = torch.tensor([_word_cues(ranked.claim, s, best_report) for s in ranked.sentences])
    rows = torch.cat([4 * vectors[1:], torch.stack(model_cues, 1), word_cues.float()], 1)
    return cofced.Input(4 * vectors[0], rows.split(ranked.report_sizes))


def _need(ranked: Ranked, overall: list[float], nearness: Tensor) -> list[float]:
    """Return how much the reader needs each sentence."""
    sentences = ranked.sentences
    own_say, ranker_say = SAY_IN_ARTICLE if has_one_article(sentences) else SAY
    need = (torch.tensor(overall) ** own_say * (ranker_say * nearness).exp()).tolist()
    # A sentence that repeats the claim is what "That is false" refers to, and the sentence after
    # a relevant one may be its answer. Both are read even if they would be poor evidence alone.
    nearest = int((ranked.cosines + torch.tensor([s.match for s in sentences])).argmax())
    echoes = wording.restated_share(ranked.claim, sentences[nearest].text) >= wording.RESTATES
    if overall[nearest] and echoes:
        need[nearest] = max(need)
    for index, (before, sentence) in reversed(list(enumerate(pairwise(sentences), 1))):
        if before.report.id != sentence.report.id or before.number + 1 != sentence.number:
            continue
        if before.asks:
            # Neither a question nor its answer makes sense without the other.
            need[index - 1] = need[index] = max(need[index - 1], need[index])
        elif index - 1 == nearest and echoes:
            need[index] = max(need[index], need[nearest] / 3)
        elif need[index - 1] > 0.2 or index - 1 == nearest:
            need[index] = max(need[index], need[index - 1] / 10)
    return need


def scores_of(row: Tensor) -> Scores:
    return Scores(*(round(score, 4) for score in row.tolist()))


def _picks(ranked: Ranked, scores: Tensor, selected: Tensor) -> list[Pick]:
    """`scores` is [sentences, the fields of Scores]."""
    matches = torch.tensor([sentence.report_match for sentence in ranked.sentences])
    readable = (matches >= FAINT_REPORT * matches.max()) | (scores[:, -1] > FAINT_SCORE)
    overall = (scores[:, -1] * (selected & readable)).tolist()
    if max(overall) < RELEVANT:
        return []
    relevance = ranked.relevance
    nearness = relevance - relevance.max()
    need = _need(ranked, overall, nearness)
    subject = {
        sentence.report.id
        for sentence, cosine in zip(ranked.sentences, ranked.cosines.tolist(), strict=True)
        if cosine > SUBJECT_COSINE or sentence.titled_match > SUBJECT_MATCH
    }
    needed = sorted((i for i in range(len(need)) if need[i]), key=lambda index: -need[index])
    picks = []
    for index in needed[:MAX_PICKS]:
        sentence = ranked.sentences[index]
        on_subject = sentence.report.id in subject
        picks.append(Pick(sentence, scores_of(scores[index]), float(nearness[index]), on_subject))
    return picks


@torch.no_grad()
def select(model: cofced.CofCED, cases: Sequence[Ranked]) -> list[list[Pick]]:
    """Return each claim's sentences worth reading, most needed first."""
    picks: list[list[Pick]] = []
    for batch in chunked(cases, CLAIMS_PER_BATCH):
        output = model([model_input(ranked) for ranked in batch])
        sizes = torch.tensor([size for ranked in batch for size in ranked.report_sizes])
        real = torch.arange(output.visited.shape[1]) < sizes[:, None]
        counts = [len(ranked.sentences) for ranked in batch]
        scores, selected = output.scores[real].split(counts), output.selected[real].split(counts)
        picks += map(_picks, batch, scores, selected, strict=True)
    return picks

"""The default profile's use of CofCED: what it is told of each sentence, and what it picks."""

import math
from dataclasses import dataclass
from itertools import groupby

import torch
from torch import Tensor

from claimdesk.domain import Scores, Verdict
from claimdesk.models import cofced, wording
from claimdesk.models.encoders import Encoded
from claimdesk.models.shortlist import Sentence

CONFIG = cofced.Config(
    labels=tuple(Verdict),
    vector_width=384,
    width=128,
    threshold=0.01,
    long_memory=True,
    cue_width=20,
    cross_width=384,
)
# With no sentence above this, the reports are about something else and nothing is read.
RELEVANT = 0.04
MAX_PICKS = 14
# The cross-encoder's logit when it did not read a sentence; it gives the same to nonsense.
UNRELATED_LOGIT = -11.5
# About one in a hundred reports with gold evidence has no sentence above either of these.
SUBJECT_COSINE, SUBJECT_LOGIT = 0.4, -4


@dataclass(frozen=True, slots=True)
class Pick:
    sentence: Sentence
    scores: Scores
    # The cross-encoder's logit, less that of the sentence nearest the claim.
    nearness: float = 0
    # Whether any sentence of its report comes close to the claim.
    on_subject: bool = True


def report_sizes(sentences: list[Sentence]) -> list[int]:
    return [len(list(group)) for _, group in groupby(sentences, lambda s: s.report.id)]


def _cosines(encoded: Encoded) -> Tensor:
    return encoded["vectors"][1:].float() @ encoded["vectors"][0].float()


def _cross_logits(encoded: Encoded) -> Tensor:
    logits = torch.full((len(encoded["vectors"]) - 1,), UNRELATED_LOGIT)
    return logits.index_copy(0, encoded["crossed"], encoded["cross"][:, 0].float())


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
        text.endswith("?"),
        any(character.isdigit() for character in text),
        *(bool(cue.search(text)) for cue in (wording.NEGATION, wording.DISPUTES, wording.CONFIRMS)),
    ]


def model_input(claim: str, sentences: list[Sentence], encoded: Encoded) -> cofced.Input:
    vectors = encoded["vectors"].float()
    cosines, logits = _cosines(encoded), _cross_logits(encoded)
    ranks = logits.argsort(descending=True, stable=True).argsort()
    model_cues = [
        3 * cosines - 1,
        3 * (cosines - cosines.max()),
        logits / 5,
        (logits - logits.max()) / 5,
        logits.max().expand_as(logits) / 5,
        2 / (ranks + 1),
    ]
    word_cues = torch.tensor(
        [_word_cues(claim, s, sentences[0].report_match) for s in sentences]
    ).float()
    states = torch.zeros(len(sentences), CONFIG.cross_width)
    states[encoded["crossed"]] = encoded["cross"][:, 1:].float() / 4
    rows = torch.cat([4 * vectors[1:], torch.stack(model_cues, 1), word_cues, states], 1)
    return cofced.Input(4 * vectors[0], rows.split(report_sizes(sentences)))


def _need(sentences: list[Sentence], overall: list[float], logits: Tensor) -> list[float]:
    """Return how much the reader needs each sentence."""
    need = list(overall)
    if not sentences[0].in_article:
        # Short reports give CofCED little context, so the cross-encoder has a larger say.
        nearness = (0.4 * (logits - logits.max())).exp().tolist()
        need = [chance * near for chance, near in zip(overall, nearness, strict=True)]
    # The sentence most like the claim is what "That is false" refers to, and the sentence after
    # a relevant one may be its answer. Both are read even if they would be poor evidence alone.
    nearest = int(logits.argmax())
    if overall[nearest]:
        need[nearest] = max(need)
    for index in range(len(sentences) - 1, 0, -1):
        before, sentence = sentences[index - 1], sentences[index]
        follows = before.report.id == sentence.report.id and before.number + 1 == sentence.number
        if follows and (need[index - 1] > 0.2 or index - 1 == nearest):
            need[index] = max(need[index], need[index - 1] / 8, overall[index] / 2)
    return need


@torch.no_grad()
def select(
    model: cofced.CofCED, claim: str, sentences: list[Sentence], encoded: Encoded
) -> list[Pick]:
    """Return the sentences worth reading, most needed first, each wording once."""
    output = model([model_input(claim, sentences, encoded)])
    real = torch.arange(output.visited.shape[1]) < torch.tensor(report_sizes(sentences))[:, None]
    overall = (output.sentence_logits.sigmoid() * output.selected)[real].tolist()
    if max(overall) < RELEVANT:
        return []
    features = torch.cat([output.features, output.sentence_logits[..., None]], 2)[real].sigmoid()
    # The fourth term is a penalty: with none, a sentence is wholly new.
    features[:, 3] = (2 * features[:, 3]).clamp_max(1)

    logits = _cross_logits(encoded)
    need = _need(sentences, overall, logits)
    close = (_cosines(encoded) > SUBJECT_COSINE) | (logits > SUBJECT_LOGIT)
    subject = {s.report.id for s, is_close in zip(sentences, close, strict=True) if is_close}
    picks: list[Pick] = []
    for index in sorted(range(len(need)), key=lambda i: -need[i]):
        if not need[index] or len(picks) == MAX_PICKS:
            break
        sentence = sentences[index]
        if not any(wording.is_copy(sentence.text, pick.sentence.text) for pick in picks):
            scores = Scores(*(round(score, 4) for score in features[index].tolist()))
            nearness = float(logits[index] - logits.max())
            picks.append(Pick(sentence, scores, nearness, sentence.report.id in subject))
    return picks

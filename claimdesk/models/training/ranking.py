"""Training the ranker: its skimmer imitates the whole encoder, then both learn what is evidence."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import torch
from more_itertools import chunked
from torch import Tensor, nn
from tqdm import tqdm

from claimdesk.models.encoders import SentenceEncoder
from claimdesk.models.ranker import Candidates, Ranker, relevance

TEXTS_PER_STEP, CLAIMS_PER_STEP = 128, 10
IMITATION_EPOCHS, SKIM_EPOCHS, CROSS_EPOCHS = 2, 2, 3
IMITATION_RATE, RANKING_RATE = 3e-3, 1e-3
WARM_UP_STEPS = 20
# A step ranks a claim's evidence among this many of its most promising sentences.
RIVALS = 20
SHARPNESS = 12
# The cross-encoder ends up surer than new claims warrant, so in use it has less say than this.
CROSS_SAY_IN_TRAINING = 0.4
# How strongly the skimmer is held to the whole encoder while it learns to rank.
ANCHOR = 5


@dataclass(frozen=True, slots=True)
class Ranking:
    candidates: Candidates
    # How far each sentence is evidence, from 0 to 1.
    marks: Tensor


def _descend(
    name: str,
    loss: Callable[[list], Tensor],
    parameters: Iterable[nn.Parameter],
    batches: Sequence[list],
    rate: float,
) -> None:
    trained = list(parameters)
    optimizer = torch.optim.AdamW(trained, rate, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min(1, (step + 1) / WARM_UP_STEPS) * (1 - step / len(batches))
    )
    for batch in tqdm(batches, name):
        optimizer.zero_grad()
        loss(batch).backward()
        nn.utils.clip_grad_norm_(trained, 1)
        optimizer.step()
        schedule.step()


def _batches(items: Sequence, size: int, epochs: int, rng: random.Random) -> list[list]:
    order = [item for _ in range(epochs) for item in rng.sample(items, len(items))]
    return list(chunked(order, size))


@dataclass(frozen=True, slots=True)
class _Contest:
    """A claim's evidence and its nearest rivals."""

    claim: str
    texts: list[str]
    words: Tensor
    promise: Tensor
    shares: Tensor

    def loss(self, scores: Tensor) -> Tensor:
        return -(scores.log_softmax(0) @ self.shares)


class _Vectors:
    """An encoder's vectors, as it stands now, for every text of the rankings."""

    @torch.no_grad()
    def __init__(self, encoder: SentenceEncoder, rankings: Sequence[Ranking]) -> None:
        every = (text for r in rankings for text in (r.candidates.claim, *r.candidates.texts))
        self.places = {text: place for place, text in enumerate(dict.fromkeys(every))}
        parts = tqdm(list(chunked(self.places, 4096)), "vectors")
        self.rows = torch.cat([encoder.encode(part).half().cpu() for part in parts])

    def __getitem__(self, texts: Sequence[str]) -> Tensor:
        return self.rows[[self.places[text] for text in texts]].float()


@torch.no_grad()
def _contests(ranker: Ranker, rankings: Sequence[Ranking], vectors: _Vectors) -> list[_Contest]:
    contests = []
    for ranking in rankings:
        each, marks = ranking.candidates, ranking.marks
        promise = ranker.tuning.promise(vectors[[each.claim]][0], vectors[each.texts], each.words)
        best = promise.argsort(descending=True, stable=True)[:RIVALS]
        kept = torch.cat([best, marks.nonzero()[:, 0]]).unique()
        shares = marks / marks.sum().clamp_min(1)
        columns = (c[kept].to(ranker.cross.runtime.device) for c in (each.words, promise, shares))
        contests.append(_Contest(each.claim, [each.texts[i] for i in kept.tolist()], *columns))
    return contests


def train_skimmer(
    ranker: Ranker, rankings: Sequence[Ranking], teacher: SentenceEncoder, seed: int
) -> None:
    rng, tuning, skimmer = random.Random(seed), ranker.tuning, ranker.skimmer
    taught = _Vectors(teacher, rankings)

    def distance(batch: list[str], vectors: Tensor) -> Tensor:
        return 1 - (vectors * taught[batch].to(vectors.device)).sum(1).mean()

    def imitation(batch: list[str]) -> Tensor:
        return ANCHOR * distance(batch, skimmer.encode(batch))

    def ranking(batch: list[_Contest]) -> Tensor:
        flat = [text for each in batch for text in (each.claim, *each.texts)]
        vectors = skimmer.encode(flat)
        rows = vectors.split([len(each.texts) + 1 for each in batch])
        losses = [
            each.loss(SHARPNESS * tuning.promise(row[0], row[1:], each.words))
            for each, row in zip(batch, rows, strict=True)
        ]
        return torch.stack(losses).mean() + 2 * ANCHOR * distance(flat, vectors)

    trained = [*tuning.skim.parameters(), tuning.projection, tuning.evidence]
    batches = _batches(list(taught.places), TEXTS_PER_STEP, IMITATION_EPOCHS, rng)
    _descend("imitation", imitation, trained, batches, IMITATION_RATE)
    contests = _contests(ranker, rankings, _Vectors(skimmer, rankings))
    batches = _batches(contests, CLAIMS_PER_STEP, SKIM_EPOCHS, rng)
    _descend("skimmer", ranking, trained, batches, RANKING_RATE)


def train_cross_encoder(ranker: Ranker, rankings: Sequence[Ranking], seed: int) -> None:
    def ranking(batch: list[_Contest]) -> Tensor:
        logits = ranker.cross.encode([(each.claim, text) for each in batch for text in each.texts])
        rows = logits.split([len(each.texts) for each in batch])
        losses = [
            each.loss(relevance(each.promise, row, CROSS_SAY_IN_TRAINING))
            for each, row in zip(batch, rows, strict=True)
        ]
        return torch.stack(losses).mean()

    # The skimmer is final by now, so its vectors also give the centre.
    vectors = _Vectors(ranker.skimmer, rankings)
    ranker.tuning.centre.copy_(vectors.rows.float().mean(0))
    contests = _contests(ranker, rankings, vectors)
    batches = _batches(contests, CLAIMS_PER_STEP, CROSS_EPOCHS, random.Random(seed))
    _descend("cross-encoder", ranking, ranker.tuning.cross.parameters(), batches, RANKING_RATE)

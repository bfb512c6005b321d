"""Labelled claims after the frozen steps: sentence vectors and evidence marks, kept on disk."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor

from claimdesk.domain import Stance
from claimdesk.intake.sentences import sentence_spans
from claimdesk.models import cofced
from claimdesk.models.encoders import SentenceEncoder
from claimdesk.models.paper.distilbert import DistilBert
from claimdesk.models.paper.reading import read_case
from claimdesk.models.shortlist import Sentence
from claimdesk.models.training.cache import Tensors, fill_cache, read_tensors
from claimdesk.models.training.examples import Example, covers
from claimdesk.models.training.oracle import oracle_sentences
from claimdesk.models.training.run import Run

Texts = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Item:
    example: Example
    reports: list[list[Sentence]]
    vectors: cofced.Input


def _texts(sentences: Sequence[Sentence]) -> Texts:
    return tuple(sentence.text for sentence in sentences)


def encode(run: Run, examples: Sequence[Example], drop_outlets: bool = False) -> list[Item]:
    """Examples without one sentence are left out."""
    encoder = cache(lambda: DistilBert(run.runtime, run.models_dir))

    def compute(part: list[Texts]) -> list[Tensors]:
        rows = encoder()([text for texts in part for text in texts])
        return [{"vectors": each.clone()} for each in rows.split([len(texts) for texts in part])]

    read = [(e, reports) for e in examples if (reports := read_case(e.case, drop_outlets))]
    groups = [[(e.case.claim,), *map(_texts, reports)] for e, reports in read]
    distinct = list(dict.fromkeys(texts for group in groups for texts in group))
    paths = fill_cache(run.work / "distilbert", distinct, tuple, compute, chunk=64)
    vectors = {texts: read_tensors(p)["vectors"] for texts, p in zip(distinct, paths, strict=True)}
    return [
        Item(example, reports, cofced.Input(vectors[claim][0], [vectors[r] for r in rest]))
        for (example, reports), (claim, *rest) in zip(read, groups, strict=True)
    ]


def evidence_marks(run: Run, items: Sequence[Item]) -> list[list[Tensor]]:
    """For each report of each item: 1 for evidence, 0 for the rest, NaN if the labels do not say.

    Gold spans come first. Without them, the oracle marks what resembles the explanation.
    """
    wanted = {
        (_texts(report), item.example.explanation)
        for item in items
        for report in item.reports
        if item.example.explanation
        and not (item.example.evidence or item.example.is_distraction(report[0]))
    }
    oracles = _oracles(run, sorted(wanted))

    def marks(example: Example, report: list[Sentence]) -> Tensor:
        if example.evidence or example.is_distraction(report[0]):
            gold = [span for span in example.evidence if span.stance is not Stance.NEUTRAL]
            return torch.tensor([any(covers(span, s) for span in gold) for s in report]).float()
        if example.explanation:
            return oracles[_texts(report), example.explanation]
        return torch.full((len(report),), torch.nan)

    return [[marks(item.example, report) for report in item.reports] for item in items]


def _oracles(run: Run, pairs: list[tuple[Texts, str]]) -> dict[tuple[Texts, str], Tensor]:
    encoder = cache(lambda: SentenceEncoder(run.runtime, run.models_dir))

    def compute(part: list[tuple[Texts, str]]) -> list[Tensors]:
        split = [(texts, [text[a:b] for a, b in sentence_spans(text)]) for texts, text in part]
        # One call for all fills the encoder's cache in full batches.
        encoder()([text for texts, explanation in split for text in (*texts, *explanation)])
        results = []
        for texts, explanation in split:
            cosines = encoder()(texts).float() @ encoder()(explanation).float().T
            results.append({"marks": torch.tensor(oracle_sentences(texts, explanation, cosines))})
        return results

    paths = fill_cache(run.work / "oracles", pairs, tuple, compute)
    return {pair: read_tensors(p)["marks"].float() for pair, p in zip(pairs, paths, strict=True)}

"""Examples as the selector meets them: shortlisted, ranked, and with their oracle sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from claimdesk.intake.sentences import sentence_spans
from claimdesk.models.encoders import SentenceEncoder
from claimdesk.models.ranker import Candidates, Encoded, Ranker
from claimdesk.models.selector import Ranked
from claimdesk.models.shortlist import Sentence, Shortlister
from claimdesk.models.training.cache import fill_cache, fingerprint, read_tensors
from claimdesk.models.training.examples import Example
from claimdesk.models.training.oracle import oracle_sentences

Shortlisted = tuple[Example, list[Sentence]]


@dataclass(frozen=True, slots=True)
class EncodedExample:
    example: Example
    ranked: Ranked
    oracle: list[bool]


def shortlisted(examples: Sequence[Example]) -> list[Shortlisted]:
    """Examples without one sentence are left out."""
    shortlist = Shortlister()
    return [(example, found) for example in examples if (found := shortlist(example.case))]


def _ruling(example: Example) -> str | None:
    """The explanation, where it is all that tells which sentences are evidence."""
    return None if example.evidence else example.explanation


def oracle_marks(
    example: Example, sentences: list[Sentence], encoder: SentenceEncoder
) -> list[bool]:
    if not (text := _ruling(example)):
        return [False] * len(sentences)
    texts = [sentence.text for sentence in sentences]
    explanation = [text[start:end] for start, end in sentence_spans(text)]
    cosines = encoder(texts).float() @ encoder(explanation).float().T
    return oracle_sentences(texts, explanation, cosines)


def encode_examples(
    examples: Sequence[Example], ranker: Ranker, encoder: SentenceEncoder, work: Path
) -> list[EncodedExample]:
    """`encoder` is the untuned one, which the oracle's threshold is meant for."""
    items, version = shortlisted(examples), fingerprint(ranker.tuning)

    def key(item: Shortlisted) -> object:
        example, sentences = item
        each = Candidates.of(example.case.claim, sentences)
        return version, _ruling(example), each.claim, each.texts, each.words.tolist()

    def compute(part: list[Shortlisted]) -> list[Encoded]:
        results = ranker([Candidates.of(example.case.claim, found) for example, found in part])
        for item, tensors in zip(part, results, strict=True):
            tensors["oracle"] = torch.tensor(oracle_marks(*item, encoder))
        return results

    encoded = map(read_tensors, fill_cache(work / "sentences", items, key, compute))
    return [
        EncodedExample(example, Ranked(example.case.claim, found, each), each["oracle"].tolist())
        for (example, found), each in zip(items, encoded, strict=True)
    ]

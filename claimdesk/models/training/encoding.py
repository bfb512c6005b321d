"""Examples after the frozen steps: shortlisted, encoded, and with their oracle sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from claimdesk.intake.sentences import sentence_spans
from claimdesk.models.encoders import Encoded, Encoders
from claimdesk.models.shortlist import Sentence, Shortlister
from claimdesk.models.training.cache import fill_cache, read_tensors
from claimdesk.models.training.examples import Example
from claimdesk.models.training.oracle import oracle_sentences

Shortlisted = tuple[Example, list[Sentence]]


@dataclass(frozen=True, slots=True)
class EncodedExample:
    example: Example
    sentences: list[Sentence]
    # The encoders' output, and "oracle": a mark for each sentence.
    tensors: Encoded


def encode_examples(
    examples: Sequence[Example], encoders: Encoders, work: Path
) -> list[EncodedExample]:
    """Examples without one sentence are left out."""
    shortlist = Shortlister()
    items = [(example, found) for example in examples if (found := shortlist(example.case))]

    def key(item: Shortlisted) -> object:
        example, sentences = item
        texts = [(sentence.report.title, sentence.text) for sentence in sentences]
        return example.case.claim, example.explanation, texts

    def compute(part: list[Shortlisted]) -> list[Encoded]:
        results = encoders([(example.case.claim, sentences) for example, sentences in part])
        for (example, sentences), tensors in zip(part, results, strict=True):
            text = example.explanation or ""
            explanation = [text[start:end] for start, end in sentence_spans(text)]
            cosines = tensors["vectors"][1:].float() @ encoders.sentences(explanation).float().T
            marks = oracle_sentences([s.text for s in sentences], explanation, cosines)
            tensors["oracle"] = torch.tensor(marks)
        return results

    paths = fill_cache(work / "sentences", items, key, compute)
    return [
        EncodedExample(example, sentences, read_tensors(path))
        for (example, sentences), path in zip(items, paths, strict=True)
    ]

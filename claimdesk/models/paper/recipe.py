"""The whole of `claimdesk train --profile paper`."""

import logging
import math
import random
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import torch

from claimdesk.domain import InputError, Verdict
from claimdesk.models import cofced
from claimdesk.models.paper import corpus, originals, weights
from claimdesk.models.paper.cofced_training import train_extractor
from claimdesk.models.paper.copa import Chooser, question
from claimdesk.models.paper.copa_training import tune
from claimdesk.models.paper.extractor import Extractor
from claimdesk.models.paper.features import Item, encode
from claimdesk.models.paper.labels import verdict_for
from claimdesk.models.paper.summarizer import Summarizer, source_text
from claimdesk.models.training.cache import Tensors, fill_cache, read_tensors
from claimdesk.models.training.examples import Example, read_examples, read_reports
from claimdesk.models.training.run import Run
from claimdesk.models.weights import save_module

logger = logging.getLogger(__name__)

# T5's two choices.
SIDES = (Verdict.SUPPORTED, Verdict.REFUTED)


def read_source(source: Path, reports: Path | None, seed: int, share: float) -> list[Example]:
    """Read a file of claims, the folder of RAWFC or LIAR-RAW, or the folder of public sets."""
    if reports is not None:
        examples = read_examples(source, read_reports(reports), "own", any_label=True)
    elif originals.is_original(source):
        examples = originals.read_original(source, "train")
    else:
        return corpus.public_examples(source, seed, share)
    return random.Random(seed).sample(examples, math.ceil(len(examples) * share))


def labels_of(examples: Sequence[Example]) -> tuple[str, ...]:
    found = {repr(e.label): e.label for e in examples if e.label not in (None, "")}
    if odd := [shown for shown, label in found.items() if not isinstance(label, str)]:
        raise InputError(f"A label must be text in quotes, and {odd[0]} is not.")
    if len(found) < 2:
        raise InputError("Training needs claims that name their reports, with two labels or more.")
    return tuple(sorted(map(str, found.values())))


def rationales(run: Run, extractor: Extractor, items: Sequence[Item]) -> list[str]:
    """Return what BART writes from each item's extracted evidence."""
    summarizer = cache(lambda: Summarizer(run.runtime, run.models_dir))

    def compute(part: list[str]) -> list[Tensors]:
        texts = summarizer()(part)
        return [{"utf8": torch.tensor(list(text.encode()), dtype=torch.uint8)} for text in texts]

    sources = [source_text(extractor(item.reports, item.vectors).evidence) for item in items]
    distinct = list(dict.fromkeys(sources))
    paths = fill_cache(run.work / "rationales", distinct, str, compute, chunk=200)
    texts = (read_tensors(path)["utf8"].numpy().tobytes().decode() for path in paths)
    written = dict(zip(distinct, texts, strict=True))
    return [written[source] for source in sources]


def sided(items: Sequence[Item]) -> tuple[list[Item], list[int]]:
    """Return the items that T5 learns from, and their answers."""
    verdicts = [(item, verdict_for(item.example.label or "")) for item in items]
    kept = [(i, v) for i, v in verdicts if v in SIDES and i.example.source != corpus.RAWFC]
    return [item for item, _ in kept], [SIDES.index(verdict) for _, verdict in kept]


def train(run: Run, source: Path, reports: Path | None, share: float, drop_outlets: bool) -> None:
    examples = read_source(source, reports, run.seed, share)
    items = encode(run, examples, drop_outlets)
    if len(items) < len(examples):
        logger.warning(
            "%d claims have no report to read, and are left out.", len(examples) - len(items)
        )
    labels = labels_of([item.example for item in items])
    top = (
        originals.top_reports(source) if originals.is_original(source) else originals.RAWFC_REPORTS
    )
    extractor = train_extractor(run, items, cofced.Config(labels, top_reports=top))

    # The description is written last, so an unfinished folder is never taken for a finished one.
    (run.out / weights.DESCRIPTION).unlink(missing_ok=True)
    weights.save_compact(extractor, run.out / weights.COFCED)
    _train_copa(run, extractor, items)
    verdicts = {label: verdict_for(label) or Verdict.NOT_ENOUGH_EVIDENCE for label in labels}
    weights.save_description(run.out, verdicts, top)
    if unknown := [label for label in labels if not verdict_for(label)]:
        logger.warning(
            "These labels give not_enough_evidence until you name their verdicts in %s: %s.",
            run.out / weights.DESCRIPTION,
            ", ".join(unknown),
        )


def _train_copa(run: Run, extractor: Extractor, items: Sequence[Item]) -> None:
    items, answers = sided(items)
    if len(set(answers)) < len(SIDES):
        logger.warning("T5 needs both true and false claims, so it keeps the shipped adapter.")
        (run.out / weights.COPA).write_bytes((weights.SHIPPED / weights.COPA).read_bytes())
        return
    texts = zip(items, rationales(run, extractor, items), strict=True)
    questions = [question(item.example.case.claim, rationale) for item, rationale in texts]
    adapter = tune(run, Chooser(run.runtime, run.models_dir), questions, answers)
    save_module(adapter, run.out / weights.COPA)

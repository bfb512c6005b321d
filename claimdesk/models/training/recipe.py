"""The whole of `claimdesk train`: from labelled claims to a folder of weights."""

import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from claimdesk.domain import InputError, Verdict
from claimdesk.models import selector as selecting
from claimdesk.models import weights
from claimdesk.models.cofced import CofCED
from claimdesk.models.encoders import Encoders
from claimdesk.models.reader import Reader
from claimdesk.models.runtime import Runtime
from claimdesk.models.training import corpora
from claimdesk.models.training.cache import digest, read_tensors
from claimdesk.models.training.calibration import calibrate
from claimdesk.models.training.contrasts import contrasts
from claimdesk.models.training.encoding import EncodedExample, encode_examples
from claimdesk.models.training.examples import Example, read_examples, read_reports
from claimdesk.models.training.lessons import Lesson, lessons
from claimdesk.models.training.selection import train_selector
from claimdesk.models.training.stories import stories
from claimdesk.models.training.tuning import tune

logger = logging.getLogger(__name__)

# The reader learns at a steady rate, and then at a falling one with whole stories mixed in.
STEADY_LESSONS, ALL_LESSONS, STORIES = 3750, 5400, 700
# A user's file with fewer claims than this keeps the calibration that it started with.
FEWEST_TO_CALIBRATE = 250


@dataclass(frozen=True, slots=True)
class Run:
    out: Path
    work: Path
    runtime: Runtime
    seed: int = 0
    models_dir: Path | None = None

    def encode(self, examples: Sequence[Example]) -> list[EncodedExample]:
        return encode_examples(examples, Encoders(self.runtime, self.models_dir), self.work)

    def new_reader(self) -> Reader:
        torch.manual_seed(self.seed)
        return Reader(self.runtime, self.models_dir, training=True)

    def selector(self, items: Sequence[EncodedExample], start: CofCED | None = None) -> CofCED:
        """Train the selector, or load the one that a stopped run trained on the same examples."""
        cases = [(i.example.case.claim, i.example.label, i.example.evidence) for i in items]
        origin = start and [float(parameter.detach().sum()) for parameter in start.parameters()]
        kept = self.work / f"selector-{digest((cases, self.seed, origin))}.safetensors"
        if not kept.exists():
            weights.save_module(train_selector(items, self.seed, self.runtime.device, start), kept)
        model = CofCED(selecting.CONFIG).eval()
        model.load_state_dict(read_tensors(kept))
        return model


def public_examples(data: Path, seed: int, share: float) -> list[Example]:
    def part(examples: list[Example]) -> list[Example]:
        return examples[: int(len(examples) * share)]

    return [
        *corpora.politifact(data, seed, share),
        *part(corpora.searched_set(data, "fm2", "train")),
        *part(corpora.searched_set(data, "climate", "train")),
        *part(corpora.read_split(data, "wice", "train")[0]),
        *part(corpora.read_split(data, "rawfc", "train")[0]),
        *part(corpora.stance_groups(data, seed)),
        *corpora.made_up(data, seed, share),
    ]


def calibration_examples(data: Path, share: float) -> list[Example]:
    sets = (
        corpora.read_split(data, "politifact", "dev")[0],
        corpora.searched_set(data, "fm2", "dev"),
        corpora.searched_set(data, "climate", "dev"),
    )
    return [example for each in sets for example in each[: int(len(each) * share)]]


def rebuild(run: Run, data: Path, share: float = 1) -> None:
    """Train the shipped weights from the public sets in `data`."""
    items = run.encode(public_examples(data, run.seed, share))
    held_out = run.encode(calibration_examples(data, share))
    selector, reader = run.selector(items), run.new_reader()
    # The untuned reader is already good at fm2, so half of it is enough.
    every = enumerate(lessons(items, selector, reader))
    taught = [lesson for place, lesson in every if lesson.source != "fm2" or place % 2]
    random.Random(run.seed).shuffle(taught)
    steady, total = int(STEADY_LESSONS * share), int(ALL_LESSONS * share)
    tune(reader, taught[:steady], run.work, (1, 1))
    told = run.encode(stories(run.seed, int(STORIES * share)))
    closing = taught[steady:total] + lessons(told, selector, reader)
    random.Random(run.seed).shuffle(closing)
    tune(reader, closing, run.work, (1, 0))
    _save(run, selector, reader)
    weights.save_calibration(calibrate(held_out, selector, reader, run.work), run.out)


def _save(run: Run, selector: CofCED, reader: Reader) -> None:
    # The calibration is written last, so an unfinished folder is never taken for a finished one.
    (run.out / weights.CALIBRATION).unlink(missing_ok=True)
    weights.save_module(selector, run.out / weights.SELECTOR)
    weights.save_module(reader.tuning, run.out / weights.READER)


def read_own(claims: Path, reports: Path) -> list[Example]:
    """Read a user's labelled claims. Those that name no reports search all of them."""
    corpus = read_reports(reports)
    examples = read_examples(claims, corpus, "own", labels=tuple(Verdict))
    if not any(example.label for example in examples):
        raise InputError(f"{claims} has no claim with a label.")
    searched = corpora.retrieved([e for e in examples if not e.case.reports], corpus.values())
    return [example for example in examples if example.case.reports] + searched


def adapt(run: Run, examples: Sequence[Example], start: weights.Weights) -> None:
    """Carry on from existing weights. Contrasts among the examples keep the old skills."""
    rng, calibration = random.Random(run.seed), start.calibration()
    own = rng.sample(examples, len(examples))
    spared = len(own) // 5 if len(own) >= FEWEST_TO_CALIBRATE else 0
    made_up = len(own) // 3
    items = run.encode(
        [*own[spared:], *contrasts(run.seed, made_up, []), *stories(run.seed, made_up)]
    )
    selector, reader = CofCED(selecting.CONFIG), run.new_reader()
    start.fill(selector, weights.SELECTOR)
    start.fill(reader.tuning, weights.READER)
    selector = run.selector(items, selector)
    taught: list[Lesson] = lessons(items, selector, reader)
    usable = sum(lesson.source == "own" for lesson in taught)
    if not usable:
        raise InputError("No claim has evidence in its reports, so there is nothing to train on.")
    logger.info("Evidence was found for %d of %d training claims.", usable, len(own) - spared)
    tune(
        reader,
        rng.sample(taught, len(taught)) + rng.sample(taught, len(taught)),
        run.work,
        (0.4, 0),
    )
    _save(run, selector, reader)
    if spared:
        calibration = calibrate(run.encode(own[:spared]), selector, reader, run.work)
    weights.save_calibration(calibration, run.out)

"""The whole of `claimdesk train`: from labelled claims to a folder of weights."""

import logging
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from claimdesk.domain import InputError, Stance, Verdict
from claimdesk.models import selector as selecting
from claimdesk.models import weights
from claimdesk.models.cofced import CofCED
from claimdesk.models.decision import SIDES, Calibration
from claimdesk.models.ranker import Ranker, RankerTuning
from claimdesk.models.reader import Reader
from claimdesk.models.training import corpora
from claimdesk.models.training.calibration import calibrate
from claimdesk.models.training.courses import Courses
from claimdesk.models.training.examples import Example, read_examples, read_reports
from claimdesk.models.training.lessons import Lesson, lessons
from claimdesk.models.training.run import Run
from claimdesk.models.training.tuning import tune
from claimdesk.models.training.written import written

logger = logging.getLogger(__name__)

# A user's file with fewer claims than this keeps the calibration that it started with.
FEWEST_TO_CALIBRATE = 250


def rebuild(run: Run, data: Path, share: float = 1) -> None:
    """Train the shipped weights from the public sets in `data`."""
    courses, reader = Courses(data, run.seed, share), run.new_reader()
    ranker = run.ranker(courses.for_ranker())
    items = run.encode(courses.for_selector(), ranker)
    selector = run.selector(items)
    items += run.encode(courses.unmarked(), ranker)
    tune(reader, courses.primer(reader), run.work, (1, 1))
    tune(reader, courses.practice(items, selector, reader), run.work, (1, 0))
    held_out = run.encode(courses.for_calibration(), ranker)
    _save(run, ranker, selector, reader, calibrate(held_out, selector, reader, run.work))


def _save(
    run: Run, ranker: Ranker, selector: CofCED, reader: Reader, calibration: Calibration
) -> None:
    # The calibration is written last, so an unfinished folder is never taken for a finished one.
    (run.out / weights.CALIBRATION).unlink(missing_ok=True)
    weights.save_module(ranker.tuning, run.out / weights.RANKER)
    weights.save_module(selector, run.out / weights.SELECTOR)
    weights.save_module(reader.tuning, run.out / weights.READER)
    weights.save_calibration(calibration, run.out)


def _consistent(example: Example) -> Example:
    """A moderator who changes a verdict may leave the spans' stances as the model gave them."""
    side = SIDES.get(Verdict(example.label)) if example.label else None
    stances = {span.stance for span in example.evidence}
    if not side or side in stances:
        return example
    sided = (span for span in example.evidence if span.stance is not Stance.NEUTRAL)
    return replace(example, evidence=tuple(replace(span, stance=None) for span in sided))


def read_own(claims: Path, reports: Path) -> list[Example]:
    """Read a user's labelled claims. Those that name no reports search all of them."""
    corpus = read_reports(reports)
    examples = [_consistent(example) for example in read_examples(claims, corpus, "own")]
    if not any(example.label for example in examples):
        raise InputError(f"{claims} has no claim with a label.")
    searched = corpora.retrieved([e for e in examples if not e.case.reports], corpus.values())
    return [example for example in examples if example.case.reports] + searched


def adapt(run: Run, examples: Sequence[Example], start: weights.Weights) -> None:
    """Carry on from existing weights. Written cases among the examples keep the old skills."""
    if run.out.resolve() == start.folder.resolve():
        raise InputError(f"{run.out} holds the weights in use. Name another folder with --out.")
    rng = random.Random(run.seed)
    own = rng.sample(examples, len(examples))
    spared = len(own) // 5 if len(own) >= FEWEST_TO_CALIBRATE else 0
    selector, reader, ranking = CofCED(selecting.CONFIG), run.new_reader(), RankerTuning()
    start.fill(ranking, weights.RANKER)
    ranker = Ranker(run.runtime, ranking, run.models_dir)
    items = run.encode([*own[spared:], *written(run.seed)[: 2 * len(own) // 3]], ranker)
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
    held_out = run.encode(own[:spared], ranker)
    calibration = calibrate(held_out, selector, reader, run.work, start.calibration())
    _save(run, ranker, selector, reader, calibration)

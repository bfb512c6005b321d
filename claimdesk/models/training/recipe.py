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
from claimdesk.models.training.contrasts import contrasts
from claimdesk.models.training.encoding import EncodedExample
from claimdesk.models.training.examples import Example, read_examples, read_reports
from claimdesk.models.training.interviews import interviews
from claimdesk.models.training.lessons import Lesson, View, lessons
from claimdesk.models.training.run import Run
from claimdesk.models.training.stories import stories
from claimdesk.models.training.tuning import tune

logger = logging.getLogger(__name__)

# The reader takes two courses: how each shows the claims with labelled stances, and the shares
# of the peak learning rate that it goes from and to.
COURSES = ((View.LABELLED, (1, 1)), (View.SELECTED, (1, 0)))
FM2_CLAIMS, STANCE_CLAIMS, STORIES, RANKED_ARTICLES = 800, 700, 250, 500
# One in so many fm2 claims is also shown without its evidence.
WITHHELD_EVERY = 5
# A user's file with fewer claims than this keeps the calibration that it started with.
FEWEST_TO_CALIBRATE = 250


def _part(examples: list[Example], share: float) -> list[Example]:
    return examples[: int(len(examples) * share)]


def marked_examples(data: Path, share: float) -> list[Example]:
    """The sets in which people marked the evidence."""
    sets = (
        corpora.searched_set(data, "fm2", "train"),
        corpora.searched_set(data, "climate", "train"),
        corpora.read_split(data, "wice", "train")[0],
    )
    return [example for each in sets for example in _part(each, share)]


def drawn_examples(data: Path, seed: int, share: float) -> list[Example]:
    """The rest of a course, which each seed draws or writes afresh."""
    return [
        *corpora.politifact(data, seed, share),
        *_part(corpora.read_split(data, "rawfc", "train")[0], share),
        *_part(corpora.stance_groups(data, seed)[:STANCE_CLAIMS], share),
        *corpora.made_up(data, seed, share),
        *stories(seed, int(STORIES * share)),
        *interviews(seed, int(STORIES * share)),
    ]


def calibration_examples(data: Path, share: float) -> list[Example]:
    sets = (
        corpora.read_split(data, "politifact", "dev")[0],
        corpora.searched_set(data, "fm2", "dev"),
        corpora.searched_set(data, "climate", "dev"),
    )
    return [example for each in sets for example in _part(each, share)]


def course(
    items: Sequence[EncodedExample], selector: CofCED, reader: Reader, view: View, seed: int
) -> list[Lesson]:
    rng = random.Random(seed)
    fm2, climate = ([i for i in items if i.example.source == name] for name in ("fm2", "climate"))
    rest = [item for item in items if item.example.source not in ("fm2", "climate")]
    # The untuned reader is already good at fm2, so part of it is enough.
    fm2 = rng.sample(fm2, min(len(fm2), FM2_CLAIMS))
    taught = [
        *lessons([*rest, *fm2], selector, reader),
        *lessons(fm2[::WITHHELD_EVERY], selector, reader, View.WITHHELD),
        *lessons(climate, selector, reader, view),
    ]
    return rng.sample(taught, len(taught))


def rebuild(run: Run, data: Path, share: float = 1) -> None:
    """Train the shipped weights from the public sets in `data`."""
    marked = marked_examples(data, share)
    drawn = [drawn_examples(data, run.seed + turn, share) for turn in range(len(COURSES))]
    articles = [e for e in drawn[0] if e.source == "politifact" and e.explanation]
    random.Random(run.seed).shuffle(articles)
    ranker = run.ranker([*marked, *articles[: int(RANKED_ARTICLES * share)]])

    shared, *draws = (run.encode(each, ranker) for each in (marked, *drawn))
    selector = run.selector([item for items in (shared, *draws) for item in items])
    reader = run.new_reader()
    for turn, (items, (view, rates)) in enumerate(zip(draws, COURSES, strict=True)):
        taught = course([*shared, *items], selector, reader, view, run.seed + turn)
        tune(reader, taught, run.work, rates)
    held_out = run.encode(calibration_examples(data, share), ranker)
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
    """Carry on from existing weights. Contrasts among the examples keep the old skills."""
    if run.out.resolve() == start.folder.resolve():
        raise InputError(f"{run.out} holds the weights in use. Name another folder with --out.")
    rng = random.Random(run.seed)
    own = rng.sample(examples, len(examples))
    spared = len(own) // 5 if len(own) >= FEWEST_TO_CALIBRATE else 0
    made_up = len(own) // 3
    selector, reader, ranking = CofCED(selecting.CONFIG), run.new_reader(), RankerTuning()
    start.fill(ranking, weights.RANKER)
    ranker = Ranker(run.runtime, ranking, run.models_dir)
    made = [*contrasts(run.seed, made_up, []), *stories(run.seed, made_up)]
    items = run.encode([*own[spared:], *made], ranker)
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

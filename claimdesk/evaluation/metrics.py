"""Figures for a labelled run, each with a bootstrap interval."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
lazy from rouge_score.rouge_scorer import RougeScorer

from claimdesk.domain import Verdict
from claimdesk.evaluation.labelled import Outcome
from claimdesk.intake.gold import GoldSpan

VERDICTS = list(Verdict)
SUPPORTED, REFUTED = VERDICTS.index(Verdict.SUPPORTED), VERDICTS.index(Verdict.REFUTED)
UNDECIDED = VERDICTS.index(Verdict.NOT_ENOUGH_EVIDENCE)
RESAMPLES = 1_000
CALIBRATION_BINS = 10
FIRST_SPANS = 5


@dataclass(frozen=True, slots=True)
class Figure:
    name: str
    value: float
    # The middle 95% of the resamples.
    low: float
    high: float
    claims: int


@dataclass(frozen=True, slots=True)
class Predictions:
    """The labelled claims, as positions in VERDICTS."""

    gold: np.ndarray
    shown: np.ndarray
    shown_confidence: np.ndarray
    # The verdict shown where the gold has all four labels; else the most probable of its labels.
    scored: np.ndarray
    scored_confidence: np.ndarray

    @property
    def decided(self) -> np.ndarray:
        return np.isin(self.shown, [SUPPORTED, REFUTED])

    @property
    def backwards(self) -> np.ndarray:
        return self.decided & np.isin(self.gold, [SUPPORTED, REFUTED]) & (self.gold != self.shown)


def predictions_of(outcomes: Sequence[Outcome]) -> Predictions:
    """Every outcome must have a gold label."""
    gold = np.array([VERDICTS.index(Verdict(str(each.example.label))) for each in outcomes])
    shown = np.array([VERDICTS.index(each.result["verdict"]) for each in outcomes])
    shares = np.array([[each.result["probabilities"][v] for v in VERDICTS] for each in outcomes])
    rows = np.arange(len(gold))
    in_gold = np.isin(np.arange(len(VERDICTS)), gold)
    among = (shares + 1e-9) * in_gold
    among /= among.sum(1, keepdims=True)
    scored = shown if in_gold.all() else among.argmax(1)
    return Predictions(gold, shown, shares[rows, shown], scored, among[rows, scored])


def figures_of(outcomes: Sequence[Outcome]) -> list[Figure]:
    labelled = [each for each in outcomes if each.example.label]
    figures = _verdict_figures(predictions_of(labelled)) if labelled else []
    found = [_gold_found(each) for each in outcomes if each.example.evidence]
    figures.append(figure("gold sentences in the first five", np.mean, np.array(found)))
    figures += rouge_figures(
        [
            (each.example.explanation, [span["text"] for span in each.result["evidence"]])
            for each in outcomes
            if each.example.explanation
        ]
    )
    return [each for each in figures if each.claims]


def figure(name: str, statistic: Callable[..., float], *columns: np.ndarray) -> Figure:
    count = len(columns[0])
    if not count:
        return Figure(name, np.nan, np.nan, np.nan, 0)
    generator = np.random.default_rng(0)
    draws = (generator.integers(count, size=count) for _ in range(RESAMPLES))
    low, high = np.percentile([statistic(*(c[d] for c in columns)) for d in draws], [2.5, 97.5])
    return Figure(name, float(statistic(*columns)), float(low), float(high), count)


def macro_f1(gold: np.ndarray, predicted: np.ndarray) -> float:
    scores = [
        2 * np.sum((gold == c) & (predicted == c)) / (np.sum(gold == c) + np.sum(predicted == c))
        for c in np.unique(gold)
    ]
    return float(np.mean(scores))


def calibration_curve(confidence: np.ndarray, right: np.ndarray) -> list[tuple[float, float, int]]:
    """Mean confidence, accuracy and count for each bin that is not empty."""
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    masks = (bins == each for each in np.unique(bins))
    return [(confidence[m].mean(), right[m].mean(), int(m.sum())) for m in masks]


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    curve = calibration_curve(confidence, right)
    return sum(abs(said - was) * count for said, was, count in curve) / len(confidence)


def _verdict_figures(p: Predictions) -> list[Figure]:
    figures = [
        figure("decided", np.mean, p.decided),
        figure("backwards, of those decided", np.mean, p.backwards[p.decided]),
        figure("not enough evidence", np.mean, p.shown == UNDECIDED),
    ]
    if len(np.unique(p.gold)) == 1:
        return figures
    return [
        figure("macro-F1", macro_f1, p.gold, p.scored),
        *figures,
        figure("calibration error", calibration_error, p.scored_confidence, p.gold == p.scored),
        figure(
            "calibration error, of those decided",
            calibration_error,
            p.shown_confidence[p.decided],
            (p.gold == p.shown)[p.decided],
        ),
    ]


def _gold_found(outcome: Outcome) -> float:
    first = outcome.result["evidence"][:FIRST_SPANS]

    def is_found(gold: GoldSpan) -> bool:
        covered = sum(
            max(0, min(gold.end, span["end"]) - max(gold.start, span["start"]))
            for span in first
            if span["report"] == gold.report
        )
        return 2 * covered >= gold.end - gold.start

    gold = set(outcome.example.evidence)
    return min(1, sum(map(is_found, gold)) / min(FIRST_SPANS, len(gold)))


def rouge_figures(pairs: Sequence[tuple[str, Sequence[str]]]) -> list[Figure]:
    """Pairs of a fact-checker's explanation and our sentences, scored as CofCED's authors did."""
    if not pairs:
        return []
    kinds = {"ROUGE-1": "rouge1", "ROUGE-2": "rouge2", "ROUGE-L": "rougeLsum"}
    scorer = RougeScorer(list(kinds.values()), use_stemmer=True)
    scores = [
        scorer.score(" ".join(explanation.split()), "\n".join(sentences))
        for explanation, sentences in pairs
    ]
    return [
        figure(name, np.mean, np.array([score[kind].fmeasure for score in scores]))
        for name, kind in kinds.items()
    ]

"""An evaluation as one self-contained page."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader

from claimdesk.evaluation import metrics
from claimdesk.evaluation.labelled import Outcome

WORST_SHOWN = 20
CURVE_POINTS = 100


def render_report(name: str, outcomes: Sequence[Outcome], figures: list[metrics.Figure]) -> str:
    labelled = [each for each in outcomes if each.example.label]
    templates = Environment(loader=PackageLoader("claimdesk.evaluation"), autoescape=True)
    return templates.get_template("report.html").render(
        name=name,
        model=outcomes[0].result["model"],
        claims=len(outcomes),
        figures=figures,
        verdicts=metrics.VERDICTS,
        **(_verdict_sections(labelled) if labelled else {}),
    )


def _verdict_sections(labelled: Sequence[Outcome]) -> dict[str, Any]:
    p = metrics.predictions_of(labelled)
    confusion = np.zeros((len(metrics.VERDICTS),) * 2, int)
    np.add.at(confusion, (p.gold, p.shown), 1)
    wrong = p.gold != p.shown
    surest_first = np.argsort(-p.shown_confidence, kind="stable")
    decided = surest_first[p.decided[surest_first]]
    counts = np.arange(1, len(decided) + 1)
    errors = list(zip(counts / len(labelled), wrong[decided].cumsum() / counts, strict=True))
    mistakes = [i for i in surest_first if wrong[i] and p.shown[i] != metrics.UNDECIDED]
    mistakes.sort(key=lambda i: not p.backwards[i])
    return {
        "confusion": confusion.tolist(),
        "calibration": metrics.calibration_curve(p.scored_confidence, p.gold == p.scored),
        "errors": errors[:: max(1, len(errors) // CURVE_POINTS)],
        "worst": [labelled[i] for i in mistakes[:WORST_SHOWN]],
    }

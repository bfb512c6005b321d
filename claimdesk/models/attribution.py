"""ExClaim's sub-task explanation: each span's Shapley value for the verdict and the rationale.

The verifier is a black box here, run again on subsets of the evidence, so any profile works.
"""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from more_itertools import chunked
lazy import shap

from claimdesk.domain import Case, Finding, Report, Span, Verifier
from claimdesk.models.wording import FUNCTION_WORDS, words

# Subsets are sampled to fit this time. With few spans, that is all of them.
BUDGET_SECONDS = 25
SUBSETS_PER_STEP = 4


def shapley_values(
    verifier: Verifier,
    claim: str,
    finding: Finding,
    rationale: str,
    titles: Mapping[str, str | None],
    between_steps: Callable[[], object] = lambda: None,
) -> dict[str, list[float]]:
    """Return each span's share in the verdict's probability and in the rationale's wording."""

    def worth(subsets: Sequence[Sequence[bool]]) -> list[list[float]]:
        cases = [_case(claim, list(compress(finding.evidence, s)), titles) for s in subsets]
        findings = verifier.verify(cases)
        # The verdict is held fixed, so that the second value measures the wording alone.
        held = [replace(finding, evidence=each.evidence) for each in findings]
        return [
            [each.probabilities[finding.verdict], _shared_wording(text, rationale)]
            for each, text in zip(findings, verifier.rationalize(cases, held), strict=True)
        ]

    known: dict[tuple[bool, ...], list[float]] = {}

    def model(masks: np.ndarray) -> np.ndarray:
        subsets = [tuple(row) for row in masks.astype(bool).tolist()]
        for step in chunked(sorted(set(subsets) - set(known)), SUBSETS_PER_STEP):
            known.update(zip(step, worth(step), strict=True))
            between_steps()
        return np.array([known[subset] for subset in subsets])

    count = len(finding.evidence)
    started = time.perf_counter()
    known[(True,) * count] = worth([(True,) * count])[0]
    # Each span alone, and all but each, are the fewest subsets that tell the spans apart.
    samples = max(2 * count + 2, int(BUDGET_SECONDS / (time.perf_counter() - started)))
    explainer = shap.KernelExplainer(model, np.zeros((1, count)))
    values = explainer.shap_values(np.ones(count), nsamples=samples, l1_reg=False, silent=True)
    return {"verdict": values[:, 0].tolist(), "rationale": values[:, 1].tolist()}


def _case(claim: str, spans: Sequence[Span], titles: Mapping[str, str | None]) -> Case:
    """A case whose reports hold these spans and nothing else."""
    sentences: dict[str, list[str]] = {span.report: [] for span in spans}
    for span in sorted(spans, key=lambda span: span.start):
        sentences[span.report].append(span.text)
    return Case(claim, tuple(Report(i, "\n".join(s), titles[i]) for i, s in sentences.items()))


def _shared_wording(first: str, second: str) -> float:
    """The F1 of two texts' content words."""
    a, b = (Counter(w for w in words(text) if w not in FUNCTION_WORDS) for text in (first, second))
    return 2 * (a & b).total() / max(1, a.total() + b.total())

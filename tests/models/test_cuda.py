"""CUDA against plain float32 on the CPU, on the base models of CLAIMDESK_MODELS_DIR or the hub."""

import pytest
import torch

from claimdesk.domain import Case, Report, Scores
from claimdesk.models.paper.verifier import PaperVerifier
from claimdesk.models.pipeline import DefaultVerifier
from claimdesk.models.reader import Reader
from claimdesk.models.runtime import PLAIN, Runtime, choose_runtime, pad
from claimdesk.models.selector import Pick
from claimdesk.models.shortlist import Shortlister
from claimdesk.models.weights import READER, Weights
from claimdesk.settings import Settings

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA device.")

# Read now, because every test runs without the CLAIMDESK_ variables.
SETTINGS = Settings()
EXACT = Runtime(torch.device("cuda"))
REPORTS = (
    Report(
        "bridge",
        "A post claims that the harbour bridge closed in May. That is false. The harbour bridge "
        "stayed open all year. Engineers counted 300,000 crossings of it in May, the city said.",
    ),
    Report("zoo", "The Calder Bay zoo has 14 penguins. Two of them hatched there last spring."),
)
CASES = [
    Case("The harbour bridge closed in May.", REPORTS),
    Case("There are more than ten penguins at the Calder Bay zoo.", REPORTS[1:]),
]


def error(ours, exact):
    return float((ours.float().cpu() - exact).norm() / exact.norm())


def spans(finding):
    return {(span.report, span.start) for span in finding.evidence}


@pytest.mark.parametrize("profile", [DefaultVerifier, PaperVerifier])
def test_a_profile_finds_and_writes_the_same(profile):
    plain = profile(SETTINGS, PLAIN)
    expected = plain.verify(CASES)
    for runtime, tolerance in ((choose_runtime("cuda"), 0.05), (EXACT, 0.002)):
        verifier = profile(SETTINGS, runtime)
        for finding, exact in zip(verifier.verify(CASES), expected, strict=True):
            assert finding.probabilities == pytest.approx(exact.probabilities, abs=tolerance)
            assert runtime is not EXACT or spans(finding) == spans(exact)
        rationales = verifier.rationalize(CASES, expected)
        assert all(rationales)
    # In bfloat16, a near tie between two words may go either way.
    assert rationales == plain.rationalize(CASES, expected)
    assert all(finding.evidence for finding in expected)


def learn(runtime):
    """Return the reader's logits, and the gradient of a training step."""
    reader = Reader(runtime, SETTINGS.models_dir)
    Weights.read().fill(reader.tuning, READER)
    passages = [
        reader.passage(case.claim, [Pick(s, Scores(1, 1, 1, 1, 1)) for s in Shortlister()(case)])
        for case in CASES
    ]
    ids, mask = pad([passage.ids for passage in passages], 96, runtime.device)
    readings = reader.finish(passages, reader.network.lower(ids, mask), mask)
    logits = [each for r in readings for each in (r.verdict_logits, *r.stance_logits)]
    sum(-each.log_softmax(0)[0] for each in logits).backward()
    gradients = [parameter.grad.flatten() for parameter in reader.tuning.parameters()]
    return torch.cat(logits).detach(), torch.cat(gradients)


def test_the_reader_learns_the_same():
    exact_logits, exact_gradient = learn(PLAIN)
    for runtime, tolerance in ((choose_runtime("cuda"), 0.05), (EXACT, 0.001)):
        logits, gradient = learn(runtime)
        assert error(logits, exact_logits) < tolerance
        assert error(gradient, exact_gradient) < 3 * tolerance

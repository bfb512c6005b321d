"""The paper profile on its real models."""

import json

import pytest

from claimdesk.domain import Case, Finding, Report, Verdict
from claimdesk.models import language, pipeline
from claimdesk.models.paper import copa_training, weights
from claimdesk.models.training.run import Run
from claimdesk.settings import Settings
from tests.paper.samples import record, write_liar_raw

DEBUNKED = Case(
    "A photo shows a shark swimming on a flooded highway in Port Ellery.",
    (
        Report(
            "shark",
            "A viral Facebook post claims that a shark swam down a flooded road in Port Ellery.\n"
            "The photo is fake. It was doctored from a magazine picture taken in 2005, and it has "
            "circulated after many storms.\nWe found no evidence that any shark reached the town. "
            "A spokesman for the police said that the story is a hoax.",
        ),
    ),
)
CONFIRMED = Case(
    "The state's unemployment rate has fallen by half since 2010.",
    (
        Report(
            "jobs",
            "We checked the governor's figures with the Bureau of Labor Statistics.\nThe state's "
            "unemployment rate was 9.8 percent in 2010. By 2016 it had fallen to 4.9 percent, the "
            "data show.\nSo the rate has indeed dropped by half. Economists said that the numbers "
            "are accurate and in line with the national trend.",
        ),
    ),
)


@pytest.fixture(scope="module")
def verifier():
    return pipeline.load_verifier(Settings(profile="paper"))


@pytest.mark.parametrize("judge", ["both", "cofced", "exclaim"])
def test_verdicts_evidence_and_explanations(verifier, monkeypatch, judge):
    monkeypatch.setattr(verifier, "judge", judge)
    cases = [DEBUNKED, Case("The bridge opened in May.", ()), CONFIRMED]

    findings = verifier.verify(cases)
    explanations = verifier.rationalize(cases, findings)

    assert [f.verdict for f in findings] == ["refuted", "not_enough_evidence", "supported"]
    assert explanations[0].startswith("The evidence refutes the claim because ")
    assert explanations[1].startswith("There is not enough evidence")
    assert "unemployment" in explanations[2]
    for case, finding in zip(cases, findings, strict=True):
        assert sum(finding.probabilities.values()) == pytest.approx(1, abs=1e-5)
        assert bool(finding.evidence) == bool(case.reports)
        assert all(case.reports[0].text[s.start : s.end] == s.text for s in finding.evidence)


def test_the_rationale_does_not_see_the_claim(verifier):
    (finding,) = verifier.verify([DEBUNKED])
    seen, unseen = verifier.rationalize([DEBUNKED, CONFIRMED], [finding, finding])
    assert seen == unseen
    bare = Finding(finding.verdict, finding.probabilities)
    assert verifier.rationalize([DEBUNKED], [bare])[0].startswith("There is not enough evidence")


def test_what_cannot_be_read_is_declined(verifier, monkeypatch):
    monkeypatch.setattr(verifier, "drop_outlets", True)
    cases = [
        Case("El puente se abrió en mayo y costó más de lo que dijo el alcalde.", DEBUNKED.reports),
        Case("The bridge opened in May.", (Report("r", " \n... "),)),
        Case("The bridge opened in May.", (Report("r", "Reuters said that it opened in May."),)),
    ]
    findings = verifier.verify(cases)
    assert {finding.verdict for finding in findings} == {Verdict.NOT_ENOUGH_EVIDENCE}
    assert findings[0].reason == language.FOREIGN_CLAIM


def test_a_stopped_tuning_resumes_to_the_same_adapter(verifier, tmp_path, monkeypatch):
    chooser, logits, calls = verifier.chooser, copa_training._logits, []

    def tuned(folder):
        run = Run(tmp_path, tmp_path / folder, chooser.runtime)
        questions = ["It rained.", "It did not."]
        return copa_training.tune(run, chooser, questions, [0, 1], epochs=2).state_dict()

    def stopping(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return logits(*arguments)

    whole = tuned("whole")
    monkeypatch.setattr(copa_training, "SAVE_EVERY", 1)
    monkeypatch.setattr(copa_training, "_logits", stopping)
    with pytest.raises(KeyboardInterrupt):
        tuned("stopped")
    resumed = tuned("stopped")
    assert len(calls) == 3
    assert all(whole[name].equal(resumed[name]) for name in whole)


def test_training_on_six_way_liar_raw(cli, verifier, tmp_path, monkeypatch):
    monkeypatch.setattr("claimdesk.models.paper.recipe.Summarizer", lambda *_: verifier.summarizer)
    monkeypatch.setattr("claimdesk.models.paper.recipe.Chooser", lambda *_: verifier.chooser)
    labels = ["barely-true", "false", "half-true", "mostly-true", "pants-fire", "true"]
    data = write_liar_raw(tmp_path / "LIAR-RAW", [record(n, x) for n, x in enumerate(labels)])

    result = cli("train", data, "--profile", "paper", "--out", tmp_path / "out")

    assert result.exit_code == 0, result.output
    description = json.loads((tmp_path / "out" / weights.DESCRIPTION).read_text())
    assert (description["labels"], description["top_reports"]) == (labels, 18)
    trained = weights.PaperWeights.read(tmp_path / "out", verifier.chooser.new_adapter())
    assert trained.version != verifier.weights.version
    monkeypatch.setattr(verifier, "weights", trained)
    (finding,) = verifier.verify([DEBUNKED])
    assert finding.probabilities[Verdict.MIXED] > 0
    assert sum(finding.probabilities.values()) == pytest.approx(1, abs=1e-5)

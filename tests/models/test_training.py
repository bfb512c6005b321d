import json
import shutil
from pathlib import Path

import pytest
import torch

from claimdesk.domain import Case, Report, Scores, Stance, Verdict
from claimdesk.intake.gold import GoldSpan
from claimdesk.models.decision import Calibration
from claimdesk.models.selector import Pick
from claimdesk.models.shortlist import Shortlister
from claimdesk.models.training import tuning
from claimdesk.models.training.calibration import fit
from claimdesk.models.training.contrasts import contrasts
from claimdesk.models.training.corpora import verdict_of
from claimdesk.models.training.deciding import with_marks
from claimdesk.models.training.examples import Example
from claimdesk.models.training.lessons import View, lesson
from claimdesk.models.training.phrases import HALF_TRUTHS
from claimdesk.models.training.selection import sentence_marks
from claimdesk.models.training.written import CASES, read_cases
from claimdesk.models.weights import Weights

REPORTS = [
    {"id": "a", "text": "The ferry to Skerry Island still runs every day."},
    {"id": "b", "text": "The Calder Bay zoo has 14 penguins."},
]
CLAIMS = [
    {"claim": "The Skerry Island ferry has stopped.", "label": "refuted", "reports": ["a"]},
    {"claim": "There are penguins at the Calder Bay zoo.", "label": "supported"},
]


@pytest.fixture
def train(cli, tmp_path):
    def run(claims, out="out"):
        for name, records in (("claims", claims), ("reports", REPORTS)):
            (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
        return cli("train", str(tmp_path / "claims.jsonl"), "--out", str(tmp_path / out))

    return run


def test_a_stopped_run_on_a_user_s_file_resumes_and_writes_new_weights(
    train, tmp_path, monkeypatch
):
    learn, steps = tuning._learn, []

    def stop_once(*arguments):
        steps.append(len(steps))
        if len(steps) == 2:
            raise KeyboardInterrupt
        return learn(*arguments)

    monkeypatch.setattr(tuning, "_learn", stop_once)
    monkeypatch.setattr(tuning, "LESSONS_PER_STEP", 3)
    monkeypatch.setattr(tuning, "SAVE_EVERY", 1)
    assert train(CLAIMS).exit_code == 1
    assert train(CLAIMS).exit_code == 0
    # Two steps in all: the first was not done again.
    assert len(steps) == 3
    trained, shipped = Weights.read(tmp_path / "out"), Weights.read()
    assert [name for name in shipped.files if trained.files[name] == shipped.files[name]] == [
        "ranker.safetensors",
        "calibration.json",
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": "true"}, "has the label 'true'; use supported, refuted"),
        ({"reports": ["z"]}, "names the unknown report 'z'"),
        ({"evidence": [{"report": "z", "start": 0, "end": 9}]}, "names the unknown report 'z'"),
        ({"evidence": [{"report": "b", "start": 9, "end": 9}]}, "does not run forwards"),
        ({"evidence": [{"report": "b", "start": 0, "end": 99}]}, "ends after its report"),
        ({"claim": " "}, "row 2: "),
    ],
)
def test_a_bad_line_is_named(train, change, message):
    result = train([CLAIMS[0], CLAIMS[1] | change])
    assert result.exit_code == 1
    assert message in result.output


def test_contrasts_are_seeded_and_their_stances_give_their_verdicts():
    examples = contrasts(7, 500, [])
    assert examples == contrasts(7, 500, [])
    assert {example.label for example in examples} == set(Verdict)
    for example in examples:
        stances = {Stance.NEUTRAL, *(span.stance for span in example.evidence)}
        texts = [report.text for report in example.case.reports]
        half_true = any(ruling in text for ruling in HALF_TRUTHS for text in texts)
        assert example.label == (Verdict.MIXED if half_true else verdict_of(stances))


def test_written_cases_have_stances_that_give_their_verdicts_and_none_is_held_out_too():
    taught = read_cases(CASES.glob("*.txt"))
    held_out = read_cases(Path(__file__).with_name("held_out").rglob("*.txt"))
    for example in taught + held_out:
        assert example.label == verdict_of({span.stance for span in example.evidence})
        texts = {report.id: report.text for report in example.case.reports}
        spans = [texts[span.report][span.start : span.end] for span in example.evidence]
        assert spans == [line for text in texts.values() for line in text.splitlines()]
    assert {example.label for example in taught} == set(Verdict)
    assert not {e.case.claim for e in taught} & {e.case.claim for e in held_out}


def test_marks_become_evidence_and_the_first_counts_most(tmp_path):
    claim = "The zoo has 14 penguins."
    text = f'A post says "{claim}" It opens at ten. Keepers counted 41. None has died.'
    case = Case(claim, (Report("a", text),))
    examples = [Example("own", case, "refuted", None, id=id_) for id_ in ("c1", "c2")]
    (tmp_path / "marks.txt").write_text("c1 -56:75 -76:90\nc9 +0:5\n")
    marked, unmarked = with_marks(examples, tmp_path / "marks.txt")
    assert unmarked == examples[1]
    assert [span.stance for span in marked.evidence] == [Stance.REFUTES] * 2
    echo, aside, first, second = sentence_marks(marked, Shortlister()(case), [False] * 4)
    assert first > second > echo > aside


def test_a_lesson_gets_the_evidence_that_the_selector_missed_or_else_goes_without_it(verifier):
    claim = "The zoo has 14 penguins."
    proof, aside = "Keepers counted 14 penguins.", "The zoo feeds its penguins at noon."
    cited, found = Report("a", proof), Report("b", aside)
    gold = GoldSpan("a", 0, len(proof), Stance.SUPPORTS)
    example = Example("own", Case(claim, (cited, found)), "supported", None, (gold,))
    sentences = verifier.shortlist(example.case)
    picks = {s.text: Pick(s, Scores(1, 1, 1, 1, 1)) for s in sentences}

    def taught(texts, view):
        made = lesson(example, [picks[text] for text in texts], verifier.reader, view)
        read = [pick.sentence.text for pick in made.passage.picks]
        return made.verdict, dict(zip(read, (stance for stance, _ in made.stances), strict=True))

    assert taught([aside], View.SELECTED) == ("supported", {proof: "supports", aside: "neutral"})
    assert taught(picks, View.WITHHELD) == ("not_enough_evidence", {aside: "neutral"})


def test_calibration_tempers_an_overconfident_reader_and_declines_its_guesses():
    torch.manual_seed(0)
    margins = 2 * torch.randn(3000)
    labels = (torch.rand(3000) > margins.sigmoid()).long()
    logits = torch.stack([4 * margins, 0 * margins, 0 * margins - 60, 0 * margins - 60], 1)
    calibration = fit(logits, labels, ["one"] * 3000)
    assert calibration.scale == pytest.approx(0.25, abs=0.03)
    assert 0.7 < calibration.decided_above < 0.95


def test_a_few_easy_claims_do_not_make_a_calibration_bolder():
    labels = torch.arange(50) % 2
    logits = 3 * torch.nn.functional.one_hot(labels, 4).float()
    start = Calibration(scale=0.8, decided_above=0.8)
    assert fit(logits, labels, ["own"] * 50).scale > 1
    fitted = fit(logits, labels, ["own"] * 50, start)
    assert (fitted.scale, fitted.decided_above) == (0.8, 0.8)


def test_the_weights_in_use_are_not_overwritten(train, tmp_path, monkeypatch):
    shutil.copytree(Weights.read().folder, tmp_path / "live")
    monkeypatch.setenv("CLAIMDESK_WEIGHTS_DIR", str(tmp_path / "live"))
    assert "holds the weights in use" in train(CLAIMS, out="live").output

import json

import pytest
import torch

from claimdesk.domain import Stance, Verdict
from claimdesk.models.training import tuning
from claimdesk.models.training.calibration import fit
from claimdesk.models.training.contrasts import contrasts
from claimdesk.models.training.corpora import verdict_of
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
        "calibration.json"
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": "true"}, "line 2: the label must be one of supported, refuted"),
        ({"reports": ["z"]}, "line 2: there is no report with the id z"),
        ({"claim": " "}, "line 2: The claim is empty"),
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
        assert verdict_of({Stance.NEUTRAL, *(s.stance for s in example.evidence)}) == example.label


def test_calibration_tempers_an_overconfident_reader_and_declines_its_guesses():
    torch.manual_seed(0)
    margins = 2 * torch.randn(3000)
    labels = (torch.rand(3000) > margins.sigmoid()).long()
    logits = torch.stack([4 * margins, 0 * margins, 0 * margins - 60, 0 * margins - 60], 1)
    calibration = fit(logits, labels, ["one"] * 3000)
    assert calibration.scale == pytest.approx(0.25, abs=0.03)
    assert 0.7 < calibration.decided_above < 0.95

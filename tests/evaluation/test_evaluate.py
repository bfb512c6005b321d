import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimdesk.evaluation import metrics
from claimdesk.services.results import stream_results

REPORTS = [
    {"id": "a", "text": "The harbour bridge closed. Nothing else happened."},
    {"id": "b", "text": "The central library did not open."},
    {"id": "c", "text": "Bus fares did not rise sharply."},
]
CLAIMS = [
    {
        "claim": "The harbour bridge closed.",
        "label": "Supported",
        "reports": ["a"],
        "evidence": [
            {"report": "a", "start": 0, "end": 26},
            {"report": "a", "start": 27, "end": 49},
            {"report": "b", "start": 0, "end": 33, "stance": "neutral"},
        ],
        "explanation": "The harbour bridge closed.",
    },
    {"claim": "The central library opened.", "label": "refuted", "reports": ["b"]},
    {"claim": "Bus fares rose <b>sharply</b>.", "label": "supported", "reports": ["c"]},
]


@pytest.fixture
def evaluate(cli, tmp_path):
    def run(*options, claims=CLAIMS):
        for name, rows in (("reports.jsonl", REPORTS), ("dev.jsonl", claims)):
            (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return cli(
            "evaluate", tmp_path / "dev.jsonl", "--json", "--html", tmp_path / "e.html", *options
        )

    return run


def values(result):
    return {figure["name"]: figure["value"] for figure in json.loads(result.stdout)}


@pytest.mark.parametrize("options", [[], ["--retrieved"]])
def test_figures_and_report(evaluate, desk, tmp_path, options):
    figures = values(evaluate(*options))
    assert figures["macro-F1"] == pytest.approx(2 / 3)
    assert figures["backwards, of those decided"] == pytest.approx(1 / 3)
    assert figures["calibration error, of those decided"] == pytest.approx(0.85 - 2 / 3)
    assert figures["gold sentences in the first five"] == 0.5
    assert figures["ROUGE-2"] == 1
    assert "Bus fares rose &lt;b&gt;sharply" in (tmp_path / "e.html").read_text()
    assert list(stream_results(desk)) == []


def test_swapped_reports(evaluate):
    assert values(evaluate("--swapped"))["not enough evidence"] == 1


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ({"claim": "x"}, "has a `label`"),
        ({"claim": "x", "label": "pants-fire"}, "pants_fire"),
        ({"claim": "x", "label": "mixed", "evidence": "see above"}, "must list objects"),
        ({"claim": "x", "label": "mixed", "reports": ["z"]}, "lacks the report 'z'"),
    ],
)
def test_a_file_that_cannot_be_scored_says_why(evaluate, claim, cause):
    result = evaluate(claims=[claim])
    assert result.exit_code == 1
    assert cause in result.stderr


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30))
def test_macro_f1_is_one_only_when_every_verdict_is_right(pairs):
    gold, predicted = np.array(pairs).T
    score = metrics.macro_f1(gold, predicted)
    assert 0 <= score <= 1
    assert (score == 1) == (gold == predicted).all()

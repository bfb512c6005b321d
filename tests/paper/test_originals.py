import json

import pytest

from claimdesk.domain import InputError, Verdict
from claimdesk.models.paper import originals
from claimdesk.models.paper.features import Item, evidence_marks
from claimdesk.models.paper.labels import verdict_for
from claimdesk.models.paper.reading import read_case
from claimdesk.models.runtime import PLAIN
from claimdesk.models.training.run import Run
from tests.paper.samples import record, write_liar_raw


def test_both_layouts_give_the_same_claims(tmp_path):
    records = [record(1, "half"), record(2, "false")]
    liar, rawfc = write_liar_raw(tmp_path / "liar", records), tmp_path / "rawfc"
    (rawfc / "train").mkdir(parents=True)
    for number, each in enumerate(records):
        (rawfc / "train" / f"{number}.json").write_text(json.dumps(each), "utf-8-sig")
    (rawfc / "train" / "._0.json").write_bytes(b"\0\5")

    examples = originals.read_original(rawfc, "train")

    assert examples == originals.read_original(liar, "train")
    assert [example.label for example in examples] == ["half", "false"]
    assert examples[0].explanation == records[0]["explain"]
    assert examples[0].case.reports[0].url == "https://example.org/1"
    assert (originals.top_reports(rawfc), originals.top_reports(liar)) == (12, 18)


def test_the_authors_sentences_and_marks_are_kept(tmp_path):
    (example,) = originals.read_original(write_liar_raw(tmp_path, [record(1, "true")]), "train")
    reports = read_case(example.case)
    (marks,) = evidence_marks(Run(tmp_path, tmp_path, PLAIN), [Item(example, reports, None)])
    assert [each.tolist() for each in marks] == [[0, 1, 0], [0]]
    assert reports[0][1].text == "the harbour office counted 1 ferries in March ."


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[{", "cannot be read as JSON"),
        ("{}", "must hold a list"),
        ("[]", "has no claims"),
        ('[{"claim": "A."}]', "claim 1 lacks the field 'reports'"),
        ("[3]", "claim 1 is not a claim"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    (tmp_path / "train.json").write_text(content)
    with pytest.raises(InputError, match=message):
        originals.read_original(tmp_path, "train")


def test_labels_stand_for_verdicts():
    assert verdict_for("Pants on Fire") is Verdict.REFUTED
    assert verdict_for("barely-true") is verdict_for("half") is Verdict.MIXED
    assert all(verdict_for(verdict) is verdict for verdict in Verdict)
    assert verdict_for("satire") is None

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from claimdesk.domain import Report, Scores, Span, Stance, Unavailable, Verdict
from claimdesk.models.paper import weights
from claimdesk.models.paper.reading import read_report
from claimdesk.models.paper.summarizer import source_text
from claimdesk.models.paper.verifier import cite, combine
from claimdesk.models.training.cache import read_tensors

PARAGRAPHS = {
    "The census counted 4,100 people. It was taken in May.": True,
    "CNN said otherwise. It gave no source.": False,
    "She told the Guardian as much.": False,
    "Her legal guardian lives on the hill.": True,
}


def span(text, start=0, report="r"):
    return Span(report, start, start + len(text), text, Stance.NEUTRAL, Scores(0, 0, 0, 0, 0))


@given(st.lists(st.sampled_from(list(PARAGRAPHS))), st.sampled_from(["\n", "\r\n", "\n\n"]))
def test_the_filter_drops_whole_paragraphs_and_keeps_offsets(paragraphs, separator):
    report = Report("r", separator.join(paragraphs))
    kept = " ".join(sentence.text for sentence in read_report(report, drop_outlets=True))
    assert kept == " ".join(text for text in paragraphs if PARAGRAPHS[text])
    assert " ".join(sentence.text for sentence in read_report(report)) == " ".join(paragraphs)


def test_bart_reads_each_report_in_its_own_order():
    spans = [span("Third.", 20), span("Other.", 0, "q"), span("First\none.", 0)]
    assert source_text(spans) == "First one. Third. Other."


def test_only_a_sentence_that_keeps_to_a_span_cites_it():
    spans = [span("Tolls were dropped."), span("The bridge cost 4 million [7] and opened in May.")]
    rationale = "The bridge opened in May [7]. The bridge cost 5 million."
    assert cite(rationale, spans) == "The bridge opened in May. [2] The bridge cost 5 million."


@given(st.lists(st.floats(0.01, 1), min_size=4, max_size=4), st.floats(0.01, 0.99))
def test_t5_moves_only_the_odds_of_the_two_sides(shares, supports):
    head = {verdict: share / sum(shares) for verdict, share in zip(Verdict, shares, strict=True)}
    both = combine(head, {Verdict.SUPPORTED: supports, Verdict.REFUTED: 1 - supports})
    odds = head[Verdict.SUPPORTED] / head[Verdict.REFUTED] * supports / (1 - supports)
    assert both[Verdict.SUPPORTED] / both[Verdict.REFUTED] == pytest.approx(odds**0.5)
    assert both[Verdict.MIXED] == head[Verdict.MIXED]
    assert sum(both.values()) == pytest.approx(1)


def test_compact_weights_take_a_byte_each_and_stay_close(tmp_path):
    torch.manual_seed(0)
    layer, path = torch.nn.Linear(400, 100), tmp_path / "layer.safetensors"
    weights.save_compact(layer, path)
    assert path.stat().st_size < 42_000
    torch.testing.assert_close(
        weights.expand(read_tensors(path)), layer.state_dict(), atol=3e-4, rtol=0
    )


def test_an_unfinished_folder_of_weights_is_refused(tmp_path):
    with pytest.raises(Unavailable, match="train --profile paper"):
        weights.PaperWeights.read(tmp_path)

"""The shortlist and the ranker."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from claimdesk.domain import Case, Report
from claimdesk.models.encoders import SentenceEncoder
from claimdesk.models.ranker import Candidates, Ranker, RankerTuning, relevance
from claimdesk.models.runtime import PLAIN, choose_runtime
from claimdesk.models.shortlist import MAX_SENTENCES, Shortlister, has_one_article
from claimdesk.models.training import ranking
from claimdesk.models.weights import RANKER, Weights

CLAIM = "The ferry to Skerry Island has stopped running."
TEXTS = [
    "No boat has sailed to Skerry Island since the route was shut.",
    "Skerry Island has a lighthouse and two farms.",
    "Wheat prices fell for a third week.",
]


def case(claim, texts):
    return Case(claim, tuple(Report(f"r{number}", text) for number, text in enumerate(texts)))


def candidates():
    return Candidates(CLAIM, TEXTS, torch.zeros(len(TEXTS)), crossed=len(TEXTS))


def scores(ranker):
    [encoded] = ranker([candidates()])
    return relevance(encoded["promise"], encoded["cross"][encoded["crossed"].argsort()])


@pytest.fixture
def shipped():
    tuning = RankerTuning()
    Weights.read().fill(tuning, RANKER)
    return tuning


WORDS = st.sampled_from(["ferry", "Skerry", "stopped", "wheat", "No.", "Why?", "ran.", "\n", "🐧"])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(WORDS, max_size=60).map(" ".join), max_size=8))
def test_a_shortlist_has_exact_sentences_once_whatever_the_order_of_reports(texts):
    given_case = case(CLAIM, texts)
    found = Shortlister()(given_case)
    assert found == Shortlister()(Case(CLAIM, given_case.reports[::-1]))
    assert len({(s.report.id, s.start) for s in found}) == len(found) <= MAX_SENTENCES
    assert all(s.text and s.text == s.text.strip() for s in found)


def test_an_article_stands_alone_until_another_report_matches_as_well():
    article = f"{CLAIM} " + " ".join(f"Item {number} was noted." for number in range(20))
    assert has_one_article(Shortlister()(case(CLAIM, [article, *TEXTS[1:]])))
    rival = "The ferry to Skerry Island has never stopped running."
    assert not has_one_article(Shortlister()(case(CLAIM, [article, rival])))


def test_the_same_question_is_kept_for_each_answer_but_a_copy_is_dropped():
    question = "Has the ferry to Skerry Island stopped running?"
    texts = [f"{question} Yes.", f"{question} No.", f"{question}  Yes.\n"]
    found = [sentence.text for sentence in Shortlister()(case(CLAIM, texts))]
    assert sorted(found) == [question, question, "No.", "Yes."]


def test_merged_adapters_in_the_fast_format_agree_with_separate_ones_in_float32(shipped):
    exact = scores(Ranker(PLAIN, shipped, training=True))
    assert exact.tolist() == sorted(exact.tolist(), reverse=True)
    assert scores(Ranker(choose_runtime("cpu"), shipped)) == pytest.approx(exact, abs=0.15)
    # Other adapters must not be served the int8 weights that were just kept.
    assert scores(Ranker(choose_runtime("cpu"), RankerTuning())) != pytest.approx(exact, abs=0.5)


def test_training_puts_the_marked_sentence_first(monkeypatch):
    monkeypatch.setattr(ranking, "WARM_UP_STEPS", 1)
    monkeypatch.setattr(ranking, "CLAIMS_PER_STEP", 1)
    torch.manual_seed(0)
    tuning = RankerTuning()
    assert scores(Ranker(PLAIN, tuning)).argmax() != 2
    rankings = [ranking.Ranking(candidates(), torch.tensor([0.0, 0, 1]))] * 12
    learner = Ranker(PLAIN, tuning, training=True)
    ranking.train_skimmer(learner, rankings, SentenceEncoder(PLAIN), seed=0)
    ranking.train_cross_encoder(learner, rankings, seed=0)
    assert all(low.up.any() for layer in (*tuning.skim, *tuning.cross) for low in layer)
    assert scores(Ranker(PLAIN, tuning)).argmax() == 2

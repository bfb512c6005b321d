import math
from dataclasses import replace

import pytest
import torch

from claimdesk.models import cofced
from claimdesk.models.training.oracle import oracle_sentences
from claimdesk.models.training.selection import train_cofced

PAPER = cofced.Config(labels=tuple("abcdef"), vector_width=12, width=8, top_reports=3)
CUED = replace(PAPER, cue_width=3, long_memory=True, threshold=0.3)
both = pytest.mark.parametrize("config", [PAPER, CUED], ids=["paper", "cued"])


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def case(config, *lengths):
    width = config.vector_width + config.cue_width
    return cofced.Input(torch.randn(config.vector_width), [torch.randn(n, width) for n in lengths])


@both
def test_every_parameter_gets_a_gradient(config):
    model, cases = cofced.CofCED(config), [case(config, 3, 1, 4, 2), case(config, 2, 5)]
    targets = [cofced.Target([torch.rand(len(r)).round() for r in c.reports], 1) for c in cases]
    cofced.losses(model(cases), targets).sum().backward()
    assert [n for n, p in model.named_parameters() if not p.grad.abs().sum() > 0] == []


@both
def test_a_claim_is_the_same_alone_and_in_a_padded_batch(config):
    model, small = cofced.CofCED(config).eval(), case(config, 2, 3)
    alone, batched = model([small]), model([case(config, 7, 1, 4, 6, 2), small])
    real = alone.visited
    torch.testing.assert_close(batched.label_logits[1], alone.label_logits[0])
    torch.testing.assert_close(batched.report_logits[1, :2], alone.report_logits[0])
    torch.testing.assert_close(batched.features[5:, :3][real], alone.features[real])
    assert torch.equal(batched.selected[5:, :3], alone.selected)


@both
def test_the_order_of_reports_changes_nothing(config):
    model, given = cofced.CofCED(config).eval(), case(config, 4, 2, 3, 1, 4)
    forward, backward = model([given]), model([replace(given, reports=given.reports[::-1])])
    torch.testing.assert_close(backward.label_logits, forward.label_logits)
    torch.testing.assert_close(backward.features.flip(0), forward.features)


def test_only_the_top_reports_are_visited_and_each_keeps_a_sentence():
    output = cofced.CofCED(PAPER).eval()([case(PAPER, 4, 2, 3, 1, 4)])
    top = set(output.report_logits[0].topk(3).indices.tolist())
    assert set(output.visited.any(1).nonzero()[:, 0].tolist()) == top
    assert set(output.selected.any(1).nonzero()[:, 0].tolist()) == top


@pytest.mark.parametrize(("column", "part"), list(enumerate(cofced.ABLATIONS[2:])))
def test_an_ablation_removes_just_its_feature(column, part):
    output = cofced.CofCED(replace(PAPER, without=(part,)))([case(PAPER, 3, 3)])
    assert (output.features.abs().sum((0, 1)) == 0).tolist() == [i == column for i in range(4)]


def test_without_selection_every_sentence_is_kept():
    model = cofced.CofCED(replace(PAPER, without=("reports", "sentences")))
    assert model([case(PAPER, 4, 2, 3, 1, 4)]).selected.sum() == 14


def test_task_weights_favour_the_loss_that_falls_slowest():
    history = [torch.ones(3), torch.ones(3), torch.tensor([0.5, 1.0, 0.8])]
    weights = cofced.adaptive_weights(history)
    assert cofced.adaptive_weights(history[:1]).tolist() == [0.5] * 3
    assert weights.sum() == pytest.approx(3)
    assert weights[1] / weights[0] == pytest.approx(math.exp(0.5 * math.log(2) / 8))


def test_training_learns_reports_sentences_and_labels():
    def pair(label):
        given = case(PAPER, 3, 3)
        given.reports[1][2, 0] += 6
        given.reports[1][2, 1] += 6 if label else -6
        return given, cofced.Target([torch.zeros(3), torch.tensor([0.0, 0, 1])], label)

    model = cofced.CofCED(replace(PAPER, dropout=0))
    train_cofced(model, [pair(i % 2) for i in range(160)], seed=0, epochs=6, rate=0.03)
    output = model([pair(0)[0], pair(1)[0]])
    assert output.label_logits.argmax(1).tolist() == [0, 1]
    assert output.sentence_logits.view(2, 6).argmax(1).tolist() == [5, 5]


def test_an_oracle_sentence_needs_both_shared_words_and_meaning():
    sentences = ["The bridge stayed open.", "The bridge stayed open.", "Traffic kept crossing."]
    cosines = torch.tensor([[0.9], [0.5], [0.9]])
    marks = oracle_sentences(sentences, ["The bridge stayed open all year."], cosines)
    assert marks == [True, False, False]

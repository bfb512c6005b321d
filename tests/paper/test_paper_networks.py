"""The paper profile's networks against transformers, on small random models."""

import pytest
import torch
import transformers

from claimdesk.models import hub
from claimdesk.models.networks.bart import END, START
from claimdesk.models.paper import beams, distilbert
from claimdesk.models.paper.t5 import T5, Adapter
from claimdesk.models.runtime import PLAIN, choose_runtime, pad


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def texts(*lengths):
    return [[START, *torch.randint(3, 60, [length]).tolist(), END] for length in lengths]


@pytest.mark.parametrize("eagerness_to_end", [0, 1.5, 3])
@torch.no_grad()
def test_beam_search_writes_what_transformers_writes(tmp_path, eagerness_to_end):
    sizes = {"layers": 2, "attention_heads": 4, "ffn_dim": 64}
    sizes = {f"{part}_{key}": n for part in ("encoder", "decoder") for key, n in sizes.items()}
    config = transformers.BartConfig(vocab_size=60, d_model=32, init_std=0.3, **sizes)
    model = transformers.BartForConditionalGeneration(config).eval()
    push = torch.nn.functional.normalize(model.model.shared.weight[END], dim=0)
    model.model.decoder.layers[-1].final_layer_norm.bias += eagerness_to_end * push
    model.save_pretrained(tmp_path)
    sources = texts(9, 30, 17, 4, 22)

    ours = beams.BeamBart(tmp_path, PLAIN).search(sources, 32)

    ids, mask = pad(sources, 32, PLAIN.device)
    theirs = model.generate(
        ids, attention_mask=mask, num_beams=4, min_length=75, max_length=120, length_penalty=2.0,
        no_repeat_ngram_size=3, early_stopping=True, forced_bos_token_id=START,
        forced_eos_token_id=END,
    ).tolist()  # fmt: skip
    assert ours == [row[2 : row.index(END, 1)] for row in theirs]


@pytest.fixture
def t5(tmp_path):
    config = transformers.T5Config(
        vocab_size=60, d_model=32, d_kv=8, num_heads=4, d_ff=128, num_layers=5
    )
    model = transformers.T5ForConditionalGeneration(config).eval()
    model.save_pretrained(tmp_path)
    return model, T5(tmp_path, PLAIN)


@torch.no_grad()
def test_t5_gives_the_first_logits_that_transformers_gives(t5):
    model, ours = t5
    ids, mask = pad(texts(5, 150, 40), 160, PLAIN.device)
    exact = model(ids, mask, torch.zeros(3, 1, dtype=torch.long)).logits[:, 0, [7, 9]]
    for adapter in (None, Adapter(32, 5)):
        logits = ours.answer(ours.lower(ids, mask), mask, [7, 9], adapter)
        torch.testing.assert_close(logits, exact, atol=1e-4, rtol=1e-4)


def test_every_correction_of_the_adapter_is_trained(t5):
    ours, adapter = t5[1], Adapter(32, 5)
    ids, mask = pad(texts(5, 12), 16, PLAIN.device)
    ours.answer(ours.lower(ids, mask), mask, [7], adapter).sum().backward()
    assert all(p.grad.abs().sum() > 0 for n, p in adapter.named_parameters() if n.endswith("up"))


@torch.no_grad()
def test_distilbert_gives_the_cls_state_that_transformers_gives():
    sentences = [
        "The bridge opened in May.",
        "Nobody has counted the ferries since the old port closed.",
    ]
    ours = distilbert.DistilBert(choose_runtime("cpu"))
    model = transformers.DistilBertModel.from_pretrained(hub.locate(distilbert.MODEL))
    rows = [torch.tensor([ours.tokenizer.encode(text).ids]) for text in sentences]
    exact = torch.cat([model(ids).last_hidden_state[:, 0] for ids in rows])
    errors = (ours(sentences) - exact).norm(dim=1)
    assert (errors < 0.3 * (exact[0] - exact[1]).norm()).all()

"""Our networks against transformers, on small random models of the same architectures."""

import pytest
import torch
import transformers

from claimdesk.domain import Unavailable
from claimdesk.models.networks.bart import END, START, Bart
from claimdesk.models.networks.bert import Bert
from claimdesk.models.networks.deberta import Deberta
from claimdesk.models.networks.int8 import Int8Linear, quantized
from claimdesk.models.runtime import PLAIN, Runtime, choose_runtime, map_batches, pad

SIZE = {
    "vocab_size": 99, "hidden_size": 64, "intermediate_size": 256, "num_hidden_layers": 3,
    "num_attention_heads": 4, "initializer_range": 0.1,
}  # fmt: skip
# Each runtime with its greatest error, as a share of the exact result's size.
runtimes = pytest.mark.parametrize(
    ("runtime", "error"), [(PLAIN, 1e-4), (choose_runtime(), 0.06)], ids=["plain", "fast"]
)


@pytest.fixture(autouse=True)
def seeded(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def saved(model, folder):
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):
            parameter.normal_(0, 0.1)
    model.save_pretrained(folder)
    return model.eval()


def assert_near(ours, exact, error):
    assert (ours.float().cpu() - exact).norm() / exact.norm() < error


def texts(*lengths):
    return [torch.randint(3, 99, [length]).tolist() for length in lengths]


@runtimes
def test_bert(tmp_path, runtime, error):
    config = transformers.BertConfig(num_labels=1, **SIZE)
    model = saved(transformers.BertForSequenceClassification(config), tmp_path)
    ids, mask = pad(texts(5, 40), 40, PLAIN.device)
    exact = model(ids, mask, ids % 2, output_hidden_states=True)
    ours = Bert(tmp_path, runtime)
    states = ours(*(each.to(runtime.device) for each in (ids, ids % 2, mask)))
    assert_near(states.cpu()[mask], exact.hidden_states[-1][mask], error)
    assert_near(ours.score(states), exact.logits, 2 * error)


@runtimes
def test_deberta_freshly_converted_and_from_the_cache(tmp_path, runtime, error):
    config = transformers.DebertaV2Config(
        num_labels=3, relative_attention=True, position_buckets=256, share_att_key=True,
        pos_att_type=["p2c", "c2p"], norm_rel_ebd="layer_norm", position_biased_input=False,
        pooler_hidden_size=64, **SIZE,
    )  # fmt: skip
    model = saved(transformers.DebertaV2ForSequenceClassification(config), tmp_path)
    ids, mask = pad(texts(9, 512), 512, PLAIN.device)
    exact = model(ids, mask.long(), output_hidden_states=True)
    for _ in range(2):
        ours, there = Deberta(tmp_path, runtime, upper=1), mask.to(runtime.device)
        states = ours.upper(ours.lower(ids.to(runtime.device), there), there)
        assert_near(states.cpu()[mask], exact.hidden_states[-1][mask], error)
        assert_near(ours.classifier(ours.pool(states)), exact.logits, 2 * error)


@pytest.mark.parametrize("device", sorted({"cpu", choose_runtime().device.type}))
@pytest.mark.parametrize("eagerness_to_end", [0, 2])
def test_bart_running_ahead_gives_plain_greedy_decoding(tmp_path, device, eagerness_to_end):
    config = transformers.BartConfig(
        vocab_size=99, d_model=64, encoder_layers=2, decoder_layers=2, encoder_ffn_dim=128,
        decoder_ffn_dim=128, encoder_attention_heads=4, decoder_attention_heads=4, init_std=0.4,
    )  # fmt: skip
    model = transformers.BartForConditionalGeneration(config)
    push = torch.nn.functional.normalize(model.model.shared.weight[END], dim=0)
    model.model.decoder.layers[-1].final_layer_norm.weight += eagerness_to_end * push
    model = saved(model, tmp_path)
    # So few distinct tokens that guesses from the source are sometimes right.
    sources = [[START, *torch.randint(3, 7, [n]).tolist(), END] for n in (4, 30, 17, 25)]
    expected = []
    for source in sources:
        allowed, tokens = sorted({*source, 50} - {START}), [END, START]
        while len(tokens) < 20 and tokens[-1] != END:
            logits = model(torch.tensor([source]), decoder_input_ids=torch.tensor([tokens])).logits
            tokens.append(allowed[logits[0, -1, allowed].argmax()])
        expected.append([token for token in tokens[2:] if token != END])
    assert max(map(len, expected)) > 10
    ours = Bart(tmp_path, Runtime(torch.device(device)))
    assert ours.generate(sources, [50], limit=20) == expected


def test_batches_shrink_when_memory_runs_out():
    def run(batch, width, most=3):
        if len(batch) > most:
            raise torch.OutOfMemoryError
        return [text.upper() for text in batch]

    words = ["one", "a much longer one", *"abcdefghij"]
    assert map_batches(run, words, len, PLAIN, 1000) == [word.upper() for word in words]
    with pytest.raises(Unavailable, match="too little free memory"):
        map_batches(lambda batch, width: run(batch, width, 0), words, len, PLAIN, 1000)


@pytest.mark.parametrize("size", [1, 1e-9])
def test_a_gradient_passes_through_int8(size):
    if not (limit := choose_runtime("cpu").int8_limit):
        pytest.skip("this processor does not multiply in int8")
    weight = torch.randn(96, 64) * torch.rand(96, 1)
    layer = Int8Linear(*quantized(weight, limit), torch.randn(96), zero=128)
    x, above = torch.randn(2, 7, 64, requires_grad=True), size * torch.randn(2, 7, 96)
    with torch.enable_grad():
        layer(x).backward(above)
    assert_near(x.grad, above @ weight, 0.03)

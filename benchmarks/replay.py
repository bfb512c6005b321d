"""Real work on random weights, for a machine that cannot be given the base models.

Random models would decline every claim and never copy from a source, and so do other work than
the real ones. `record` notes what the real models answer. Under `replay`, each model computes in
full and its answer is then swapped for the noted one, so every later step gets its real input.
"""

import shutil
from collections import Counter
from dataclasses import astuple
from unittest.mock import patch

import torch
lazy import transformers

from claimdesk.models import hub
from claimdesk.models.networks.bart import END, Bart, Draft
from claimdesk.models.paper import copa, distilbert
from claimdesk.models.reader import Reading

MODELS = (
    hub.SENTENCE_ENCODER, hub.CROSS_ENCODER, hub.READER, hub.SUMMARIZER,
    distilbert.MODEL, copa.MODEL,
)  # fmt: skip


def _intercept(verifier, swap):
    """Pass each model's answers through swap(key of the question, answer)."""

    def around(owner, name, key, pack=lambda answer: answer, unpack=lambda answer: answer):
        compute = getattr(owner, name)

        def intercepted(questions):
            pairs = zip(questions, compute(questions), strict=True)
            return [unpack(swap((name, key(asked)), pack(answer))) for asked, answer in pairs]

        setattr(owner, name, intercepted)

    around(verifier, "ranker", lambda candidates: candidates.claim)
    around(verifier.rationalizer, "entailment", tuple)
    around(verifier.reader, "read", lambda p: tuple(p.ids), astuple, lambda pair: Reading(*pair))


def record(verifier, work):
    """Return the models' answers during work()."""
    answers = {}
    _intercept(verifier, answers.setdefault)
    generate = Bart.generate

    def noted(network, sources, *options):
        summaries = generate(network, sources, *options)
        answers.update(zip((("bart", tuple(s)) for s in sources), summaries, strict=True))
        return summaries

    with patch.object(Bart, "generate", noted):
        work()
    return answers


def replay(verifier, answers):
    """From now on, swap in these answers. Returns a running count of those found and missed."""
    count = Counter()

    def swap(key, computed):
        count["found" if key in answers else "missed"] += 1
        return answers.get(key, computed)

    accept = Draft.accept

    def accept_noted(draft, guess, chosen):
        # Guesses are made and checked as ever, so passes and their sizes are the real ones.
        if summary := swap(("bart", tuple(draft.source)), None):
            ahead = summary[len(draft.tokens) - 2 :] + [END] * len(chosen)
            chosen = ahead[: len(chosen)]
        accept(draft, guess, chosen)

    _intercept(verifier, swap)
    Draft.accept = accept_noted
    return count


def copy_descriptions(folder):
    """Copy all of each base model but its weights."""
    for model in MODELS:
        files = ["config.json", "tokenizer.json"]
        files += ["generation_config.json"] * (model is hub.SUMMARIZER)
        (folder / model.name).mkdir(parents=True, exist_ok=True)
        source = hub.locate(hub.BaseModel(model.name, model.revision, tuple(files)))
        for file in files:
            shutil.copyfile(source / file, folder / model.name / file)


def add_random_weights(folder):
    torch.manual_seed(0)
    for place in (folder / model.name for model in MODELS):
        config = transformers.AutoConfig.from_pretrained(place)
        with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
            model = getattr(transformers, config.architectures[0])(config)
        model.save_pretrained(place / "random")
        (place / "random" / "model.safetensors").replace(place / "model.safetensors")
        shutil.rmtree(place / "random")

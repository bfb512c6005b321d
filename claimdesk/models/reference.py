"""What `bench` compares against: the papers' models in plain transformers, fp32, one at a time."""

import time
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

import torch
lazy from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoTokenizer
lazy from transformers.utils import logging

from claimdesk.domain import Report
from claimdesk.intake.sentences import sentence_spans
from claimdesk.models import hub
from claimdesk.models.paper import copa, distilbert
from claimdesk.models.runtime import choose_runtime
from claimdesk.settings import Settings

REPORTS, SENTENCES_PER_REPORT = 21, 7
EVIDENCE_TOKENS = 449
SHORTEST, LONGEST = 75, 120
ENCODER, SUMMARIZER, CLASSIFIER = distilbert.MODEL.name, hub.SUMMARIZER.name, copa.MODEL.name


def cases_for(claims: Sequence[str], reports: Sequence[Report]) -> list[tuple[str, list[str]]]:
    """Give each claim the next 147 sentences of the reports."""
    sentences = cycle(r.text[start:end] for r in reports for start, end in sentence_spans(r.text))
    return [(claim, list(islice(sentences, REPORTS * SENTENCES_PER_REPORT))) for claim in claims]


@torch.no_grad()
def reference_seconds(
    cases: Sequence[tuple[str, Sequence[str]]], settings: Settings, longest: int = LONGEST
) -> list[float]:
    """Time each claim with its sentences. Loading the models is not counted."""

    def source(name: str) -> str | Path:
        own = settings.models_dir and settings.models_dir / name
        return own if own and own.is_dir() else name

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    device = choose_runtime(settings.device).device
    encoder = AutoModel.from_pretrained(source(ENCODER), dtype=torch.float32).to(device)
    bart, t5 = (
        AutoModelForSeq2SeqLM.from_pretrained(source(name), dtype=torch.float32).to(device)
        for name in (SUMMARIZER, CLASSIFIER)
    )
    names = (ENCODER, SUMMARIZER, CLASSIFIER)
    tokenizers = {name: AutoTokenizer.from_pretrained(source(name)) for name in names}

    def tokens(name: str, texts: Sequence[str], limit: int = 512) -> dict[str, torch.Tensor]:
        encoded = tokenizers[name](
            list(texts), padding=True, truncation=True, max_length=limit, return_tensors="pt"
        )
        return {key: encoded[key].to(device) for key in ("input_ids", "attention_mask")}

    seconds = []
    for claim, sentences in cases:
        started = time.perf_counter()
        encoder(**tokens(ENCODER, [claim]))
        for first in range(0, len(sentences), SENTENCES_PER_REPORT):
            encoder(**tokens(ENCODER, sentences[first : first + SENTENCES_PER_REPORT]))
        evidence = tokens(SUMMARIZER, [" ".join(sentences)], EVIDENCE_TOKENS)
        [summary] = bart.generate(**evidence, num_beams=4, min_length=SHORTEST, max_length=longest)
        rationale = tokenizers[SUMMARIZER].decode(summary, skip_special_tokens=True)
        question = f"copa choice1: Supports choice2: Refutes premise: {rationale} question: {claim}"
        t5.generate(**tokens(CLASSIFIER, [question]), max_new_tokens=3).cpu()
        seconds.append(time.perf_counter() - started)
    return seconds

"""What `bench` compares against: the papers' models in plain transformers, fp32, one at a time."""

import time
from collections.abc import Sequence

import torch

from claimdesk.models.runtime import choose_runtime

REPORTS, SENTENCES_PER_REPORT = 21, 7
EVIDENCE_TOKENS = 449
ENCODER = "distilbert/distilbert-base-uncased"
SUMMARIZER = "facebook/bart-large-cnn"
CLASSIFIER = "google-t5/t5-base"


@torch.no_grad()
def reference_seconds(cases: Sequence[tuple[str, Sequence[str]]], device_name: str) -> list[float]:
    """Time each claim with its 147 sentences. Loading the models is not counted."""
    from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoTokenizer
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    device = choose_runtime(device_name).device
    encoder = AutoModel.from_pretrained(ENCODER, dtype=torch.float32).to(device)
    bart, t5 = (
        AutoModelForSeq2SeqLM.from_pretrained(name, dtype=torch.float32).to(device)
        for name in (SUMMARIZER, CLASSIFIER)
    )
    tokenizers = {n: AutoTokenizer.from_pretrained(n) for n in (ENCODER, SUMMARIZER, CLASSIFIER)}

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
        [summary] = bart.generate(**evidence, num_beams=4, min_length=75, max_length=120)
        rationale = tokenizers[SUMMARIZER].decode(summary, skip_special_tokens=True)
        question = f"copa choice1: Supports choice2: Refutes premise: {rationale} question: {claim}"
        t5.generate(**tokens(CLASSIFIER, [question]), max_new_tokens=3).cpu()
        seconds.append(time.perf_counter() - started)
    return seconds

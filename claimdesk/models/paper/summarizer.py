"""ExClaim's rationale: BART's summary of the evidence, written without seeing the claim."""

from collections.abc import Sequence
from pathlib import Path

import torch

from claimdesk.domain import Span
from claimdesk.models import hub
from claimdesk.models.networks.checkpoint import load_tokenizer
from claimdesk.models.paper.beams import BeamBart
from claimdesk.models.runtime import Runtime, map_batches

MAX_TOKENS = 1024
# Each source takes 50 kB of keys and values a token, so this bounds a batch's memory.
BATCH_TOKENS = 8192


def source_text(evidence: Sequence[Span]) -> str:
    """Join the spans report by report, each in reading order."""
    reports = [span.report for span in evidence]
    ordered = sorted(evidence, key=lambda span: (reports.index(span.report), span.start))
    return " ".join(word for span in ordered for word in span.text.split())


class Summarizer:
    def __init__(self, runtime: Runtime, models_dir: Path | None = None) -> None:
        folder = hub.locate(hub.SUMMARIZER, models_dir)
        self.runtime, self.network = runtime, BeamBart(folder, runtime)
        self.tokenizer = load_tokenizer(folder)
        self.tokenizer.enable_truncation(MAX_TOKENS)

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> list[str]:
        sources = [each.ids for each in self.tokenizer.encode_batch(list(texts))]
        tokens = map_batches(self.network.search, sources, len, self.runtime, BATCH_TOKENS, 128)
        return [" ".join(text.split()) for text in self.tokenizer.decode_batch(tokens)]

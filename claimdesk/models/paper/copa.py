"""ExClaim's verdict: T5 chooses between Supports and Refutes, asked as a COPA question."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from claimdesk.models import hub
from claimdesk.models.networks.checkpoint import load_tokenizer
from claimdesk.models.paper.t5 import T5, Adapter
from claimdesk.models.runtime import Runtime, map_batches, pad

MODEL = hub.BaseModel("google-t5/t5-base", "a9723ea7f1b39c1eae772870f3b547bf6ef7e6c1")
# T5 was taught to answer COPA with "False" for the first choice and "True" for the second.
CHOICES = ("False", "True")
MAX_TOKENS = 1024
BATCH_TOKENS = 1280


def question(claim: str, rationale: str) -> str:
    return f"copa choice1: Supports choice2: Refutes premise: {rationale} question: {claim}"


class Chooser:
    """Asks T5 questions whose answers differ in their first token."""

    def __init__(
        self,
        runtime: Runtime,
        models_dir: Path | None = None,
        model: hub.BaseModel = MODEL,
        choices: Sequence[str] = CHOICES,
    ) -> None:
        folder = hub.locate(model, models_dir)
        self.runtime, self.network = runtime, T5(folder, runtime)
        self.tokenizer = load_tokenizer(folder)
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self.choices = [ids[0] for ids in self.tokens(choices)]

    def new_adapter(self) -> Adapter:
        return Adapter(self.network.width, self.network.depth).to(self.runtime.device)

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return [each.ids for each in self.tokenizer.encode_batch(list(texts))]

    @torch.no_grad()
    def __call__(self, questions: Sequence[str], adapter: Adapter | None = None) -> list[Tensor]:
        """Return the logits of the choices, for each question."""

        def run(rows: list[list[int]], width: int) -> list[Tensor]:
            ids, mask = pad(rows, width, self.runtime.device)
            lower = self.network.lower(ids, mask)
            return list(self.network.answer(lower, mask, self.choices, adapter).cpu())

        return map_batches(run, self.tokens(questions), len, self.runtime, BATCH_TOKENS, step=16)

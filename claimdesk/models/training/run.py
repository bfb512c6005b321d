"""One run of `claimdesk train`: where it works, and the steps that it keeps on disk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path

import torch
from torch import nn

from claimdesk.domain import InputError
from claimdesk.models import selector, weights
from claimdesk.models.cofced import CofCED
from claimdesk.models.encoders import SentenceEncoder
from claimdesk.models.ranker import Candidates, Ranker, RankerTuning
from claimdesk.models.reader import Reader
from claimdesk.models.runtime import Runtime
from claimdesk.models.training.cache import digest, fingerprint, read_tensors
from claimdesk.models.training.encoding import EncodedExample, encode_examples, shortlisted
from claimdesk.models.training.examples import Example
from claimdesk.models.training.ranking import Ranking, train_cross_encoder, train_skimmer
from claimdesk.models.training.selection import sentence_marks, train_selector


def _rankings(examples: Sequence[Example]) -> list[Ranking]:
    rankings = [
        Ranking(Candidates.of(example.case.claim, found), marks)
        for example, found in shortlisted(examples)
        if (marks := sentence_marks(example, found, [False] * len(found))).any()
    ]
    if not rankings:
        raise InputError("No claim has marked evidence to learn from. Raise --share.")
    return rankings


@dataclass(frozen=True)
class Run:
    out: Path
    work: Path
    runtime: Runtime
    seed: int = 0
    models_dir: Path | None = None

    def new_reader(self) -> Reader:
        torch.manual_seed(self.seed)
        return Reader(self.runtime, self.models_dir)

    @cached_property
    def _untuned(self) -> SentenceEncoder:
        return SentenceEncoder(self.runtime, self.models_dir)

    def encode(self, examples: Sequence[Example], ranker: Ranker) -> list[EncodedExample]:
        return encode_examples(examples, ranker, self._untuned, self.work)

    def ranker(self, examples: Sequence[Example]) -> Ranker:
        """The examples must have marked evidence."""
        rankings, teacher, seed = cache(lambda: _rankings(examples)), self._untuned, self.seed
        torch.manual_seed(seed)
        tuning = RankerTuning()
        learner = Ranker(self.runtime, tuning, self.models_dir, training=True)
        self._once(tuning, examples, lambda: train_skimmer(learner, rankings(), teacher, seed))
        self._once(tuning, examples, lambda: train_cross_encoder(learner, rankings(), seed))
        return Ranker(self.runtime, tuning, self.models_dir)

    def selector(self, items: Sequence[EncodedExample], start: CofCED | None = None) -> CofCED:
        torch.manual_seed(self.seed)
        model = start or CofCED(selector.CONFIG)
        return self._once(
            model,
            [item.example for item in items],
            lambda: train_selector(model, items, self.seed, self.runtime.device, fresh=not start),
            inputs=[round(float(item.ranked.relevance.max()), 2) for item in items],
        )

    def _once[Module: nn.Module](
        self,
        module: Module,
        examples: Sequence[Example],
        train: Callable[[], None],
        inputs: object = None,
    ) -> Module:
        """Train in place, or load what a stopped run made from the same start and examples."""
        cases = [digest(example.content) for example in examples]
        name = digest((cases, inputs, self.seed, fingerprint(module), version("claimdesk")))
        kept = self.work / f"{name}.safetensors"
        if not kept.exists():
            train()
            weights.save_module(module, kept)
        module.load_state_dict(read_tensors(kept))
        return module.eval()

"""Training the extractor: CofCED at the paper's sizes, on any set of labels."""

from collections.abc import Sequence

import torch

from claimdesk.models import cofced
from claimdesk.models.paper.extractor import Extractor
from claimdesk.models.paper.features import Item, evidence_marks
from claimdesk.models.paper.weights import expand, save_compact
from claimdesk.models.training.cache import digest, read_tensors
from claimdesk.models.training.run import Run
from claimdesk.models.training.selection import train_cofced

EPOCHS, RATE = 3, 5e-4


def train_extractor(
    run: Run, items: Sequence[Item], config: cofced.Config, epochs: int = EPOCHS
) -> Extractor:
    """Train, or load what a stopped run trained on the same items. The result is as saved."""
    cases = [digest(item.example.content) for item in items]
    sizes = [len(report) for item in items for report in item.reports]
    kept = run.work / f"cofced-{digest((cases, sizes, config, run.seed, epochs, RATE))}.safetensors"
    torch.manual_seed(run.seed)
    model = Extractor(config)
    if not kept.exists():
        # A sample, because LIAR-RAW has most of a million sentences.
        rows = torch.cat([item.vectors.reports[0] for item in items[:: len(items) // 2000 + 1]])
        model.spread, model.mean = torch.std_mean(rows.float(), 0, correction=0)
        model.spread.clamp_min_(1e-3)
        pairs = [
            (model.standardise(item.vectors), cofced.Target(marks, _place(item, config.labels)))
            for item, marks in zip(items, evidence_marks(run, items), strict=True)
        ]
        network = model.network.to(run.runtime.device)
        train_cofced(network, pairs, seed=run.seed, epochs=epochs, rate=RATE)
        save_compact(model.cpu(), kept)
    model.load_state_dict(expand(read_tensors(kept)))
    return model.eval()


def _place(item: Item, labels: Sequence[str]) -> int:
    return labels.index(item.example.label) if item.example.label in labels else -1

"""Fitting the probabilities, and the point at which to decline, on held-out claims."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from claimdesk.domain import Verdict
from claimdesk.models.cofced import CofCED
from claimdesk.models.decision import Calibration
from claimdesk.models.reader import Reader
from claimdesk.models.training.encoding import EncodedExample
from claimdesk.models.training.lessons import passages
from claimdesk.models.training.tuning import lower_states, map_readings

# The most supported and refuted verdicts of any one set that may be the opposite of its label.
MOST_BACKWARDS = 0.077
BIAS_PENALTY = 0.1
FEWEST_TO_RECALIBRATE = 40


def fit(
    logits: Tensor, labels: Tensor, sources: Sequence[str], start: Calibration | None = None
) -> Calibration:
    """The result is never bolder than `start`: a few easy claims prove nothing of hard ones."""
    sizes = Counter(sources)
    shares = torch.tensor([1 / sizes[source] / len(sizes) for source in sources])
    members = [torch.tensor([each == source for each in sources]) for source in sizes]
    # A set that was chosen to be all true or false says nothing of how common the rest are.
    absent = torch.zeros_like(logits)
    for member in members:
        absent[member] = torch.where(labels[member].bincount(minlength=4) > 0, 0, -1e4)
    scale, biases = torch.ones((), requires_grad=True), torch.zeros(4, requires_grad=True)
    optimizer = torch.optim.Adam([scale, biases], lr=0.02)
    for _ in range(400):
        errors = F.cross_entropy(logits * scale + biases + absent, labels, reduction="none")
        optimizer.zero_grad()
        (errors @ shares + BIAS_PENALTY * biases.square().sum()).backward()
        optimizer.step()
        if start:
            scale.data.clamp_max_(start.scale)
    fitted = round(scale.item(), 3), tuple(round(bias, 3) for bias in biases.tolist())

    probabilities = Calibration(*fitted).probabilities(logits)
    # Supported and refuted are 0 and 1.
    verdicts, sides = probabilities.argmax(1), probabilities[:, :2]
    lead = sides.amax(1) / sides.sum(1)
    backwards = (verdicts < 2) & (labels == 1 - verdicts)
    for percent in range(round(100 * start.decided_above) if start else 50, 100):
        decided = (verdicts < 2) & (lead >= percent / 100)
        groups = [decided & member for member in members]
        if all((backwards & group).sum() <= MOST_BACKWARDS * group.sum() for group in groups):
            break
    return Calibration(*fitted, decided_above=percent / 100)


@torch.no_grad()
def calibrate(
    items: Sequence[EncodedExample],
    selector: CofCED,
    reader: Reader,
    work: Path,
    start: Calibration | None = None,
) -> Calibration:
    found = zip(items, passages(items, selector, reader), strict=True)
    pairs = [(item.example, passage) for item, passage in found if passage and item.example.label]
    if len(pairs) < (FEWEST_TO_RECALIBRATE if start else 1):
        return start or Calibration()
    read = [passage for _, passage in pairs]
    logits = map_readings(
        reader,
        read,
        lower_states(reader, read, work),
        lambda _, readings: [reading.verdict_logits.cpu() for reading in readings],
    )
    labels = torch.tensor([list(Verdict).index(Verdict(str(e.label))) for e, _ in pairs])
    with torch.enable_grad():
        return fit(torch.stack(logits), labels, [example.source for example, _ in pairs], start)

"""Tuning the reader's adapters and heads over the kept output of its frozen layers."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F
from tqdm import tqdm

from claimdesk.domain import Stance, Verdict
from claimdesk.models.reader import BATCH_TOKENS, Passage, Reader, Reading
from claimdesk.models.runtime import map_batches, pad
from claimdesk.models.training.cache import Tensors, digest, fill_cache, fingerprint, read_tensors
from claimdesk.models.training.lessons import Lesson

logger = logging.getLogger(__name__)

LESSONS_PER_STEP = 10
WARM_UP_STEPS = 15
SAVE_EVERY = 25
ADAPTER_RATE, HEAD_RATE = 5e-4, 6e-4


@torch.no_grad()
def lower_states(reader: Reader, passages: Sequence[Passage], work: Path) -> list[Path]:
    def run(batch: list[Passage], width: int) -> list[Tensors]:
        states = reader.network.lower(*pad([p.ids for p in batch], width, reader.runtime.device))
        return [{"states": row.to("cpu", torch.bfloat16)} for row in states]

    def compute(part: list[Passage]) -> list[Tensors]:
        return map_batches(run, part, lambda p: len(p.ids), reader.runtime, BATCH_TOKENS)

    return fill_cache(work / "states", passages, lambda passage: passage.ids, compute)


def map_readings[Result](
    reader: Reader,
    passages: Sequence[Passage],
    states: Sequence[Path],
    use: Callable[[list[int], list[Reading]], Sequence[Result]],
) -> list[Result]:
    """Read passages from their kept states, and hand each batch to `use` with its places."""

    def run(places: list[int], width: int) -> Sequence[Result]:
        batch = [passages[place] for place in places]
        rows = [read_tensors(states[place])["states"][:width] for place in places]
        lower = torch.stack([F.pad(row, (0, 0, 0, width - len(row))) for row in rows])
        _, mask = pad([passage.ids for passage in batch], width, reader.runtime.device)
        return use(places, reader.finish(batch, lower.to(mask.device, reader.runtime.dtype), mask))

    return map_batches(
        run, range(len(passages)), lambda i: len(passages[i].ids), reader.runtime, BATCH_TOKENS
    )


def _loss(lesson: Lesson, reading: Reading) -> Tensor:
    verdict = -reading.verdict_logits.log_softmax(0)[list(Verdict).index(lesson.verdict)]
    device = verdict.device
    stances = torch.tensor([list(Stance).index(s) for s, _ in lesson.stances], device=device)
    trust = torch.tensor([float(weight) for _, weight in lesson.stances], device=device)
    errors = F.cross_entropy(reading.stance_logits, stances, reduction="none")
    return torch.stack([verdict, (errors * trust).sum() / trust.sum().clamp_min(1)])


def _learn(reader: Reader, batch: Sequence[Lesson], states: Sequence[Path]) -> list[Tensor]:
    def backward(places: list[int], readings: list[Reading]) -> list[Tensor]:
        losses = torch.stack([_loss(batch[i], r) for i, r in zip(places, readings, strict=True)])
        (losses.sum() / len(batch)).backward()
        return list(losses.detach().cpu())

    return map_readings(reader, [lesson.passage for lesson in batch], states, backward)


def tune(reader: Reader, lessons: Sequence[Lesson], work: Path, rates: tuple[float, float]) -> None:
    """Go once through the lessons, in their order, resuming a stopped run of the same ones.

    The learning rate moves from the first share of its peak in `rates` to the second.
    """
    tuning = reader.tuning
    heads = [*tuning.stance.parameters(), *tuning.verdict.parameters()]
    peaks = (ADAPTER_RATE, HEAD_RATE)
    optimizer = torch.optim.AdamW(
        [{"params": list(tuning.adapters.parameters())}, {"params": heads}],
        betas=(0.9, 0.98),
        fused=True,
    )
    course = [(lesson.passage.ids, lesson.verdict, lesson.stances) for lesson in lessons]
    checkpoint = work / f"reader-{digest((fingerprint(tuning), course, rates, peaks))}.pt"
    done, steps = 0, -(-len(lessons) // LESSONS_PER_STEP)
    if checkpoint.exists():
        done, weights, moments = torch.load(checkpoint, "cpu", weights_only=True)
        tuning.load_state_dict(weights)
        optimizer.load_state_dict(moments)

    recent = defaultdict(list)
    for step in tqdm(range(done, steps), "reader", initial=done, total=steps):
        if step == done or step % SAVE_EVERY == 0:
            first = step
            ahead = lessons[step * LESSONS_PER_STEP : (step + SAVE_EVERY) * LESSONS_PER_STEP]
            states = lower_states(reader, [lesson.passage for lesson in ahead], work)
        part = slice((step - first) * LESSONS_PER_STEP, (step - first + 1) * LESSONS_PER_STEP)
        share = rates[0] + (rates[1] - rates[0]) * step / steps
        for group, peak in zip(optimizer.param_groups, peaks, strict=True):
            group["lr"] = peak * share * min(1, (step + 1) / WARM_UP_STEPS)
        optimizer.zero_grad()
        for lesson, loss in zip(
            ahead[part], _learn(reader, ahead[part], states[part]), strict=True
        ):
            recent[lesson.source].append(loss)
        torch.nn.utils.clip_grad_norm_(tuning.parameters(), 1)
        optimizer.step()
        if (step + 1) % SAVE_EVERY == 0 or step + 1 == steps:
            draft = checkpoint.with_suffix(".draft")
            torch.save((step + 1, tuning.state_dict(), optimizer.state_dict()), draft)
            draft.replace(checkpoint)
            means = {source: torch.stack(seen).mean(0) for source, seen in sorted(recent.items())}
            summary = ", ".join(f"{source} {a:.2f}/{b:.2f}" for source, (a, b) in means.items())
            logger.info("Step %d, verdict/stance loss: %s", step + 1, summary)
            recent.clear()

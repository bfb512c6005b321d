"""Tuning T5's adapter on the COPA question, over the kept output of its frozen layers."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path

import torch
from more_itertools import chunked
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from claimdesk.models.paper.copa import BATCH_TOKENS, Chooser
from claimdesk.models.paper.t5 import Adapter
from claimdesk.models.runtime import map_batches, pad, round_up
from claimdesk.models.training.cache import Tensors, digest, fill_cache, read_tensors
from claimdesk.models.training.run import Run

logger = logging.getLogger(__name__)

BATCH_SIZE, EPOCHS, RATE = 8, 1, 1e-3
WARM_UP_STEPS, SAVE_EVERY = 20, 25


@torch.no_grad()
def _lower_states(chooser: Chooser, rows: Sequence[list[int]], work: Path) -> list[Path]:
    def run(batch: list[list[int]], width: int) -> list[Tensors]:
        states = chooser.network.lower(*pad(batch, width, chooser.runtime.device)).cpu()
        return [{"states": s[: len(ids)].clone()} for s, ids in zip(states, batch, strict=True)]

    def compute(part: list[list[int]]) -> list[Tensors]:
        return map_batches(run, part, len, chooser.runtime, BATCH_TOKENS)

    return fill_cache(work / "t5", rows, tuple, compute, chunk=128)


def _batches(lengths: Sequence[int], rng: random.Random) -> list[list[int]]:
    """One epoch, in batches of like length."""
    order = sorted(range(len(lengths)), key=lambda place: lengths[place] + rng.uniform(0, 8))
    batches = list(chunked(order, BATCH_SIZE))
    return rng.sample(batches, len(batches))


def _logits(chooser: Chooser, adapter: Adapter, states: Sequence[Path]) -> Tensor:
    rows = [read_tensors(path)["states"] for path in states]
    lengths = torch.tensor([len(row) for row in rows])
    lower, width = pad_sequence(rows, batch_first=True), round_up(int(lengths.max()), 8)
    lower = F.pad(lower, (0, 0, 0, width - lower.shape[1])).to(chooser.runtime.device)
    mask = (torch.arange(width) < lengths[:, None]).to(lower.device)
    return chooser.network.answer(lower, mask, chooser.choices, adapter)


def tune(
    run: Run,
    chooser: Chooser,
    questions: Sequence[str],
    answers: Sequence[int],
    epochs: int = EPOCHS,
) -> Adapter:
    """Return an adapter that gives each question its answer, resuming a stopped run of the same."""
    torch.manual_seed(run.seed)
    adapter, rng, rows = chooser.new_adapter(), random.Random(run.seed), chooser.tokens(questions)
    steps = [batch for _ in range(epochs) for batch in _batches([len(row) for row in rows], rng)]
    optimizer = torch.optim.AdamW(adapter.parameters(), betas=(0.9, 0.98), fused=True)
    checkpoint, done = run.work / f"copa-{digest((rows, answers, run.seed, epochs, RATE))}.pt", 0
    if checkpoint.exists():
        done, weights, moments = torch.load(checkpoint, "cpu", weights_only=True)
        adapter.load_state_dict(weights)
        optimizer.load_state_dict(moments)

    states, recent = _lower_states(chooser, rows, run.work), []
    for step in tqdm(range(done, len(steps)), "T5", initial=done, total=len(steps)):
        share = min((step + 1) / WARM_UP_STEPS, 1) * (1 - step / len(steps))
        optimizer.param_groups[0]["lr"] = RATE * share
        logits = _logits(chooser, adapter, [states[place] for place in steps[step]])
        loss = F.cross_entropy(logits, logits.new_tensor([answers[p] for p in steps[step]]).long())
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(adapter.parameters(), 1)
        optimizer.step()
        recent.append(loss.item())
        if (step + 1) % SAVE_EVERY == 0 or step + 1 == len(steps):
            draft = checkpoint.with_suffix(".draft")
            torch.save((step + 1, adapter.state_dict(), optimizer.state_dict()), draft)
            draft.replace(checkpoint)
            logger.info("Step %d, loss %.3f", step + 1, sum(recent) / len(recent))
            recent.clear()
    return adapter

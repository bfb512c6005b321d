"""Beam search for BART, with the settings of bart-large-cnn and the lengths of ExClaim."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from claimdesk.models.networks.bart import END, START, Bart
from claimdesk.models.networks.blocks import join_heads, split_heads
from claimdesk.models.networks.checkpoint import Checkpoint
from claimdesk.models.runtime import Runtime

BEAMS = 4
# Both count the two tokens that every summary starts with, as transformers does.
SHORTEST, LONGEST = 75, 120
LENGTH_PENALTY = 2
# The caches grow by this many steps at a time, because each new shape compiles a new kernel.
GROWTH = 8


@dataclass(slots=True)
class _Search:
    """One source's beams, best first."""

    beams: list[list[int]] = field(default_factory=lambda: [[END, START]] * BEAMS)
    # The beams start alike, so only the first may grow.
    scores: list[float] = field(default_factory=lambda: [0.0] + [-1e9] * (BEAMS - 1))
    finished: list[tuple[float, list[int]]] = field(default_factory=list)

    def extend(self, scores: list[float], parents: list[int], tokens: list[int]) -> list[int]:
        """Take the best continuations, and return the parent of each new beam."""
        kept = []
        for rank, (score, parent, token) in enumerate(zip(scores, parents, tokens, strict=True)):
            beam = self.beams[parent]
            if token != END:
                kept.append(([*beam, token], score, parent))
            elif rank < BEAMS:
                self.finished.append((score / len(beam) ** LENGTH_PENALTY, beam))
        self.beams, self.scores, chosen = map(list, zip(*kept[:BEAMS], strict=True))
        if len(self.beams[0]) == LONGEST - 1 and len(self.finished) < BEAMS:
            self.finished.append((self.scores[0] / (LONGEST - 1) ** LENGTH_PENALTY, self.beams[0]))
        return chosen

    @property
    def done(self) -> bool:
        return len(self.finished) >= BEAMS or len(self.beams[0]) == LONGEST - 1


def _banned(beam: list[int]) -> list[int]:
    """The tokens that would repeat a trigram, or end the summary too soon."""
    first, second = beam[-2:]
    repeats = [
        beam[i + 2] for i in range(len(beam) - 2) if beam[i] == first and beam[i + 1] == second
    ]
    return [*repeats, END] if len(beam) < SHORTEST else repeats


def _attend(query: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    # For four queries, two plain products take half the time of the fused kernel.
    query = split_heads(query, 1, keys.shape[1])[0] * keys.shape[3] ** -0.5
    return join_heads((query @ keys.mT).add_(mask[:, None]).softmax(-1) @ values)


class _Memory:
    """What the decoder attends to, a row for each source that is still searched.

    A source's beams share one cache, to which each step adds an entry for each beam. A mask
    says which entries are a beam's ancestors, so changing beams moves no keys or values.
    """

    def __init__(self, cross: list[Tensor], cross_mask: Tensor) -> None:
        # Keys and values alternate, layer by layer: [sources, heads, tokens, head width].
        self.cross, self.cross_mask = cross, cross_mask
        self.own = [each[:, :, :0] for each in cross]
        self.own_mask = cross_mask[:, :, :0].expand(-1, BEAMS, -1)
        self.used = 0

    def open_step(self) -> slice:
        if self.used == self.own_mask.shape[2]:
            self.own = [F.pad(each, (0, 0, 0, GROWTH * BEAMS)) for each in self.own]
            self.own_mask = F.pad(self.own_mask, (0, GROWTH * BEAMS), value=-math.inf)
        self.used += BEAMS
        entries = slice(self.used - BEAMS, self.used)
        self.own_mask[:, :, entries].diagonal(dim1=1, dim2=2).zero_()
        return entries

    def inherit(self, parents: list[list[int]]) -> None:
        self.own_mask = self.own_mask[[[row] for row in range(len(parents))], parents]

    def drop(self, row: int) -> None:
        """Put the last row in this row's place, which copies one row and not all."""
        for each in (*self.cross, *self.own, self.cross_mask, self.own_mask):
            each[row] = each[-1]
        self.cross, self.own = [t[:-1] for t in self.cross], [t[:-1] for t in self.own]
        self.cross_mask, self.own_mask = self.cross_mask[:-1], self.own_mask[:-1]


class BeamBart(Bart):
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        super().__init__(folder, runtime)
        with Checkpoint(folder, runtime) as checkpoint:
            bias = self.words.new_zeros(len(self.words))
            checkpoint.tensors.update({"vocabulary.weight": self.words, "vocabulary.bias": bias})
            self.vocabulary = checkpoint.linear("vocabulary")
        # bfloat16 logits tie too often. The int8 layer can return float32 at no cost.
        self.logit_type = torch.float32 if runtime.int8_limit else runtime.dtype

    def search(self, sources: Sequence[list[int]], width: int) -> list[list[int]]:
        """Return the best summary of each source. `width` is at least the longest's length."""
        memory = self._remember(sources, width)
        searches = [_Search() for _ in sources]
        live = list(searches)
        self._step([END] * (BEAMS * len(live)), 0, memory)
        while live:
            beams = [beam for search in live for beam in search.beams]
            states = self._step([beam[-1] for beam in beams], len(beams[0]) - 1, memory)
            scores = self.vocabulary(states.to(self.logit_type)).flatten(0, 1).float()
            scores = scores.log_softmax(1)
            banned = [(row, token) for row, beam in enumerate(beams) for token in _banned(beam)]
            scores[[row for row, _ in banned], [token for _, token in banned]] = -math.inf
            scores += scores.new_tensor([s for search in live for s in search.scores])[:, None]
            best, places = scores.view(len(live), -1).topk(2 * BEAMS)
            parents, tokens = places // scores.shape[1], places % scores.shape[1]
            options = zip(live, best.tolist(), parents.tolist(), tokens.tolist(), strict=True)
            memory.inherit([search.extend(*option) for search, *option in options])
            for row in reversed(range(len(live))):
                if live[row].done:
                    memory.drop(row)
                    live[row] = live[-1]
                    live.pop()
        return [max(search.finished)[1][2:] for search in searches]

    def _remember(self, sources: Sequence[list[int]], width: int) -> _Memory:
        # Four at a time, so that the activations stay in the processor's cache.
        parts = [self.encode(sources[start : start + 4]) for start in range(0, len(sources), 4)]
        cross = []
        for layer, attention in enumerate(self.decoder.cross):
            rows = [row for part in parts for row in part[layer]]
            padded = torch.cat([F.pad(row, (0, 0, 0, width - row.shape[1])) for row in rows])
            cross += [each.contiguous() for each in split_heads(padded, 2, attention.heads)]
        mask = self.words.new_zeros(len(sources), 1, width)
        for row, source in enumerate(sources):
            mask[row, :, len(source) :] = -math.inf
        return _Memory(cross, mask)

    def _step(self, tokens: list[int], place: int, memory: _Memory) -> Tensor:
        stack, entries = self.decoder, memory.open_step()
        x = stack.norm(self.words[tokens] + stack.positions[place]).unflatten(0, (-1, BEAMS))
        for layer, (own, cross) in enumerate(zip(stack.own, stack.cross, strict=True)):
            keys, values = memory.own[2 * layer : 2 * layer + 2]
            keys[:, :, entries], values[:, :, entries] = split_heads(own.key_value(x), 2, own.heads)
            x = own.norm(x + own.out(_attend(own.query(x), keys, values, memory.own_mask)))
            keys, values = memory.cross[2 * layer : 2 * layer + 2]
            x = cross.norm(x + cross.out(_attend(cross.query(x), keys, values, memory.cross_mask)))
            x = stack.feed_forward[layer](x)
        return x

"""BART (Lewis et al. 2020) with greedy decoding that runs ahead along its source."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from claimdesk.models.networks.blocks import FeedForward, attend, split_heads
from claimdesk.models.networks.checkpoint import Checkpoint
from claimdesk.models.runtime import Runtime

START, END = 0, 2
EPS = 1e-5
POSITION_OFFSET = 2
# A summary mostly copies, so each pass also checks this many tokens guessed from the source.
# The output is that of plain greedy decoding, in a fraction of the passes.
LOOK_AHEAD = 32


class _Attention:
    def __init__(self, checkpoint: Checkpoint, name: str) -> None:
        self.heads = checkpoint.config["encoder_attention_heads"]
        self.query = checkpoint.linear(f"{name}.q_proj")
        self.key_value = checkpoint.linear(f"{name}.k_proj", f"{name}.v_proj")
        self.out = checkpoint.linear(f"{name}.out_proj")
        self.norm = checkpoint.norm(f"{name}_layer_norm", EPS)

    def memories(self, x: Tensor, sizes: list[int]) -> list[Tensor]:
        return list(self.key_value(x).split(sizes, 1))

    def __call__(
        self, x: Tensor, sizes: list[int], memories: list[Tensor], causal: bool = False
    ) -> Tensor:
        """`x` is [1, tokens, width]: several texts end to end, each attending to its own memory."""
        results = []
        for query, memory in zip(self.query(x).split(sizes, 1), memories, strict=True):
            new, known = query.shape[1], memory.shape[1]
            mask = x.new_ones(new, known, dtype=torch.bool).tril(known - new) if causal else None
            key, value = split_heads(memory, 2, self.heads)
            results.append(attend(split_heads(query, 1, self.heads)[0], key, value, mask))
        return self.norm(x + self.out(torch.cat(results, 1)))


class _Stack:
    def __init__(self, checkpoint: Checkpoint, part: str) -> None:
        names = [f"model.{part}.layers.{i}" for i in range(checkpoint.config[f"{part}_layers"])]
        self.positions = checkpoint.tensor(f"model.{part}.embed_positions.weight")[POSITION_OFFSET:]
        self.norm = checkpoint.norm(f"model.{part}.layernorm_embedding", EPS)
        self.own = [_Attention(checkpoint, f"{name}.self_attn") for name in names]
        self.cross = [_Attention(checkpoint, f"{n}.encoder_attn") for n in names if "decoder" in n]
        self.feed_forward = [
            FeedForward(
                checkpoint.linear(f"{name}.fc1"),
                checkpoint.linear(f"{name}.fc2", after_gelu=True),
                checkpoint.norm(f"{name}.final_layer_norm", EPS),
            )
            for name in names
        ]


@dataclass(slots=True)
class _Draft:
    source: list[int]
    # For each decoder layer, the keys and values of the source and of the tokens so far.
    cross: list[Tensor]
    own: list[Tensor]
    tokens: list[int] = field(default_factory=lambda: [END, START])

    def guess(self) -> list[int]:
        """Return what follows the longest ending of the summary that the source also has."""
        for size in (3, 2, 1):
            ending = self.tokens[-size:]
            for place in range(size, len(self.source) + 1):
                if self.source[place - size : place] == ending:
                    return self.source[place : place + LOOK_AHEAD]
        return []


class Bart:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        with Checkpoint(folder, runtime) as checkpoint:
            tied = next(
                n for n in checkpoint.tensors if n.endswith(("shared.weight", "tokens.weight"))
            )
            self.words = checkpoint.tensor(tied)
            self.encoder, self.decoder = (
                _Stack(checkpoint, "encoder"),
                _Stack(checkpoint, "decoder"),
            )

    def generate(
        self, sources: Sequence[list[int]], extra: Sequence[int], limit: int
    ) -> list[list[int]]:
        """Summarise each source in under `limit` tokens, all from that source or from `extra`."""
        cross = self.encode(sources)
        drafts = [
            _Draft(source, list(memories), [memory[:, :0] for memory in memories])
            for source, memories in zip(sources, zip(*cross, strict=True), strict=True)
        ]
        waiting = drafts
        while waiting:
            self._advance(waiting, extra)
            waiting = [d for d in waiting if d.tokens[-1] != END and len(d.tokens) < limit]
        return [[token for token in draft.tokens[2:limit] if token != END] for draft in drafts]

    def encode(self, sources: Sequence[list[int]]) -> list[list[Tensor]]:
        """Return, for each decoder layer, the keys and values of each source."""
        sizes = [len(source) for source in sources]
        x = self._embed(self.encoder, sources, [0] * len(sources))
        for own, feed_forward in zip(self.encoder.own, self.encoder.feed_forward, strict=True):
            x = feed_forward(own(x, sizes, own.memories(x, sizes)))
        return [attention.memories(x, sizes) for attention in self.decoder.cross]

    def _embed(self, stack: _Stack, rows: Sequence[list[int]], starts: Sequence[int]) -> Tensor:
        ids = [token for row in rows for token in row]
        places = [s + i for row, s in zip(rows, starts, strict=True) for i in range(len(row))]
        return stack.norm(self.words[ids] + stack.positions[places])[None]

    def _advance(self, drafts: list[_Draft], extra: Sequence[int]) -> None:
        guesses, starts = [d.guess() for d in drafts], [d.own[0].shape[1] for d in drafts]
        rows = [d.tokens[s:] + g for d, s, g in zip(drafts, starts, guesses, strict=True)]
        sizes, stack = [len(row) for row in rows], self.decoder
        x = self._embed(stack, rows, starts)
        for layer, own in enumerate(stack.own):
            for draft, new in zip(drafts, own.memories(x, sizes), strict=True):
                draft.own[layer] = torch.cat([draft.own[layer], new], 1)
            x = own(x, sizes, [draft.own[layer] for draft in drafts], causal=True)
            x = stack.cross[layer](x, sizes, [draft.cross[layer] for draft in drafts])
            x = stack.feed_forward[layer](x)
        for draft, guess, states in zip(drafts, guesses, x[0].split(sizes), strict=True):
            allowed = sorted({*draft.source, *extra} - {START})
            logits = F.linear(states[-len(guess) - 1 :].float(), self.words[allowed].float())
            for best, guessed in zip(logits.argmax(1).tolist(), [*guess, None], strict=True):
                draft.tokens.append(allowed[best])
                if allowed[best] != guessed or guessed == END:
                    break
            draft.own = [memory[:, : len(draft.tokens) - 1] for memory in draft.own]

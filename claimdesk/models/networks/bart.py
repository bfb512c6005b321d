"""BART (Lewis et al. 2020) with greedy decoding that runs ahead along its source."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from claimdesk.models.networks.blocks import FeedForward, attend, split_heads
from claimdesk.models.networks.checkpoint import Checkpoint
from claimdesk.models.runtime import Runtime, pad, round_up

START, END = 0, 2
EPS = 1e-5
POSITION_OFFSET = 2
# A summary mostly copies, so each pass also checks tokens guessed from the source. The output is
# that of plain greedy decoding, in a fraction of the passes. A wrong guess is wasted work, so the
# length of a guess follows the length of the match that it rests on.
LOOK_AHEAD = {8: 24, 3: 12, 2: 8, 1: 6}


class _Texts:
    """Texts that lie end to end for the linear layers, and in a row each for attention."""

    def __init__(self, texts: Sequence[list[int]], starts: list[int], device: torch.device) -> None:
        ids, real = pad(texts, max(map(len, texts)), device)
        self.rows, columns = real.nonzero().unbind(1)
        self.ids = ids[self.rows, columns]
        self.places = columns + torch.tensor(starts, device=device)[self.rows]
        self._packed = self.rows * real.shape[1] + columns
        # Padding repeats the token before it.
        self._spread = real.flatten().cumsum(0).view_as(real) - 1

    def in_rows(self, x: Tensor) -> Tensor:
        return F.embedding(self._spread, x)

    def end_to_end(self, x: Tensor) -> Tensor:
        return F.embedding(self._packed, x.flatten(0, 1))

    def visible(self, width: int, causal: bool = False) -> Tensor:
        """Return the attention mask of these texts, once they are in a memory of this width."""
        places = self.places[self._spread if causal else self._spread[:, -1:]]
        return torch.arange(width, device=places.device) <= places[:, None, :, None]


class _Attention:
    """A memory holds keys and values: [2, texts, heads, places, head width]."""

    def __init__(self, checkpoint: Checkpoint, name: str) -> None:
        self.heads = checkpoint.config["encoder_attention_heads"]
        self.query = checkpoint.linear(f"{name}.q_proj")
        self.key_value = checkpoint.linear(f"{name}.k_proj", f"{name}.v_proj")
        self.out = checkpoint.linear(f"{name}.out_proj")
        self.norm = checkpoint.norm(f"{name}_layer_norm", EPS)

    def remember(self, x: Tensor, texts: _Texts, memory: Tensor) -> None:
        memory[:, texts.rows, :, texts.places] = self.key_value(x).view(len(x), 2, self.heads, -1)

    def __call__(self, x: Tensor, texts: _Texts, memory: Tensor, mask: Tensor) -> Tensor:
        [query] = split_heads(texts.in_rows(self.query(x)), 1, self.heads)
        return self.norm(x + self.out(texts.end_to_end(attend(query, memory[0], memory[1], mask))))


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
class Draft:
    source: list[int]
    tokens: list[int] = field(default_factory=lambda: [END, START])
    # How many of the tokens are in the decoder's memory.
    remembered: int = 0

    def guess(self) -> list[int]:
        """Return what followed the summary's longest ending in the source, or else in itself."""
        for text in (self.source, self.tokens[:-1]):
            ends = [place for place, token in enumerate(text, 1) if token == self.tokens[-1]]
            for size, ahead in LOOK_AHEAD.items():
                for end in ends:
                    if end >= size and text[end - size : end] == self.tokens[-size:]:
                        return text[end : end + ahead]
        return []

    def accept(self, guess: list[int], chosen: list[int]) -> None:
        """Take the decoder's choices as far as they rest on tokens that were guessed right."""
        for token, guessed in zip(chosen, [*guess, None], strict=True):
            self.tokens.append(token)
            if token != guessed or token == END:
                break
        self.remembered = len(self.tokens) - 1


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
        states, texts = self._read(sources)
        cross = self._memories(len(self.decoder.cross), len(sources), max(map(len, sources)))
        for attention, memory in zip(self.decoder.cross, cross, strict=True):
            attention.remember(states, texts, memory)
        cross_mask = texts.visible(cross.shape[4])
        own = self._memories(len(cross), len(sources), limit)
        vocabulary, banned = self._vocabulary(texts, extra)
        words = self.words[vocabulary].float()

        drafts = [Draft(source) for source in sources]
        live = list(drafts)
        while count := len(live):
            guesses = [draft.guess()[: limit - len(draft.tokens)] for draft in live]
            rows = [d.tokens[d.remembered :] + g for d, g in zip(live, guesses, strict=True)]
            texts = _Texts(rows, [draft.remembered for draft in live], words.device)
            states = self._decode(texts, own[:, :, :count], cross[:, :, :count], cross_mask[:count])
            logits = F.linear(states.float(), words).masked_fill_(banned[texts.rows], -math.inf)
            chosen = texts.in_rows(vocabulary[logits.argmax(1, True)])[..., 0].tolist()
            for row in reversed(range(count)):
                draft, guess, end = live[row], guesses[row], len(rows[row])
                draft.accept(guess, chosen[row][end - len(guess) - 1 : end])
                if draft.tokens[-1] == END or len(draft.tokens) >= limit:
                    # The last row takes this one's place, which copies one row and not all.
                    live[row] = live[-1]
                    live.pop()
                    for each in (own.movedim(2, 0), cross.movedim(2, 0), cross_mask, banned):
                        each[row] = each[len(live)]
        return [[token for token in draft.tokens[2:limit] if token != END] for draft in drafts]

    def encode(self, sources: Sequence[list[int]]) -> list[list[Tensor]]:
        """Return, for each decoder layer, the keys and values of each source."""
        states, sizes = self._read(sources)[0][None], [len(source) for source in sources]
        return [list(layer.key_value(states).split(sizes, 1)) for layer in self.decoder.cross]

    def _read(self, sources: Sequence[list[int]]) -> tuple[Tensor, _Texts]:
        texts = _Texts(sources, [0] * len(sources), self.words.device)
        [memory] = self._memories(1, len(sources), max(map(len, sources)))
        x, mask = self._embed(self.encoder, texts), texts.visible(memory.shape[3])
        for own, feed_forward in zip(self.encoder.own, self.encoder.feed_forward, strict=True):
            own.remember(x, texts, memory)
            x = feed_forward(own(x, texts, memory, mask))
        return x, texts

    def _decode(self, texts: _Texts, own: Tensor, cross: Tensor, cross_mask: Tensor) -> Tensor:
        stack = self.decoder
        x, own_mask = self._embed(stack, texts), texts.visible(own.shape[4], causal=True)
        for layer, memory in enumerate(own):
            stack.own[layer].remember(x, texts, memory)
            x = stack.own[layer](x, texts, memory, own_mask)
            x = stack.feed_forward[layer](stack.cross[layer](x, texts, cross[layer], cross_mask))
        return x

    def _embed(self, stack: _Stack, texts: _Texts) -> Tensor:
        return stack.norm(self.words[texts.ids] + stack.positions[texts.places])

    def _memories(self, layers: int, texts: int, places: int) -> Tensor:
        heads = self.encoder.own[0].heads
        # In whole vector registers, masked places add zeros to a sum and leave its rounding alone.
        shape = (layers, 2, texts, heads, round_up(places, 16), self.words.shape[1] // heads)
        return self.words.new_zeros(shape)

    def _vocabulary(self, sources: _Texts, extra: Sequence[int]) -> tuple[Tensor, Tensor]:
        """Return the tokens that any summary may use, and which of them each one may not."""
        allowed = self.words.new_zeros(int(sources.rows[-1]) + 1, len(self.words), dtype=torch.bool)
        allowed[sources.rows, sources.ids] = allowed[:, list(extra)] = True
        allowed[:, START] = False
        vocabulary = allowed.any(0).nonzero()[:, 0]
        return vocabulary, ~allowed[:, vocabulary]

"""A base model's files, and frozen layers made from them in the runtime's format."""

import contextlib
import hashlib
import json
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional as F

from claimdesk.domain import Unavailable
from claimdesk.models.networks.int8 import Int8Linear, quantized
from claimdesk.models.runtime import Runtime

Layer = Callable[[Tensor], Tensor]


def save_tensors(tensors: dict[str, Tensor], path: Path) -> None:
    """Write by rename, so that no reader ever sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / path.name
        save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, draft)
        draft.chmod(0o644)
        draft.replace(path)


class Checkpoint:
    """Hands out a model's layers. Use it as a context, which caches what it had to convert."""

    def __init__(self, folder: Path, runtime: Runtime) -> None:
        self.runtime = runtime
        source = (folder / "model.safetensors").resolve()
        try:
            self.config = json.loads((folder / "config.json").read_text("utf-8"))
            self.tensors = load_file(source)
        except (OSError, ValueError, SafetensorError) as error:
            raise Unavailable(f"The model in {folder} cannot be read ({error}).") from error
        identity = (str(source), source.stat().st_size, source.stat().st_mtime, runtime.int8_limit)
        name = hashlib.sha256(repr(identity).encode()).hexdigest()[:24]
        self.cache = user_cache_path("claimdesk") / "int8" / f"{name}.safetensors"
        self.converted: dict[str, Tensor] = {}
        with contextlib.suppress(OSError, SafetensorError):
            self.converted = load_file(self.cache)
        self.cached_count = len(self.converted)

    def __enter__(self) -> Checkpoint:
        return self

    def __exit__(self, *_: object) -> None:
        if len(self.converted) > self.cached_count:
            # A read-only or full cache folder costs only the time to convert again.
            with contextlib.suppress(OSError, SafetensorError):
                save_tensors(self.converted, self.cache)

    def tensor(self, name: str) -> Tensor:
        # A copy, so that the file's pages leave memory with the checkpoint.
        return self.tensors[name].to(self.runtime.device, self.runtime.dtype, copy=True)

    def norm(self, name: str, eps: float) -> Layer:
        weight, bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        return partial(F.layer_norm, normalized_shape=bias.shape, weight=weight, bias=bias, eps=eps)

    def linear(self, *names: str, int8: bool = True, after_gelu: bool = False) -> Layer:
        """Return the named layers as one, with their outputs side by side."""

        def weight() -> Tensor:
            return torch.cat([self.tensors[f"{name}.weight"] for name in names])

        bias = torch.cat([self.tensor(f"{name}.bias") for name in names])
        if not (int8 and self.runtime.int8_limit):
            return partial(F.linear, weight=weight().to(bias), bias=bias)
        key = "+".join(names)
        if key not in self.converted:
            levels, scale = quantized(weight(), self.runtime.int8_limit)
            self.converted |= {key: levels, f"{key}.scale": scale}
        scale = self.converted[f"{key}.scale"].clone()
        # GELU's output is barely ever negative, so most of the byte goes to positive values.
        return Int8Linear(self.converted[key], scale, bias, zero=16 if after_gelu else 128)


def load_tokenizer(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    # A report that contains "[SEP]" or "</s>" means the letters, not the model's marker.
    tokenizer.encode_special_tokens = True
    return tokenizer

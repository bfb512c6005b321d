"""Costly results kept on disk by content, which is how a stopped run resumes."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

from safetensors.torch import load
from torch import Tensor, nn
from tqdm import tqdm

from claimdesk.models.networks.checkpoint import save_tensors

Tensors = dict[str, Tensor]


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:24]


def fingerprint(module: nn.Module) -> str:
    return digest([round(float(part.sum()), 2) for part in module.state_dict().values()])


def read_tensors(path: Path) -> Tensors:
    # Not mapped: thousands of small mappings would pass the system's limit.
    return load(path.read_bytes())


def fill_cache[Item](
    folder: Path,
    items: Sequence[Item],
    key: Callable[[Item], object],
    compute: Callable[[list[Item]], list[Tensors]],
    chunk: int = 32,
) -> list[Path]:
    """Return the file that holds each item's tensors, computing those that have none."""
    paths = [folder / f"{digest(key(item))}.safetensors" for item in items]
    missing = [pair for pair in zip(paths, items, strict=True) if not pair[0].exists()]
    for start in tqdm(range(0, len(missing), chunk), folder.name, disable=not missing):
        # Another run may share the folder.
        part = [pair for pair in missing[start : start + chunk] if not pair[0].exists()]
        for (path, _), tensors in zip(part, compute([item for _, item in part]), strict=True):
            save_tensors(tensors, path)
    return paths

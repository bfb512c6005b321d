"""Where the models run, in which number format, and in what batches."""

import ctypes
import os
import platform
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from cachetools.func import ttl_cache
from torch import Tensor

from claimdesk.domain import Unavailable

GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
GLIBC_TRIM_THRESHOLD, GLIBC_MMAP_THRESHOLD = -1, -3
RETURN_MEMORY_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Runtime:
    device: torch.device
    dtype: torch.dtype = torch.float32
    # The largest int8 weight, or 0 to multiply in `dtype`.
    int8_limit: int = 0

    @property
    def gpu(self) -> bool:
        return self.device.type == "cuda"


PLAIN = Runtime(torch.device("cpu"))


def choose_runtime(device: str = "auto") -> Runtime:
    """Return the fastest format that this machine computes correctly."""
    if device == "cuda" and not torch.cuda.is_available():
        raise Unavailable("CLAIMDESK_DEVICE is cuda, but torch finds no CUDA device.")
    if device != "cpu" and torch.cuda.is_available():
        # cuDNN's attention plans anew for each shape, and almost every batch has its own.
        torch.backends.cuda.enable_cudnn_sdp(False)
        bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
        return Runtime(torch.device("cuda"), torch.bfloat16 if bf16 else torch.float32)
    _keep_freed_memory()
    # oneDNN keeps 0.6 MB of code for each matrix shape that it meets, by default for 1,024.
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "128")
    has = torch.cpu.get_capabilities().get
    dtype = torch.bfloat16 if has("avx512_bf16") or has("bf16") else torch.float32
    if not (has("avx2") and torch.backends.mkldnn.is_available()):
        return Runtime(torch.device("cpu"), dtype)
    # Without VNNI, products are summed in pairs in 16 bits, which full-range weights overflow.
    return Runtime(torch.device("cpu"), dtype, 127 if has("avx512_vnni") or has("avx_vnni") else 63)


def _keep_freed_memory() -> None:
    """By default glibc unmaps each freed activation, and the next layer faults it in again."""
    if GLIBC:
        GLIBC.mallopt(GLIBC_MMAP_THRESHOLD, 32 << 20)
        GLIBC.mallopt(GLIBC_TRIM_THRESHOLD, 128 << 20)


@ttl_cache(ttl=RETURN_MEMORY_SECONDS)
def _return_freed_memory_now_and_then() -> None:
    """Small lasting objects break up the freed space, which would grow by 2 MB a claim."""
    if GLIBC:
        GLIBC.malloc_trim(0)


def round_up(length: int, step: int) -> int:
    return -(-length // step) * step


def pad(rows: Sequence[Sequence[int]], width: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Return the rows filled up with zeros, and a mask that is true on their own entries."""
    # numpy reads lists several times as fast as torch does.
    values = torch.from_numpy(np.array([[*row, *[0] * (width - len(row))] for row in rows]))
    lengths = torch.tensor([len(row) for row in rows], device=device)
    return values.to(device), torch.arange(width, device=device) < lengths[:, None]


def map_batches[Item, Result](
    run: Callable[[list[Item], int], Sequence[Result]],
    items: Sequence[Item],
    length: Callable[[Item], int],
    runtime: Runtime,
    cpu_tokens: int,
    step: int = 8,
) -> list[Result]:
    """Call run(batch, width) on batches of like length; return the results in the items' order.

    An item's padded width depends on that item alone. Rounding errors follow the width, so
    this keeps a claim's result free of whatever shares its batch.
    """
    tokens, step = (32_768, max(step, 32)) if runtime.gpu else (cpu_tokens, step)
    by_width = defaultdict(list)
    for index, item in enumerate(items):
        by_width[round_up(length(item), step)].append(index)
    results: dict[int, Result] = {}
    for width, waiting in by_width.items():
        size = max(1, tokens // width)
        while waiting:
            batch = waiting[:size]
            try:
                results.update(zip(batch, run([items[i] for i in batch], width), strict=True))
            except torch.OutOfMemoryError as error:
                if len(batch) == 1:
                    raise Unavailable(
                        "The GPU has too little free memory for one claim."
                    ) from error
                size = len(batch) // 2
            else:
                del waiting[: len(batch)]
    _return_freed_memory_now_and_then()
    return [results[index] for index in range(len(items))]

"""Sharing a host's GPUs or cores among model processes, without loading torch."""

import os
import subprocess


def share_out(device: str, processes: int | None) -> list[dict[str, str]]:
    """Return each process's environment. By default there is one a GPU, or one for all cores."""
    if device != "cpu" and (gpus := _gpus()):
        numbers = range(processes or len(gpus))
        return [{"CUDA_VISIBLE_DEVICES": gpus[number % len(gpus)]} for number in numbers]
    if processes in (None, 1) or "OMP_NUM_THREADS" in os.environ:
        return [{}] * (processes or 1)
    assert processes
    threads = max(1, len(os.sched_getaffinity(0)) // processes)
    return [{"OMP_NUM_THREADS": str(threads)}] * processes


def _gpus() -> list[str]:
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [gpu for gpu in chosen.split(",") if gpu and gpu != "-1"]
    try:
        command = ["nvidia-smi", "--query-gpu=index", "--format=csv,noheader"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    except OSError, subprocess.CalledProcessError:
        return []

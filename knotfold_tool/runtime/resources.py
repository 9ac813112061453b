"""The processor cores and memory that are available to this process."""

import math
import os
from contextlib import suppress
from pathlib import Path

_CGROUP_DIRECTORY = Path("/sys/fs/cgroup")

GIB = 2**30
DEFAULT_MEMORY_BUDGET = 4 * GIB


def count_available_cores() -> int:
    """Return the number of cores in the process's affinity mask, or its container's CPU quota if less."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = _read_limit("cpu.max") or _read_limit("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    return min(cores, math.ceil(quota[0] / quota[1])) if quota else cores


def get_memory_budget() -> int:
    """Return the bytes that concurrent folds may use: the default, or half a container's limit if less."""
    limit = _read_limit("memory.max") or _read_limit("memory/memory.limit_in_bytes")
    return min(DEFAULT_MEMORY_BUDGET, limit[0] // 2) if limit else DEFAULT_MEMORY_BUDGET


def _read_limit(*file_names: str) -> list[int]:
    """Return the integers in these control group files, or none if a file is absent or sets no limit."""
    with suppress(OSError, ValueError):
        values = [int(word) for name in file_names for word in (_CGROUP_DIRECTORY / name).read_text().split()]
        if min(values) > 0:
            return values
    return []

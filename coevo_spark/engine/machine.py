"""The machine, and what this process may use of it."""

import math
import os
import re
import resource
from pathlib import Path

from coevo_spark.errors import CoevoError

_CGROUPS, _OUR_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# Each core at work holds buffers of its own.
_BYTES_PER_CORE = 2**30
_SMALL_MEMORY = 6 * 2**30


def cores() -> int:
    """As many as the machine shows, the container's quota allows, and the memory can serve."""
    shown = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(shown or 1, *_quotas(), max(2, round(memory_bytes() / _BYTES_PER_CORE)))


def on_databricks() -> bool:
    return "DATABRICKS_RUNTIME_VERSION" in os.environ


def memory_bytes() -> int:
    """The machine's memory, or the container's cap, or COEVO_MEMORY_GB."""
    if gigabytes := os.environ.get("COEVO_MEMORY_GB"):
        if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", gigabytes):
            raise CoevoError(f"COEVO_MEMORY_GB must be a number like 4, not {gigabytes!r}.")
        return int(float(gigabytes) * 2**30)
    return min([os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), *_caps()])


def fit_allocators() -> None:
    """Call before Sail and pyarrow load. Their allocator trades memory for speed."""
    if _ulimits():  # these count the gigabytes that are reserved ahead
        os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "32MiB")
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if memory_bytes() <= _SMALL_MEMORY:
        spare_memory()


def spare_memory() -> None:
    """Call before Sail loads. It costs up to a sixth more processor time. Without it, a buffer
    that is hardly used takes whole huge pages, or those of a freed one."""
    os.environ.setdefault("MIMALLOC_ALLOW_THP", "0")
    milliseconds = 0 if memory_bytes() <= _SMALL_MEMORY else 100  # until freed memory goes back
    os.environ.setdefault("MIMALLOC_PURGE_DELAY", str(milliseconds))


def quiet_blas() -> None:
    """Call before numpy loads. Our matrices are small, and BLAS's idle threads spin on a core."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _ulimits() -> list[int]:
    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return [limit for limit in limits if limit != resource.RLIM_INFINITY]


def _caps() -> list[int]:
    files = _limits("", "memory.max") + _limits("memory", "memory.limit_in_bytes")
    return [cap for cap in _ulimits() + [cap for (cap,) in files] if cap > 0]


def _quotas() -> list[int]:
    files = _limits("", "cpu.max") + _limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return [math.ceil(quota / period) for quota, period in files]


def _limits(controller: str, *names: str) -> list[list[int]]:
    """The numbers in these files, for each of our control groups and their parents that sets
    them. Version 2 of control groups has no folder for a controller."""
    lines = _OUR_CGROUPS.read_text().splitlines() if _OUR_CGROUPS.exists() else []
    groups = [Path(line.split(":", 2)[2].lstrip("/")) for line in lines]
    found = []
    for folder in {folder for group in groups for folder in (group, *group.parents)}:
        files = [_CGROUPS / controller / folder / name for name in names]
        if all(os.access(file, os.R_OK) for file in files):
            words = [word for file in files for word in file.read_text().split()]
            if words and all(map(str.isdigit, words)):  # not "max" or "-1"
                found.append(list(map(int, words)))
    return found

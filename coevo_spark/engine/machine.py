"""The machine, and what this process may use of it."""

import os
import re
import resource
from pathlib import Path

from coevo_spark.errors import CoevoError

_CGROUPS = Path("/sys/fs/cgroup")


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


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
    """Call before Sail and pyarrow load. They reserve gigabytes ahead, which `ulimit` counts."""
    if _ulimits():
        os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "32MiB")
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


def quiet_blas() -> None:
    """Call before numpy loads. Our matrices are small, and BLAS's idle threads spin on a core."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _ulimits() -> list[int]:
    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return [limit for limit in limits if limit != resource.RLIM_INFINITY]


def _caps() -> list[int]:
    caps = _ulimits()
    membership = Path("/proc/self/cgroup")
    for line in membership.read_text().splitlines() if membership.exists() else ():
        group = Path(line.split(":", 2)[2].lstrip("/"))
        for folder in (group, *group.parents):
            files = (
                _CGROUPS / folder / "memory.max",
                _CGROUPS / "memory" / folder / "memory.limit_in_bytes",
            )
            texts = [file.read_text().strip() for file in files if os.access(file, os.R_OK)]
            caps += [int(text) for text in texts if text.isdigit()]
    return [cap for cap in caps if cap > 0]

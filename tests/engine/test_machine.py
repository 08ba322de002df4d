import os

import pytest

from coevo_spark.engine import machine

V1 = {"cpu/pod/cpu.cfs_period_us": "100000\n"}


@pytest.fixture
def container(tmp_path, monkeypatch):
    """96 cores and 200 GB, in the control group pod/job with these files."""

    def limit(files):
        for name, text in ({"ours": "1:cpu:/pod/job\n0::/pod/job\n"} | files).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    monkeypatch.delenv("COEVO_MEMORY_GB", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(96), raising=False)
    monkeypatch.setattr(os, "sysconf", {"SC_PAGE_SIZE": 2**30, "SC_PHYS_PAGES": 200}.get)
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "_OUR_CGROUPS", tmp_path / "ours")
    return limit


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"pod/job/cpu.max": "max 100000\n", "memory.max": "max\n"}, 96),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"pod/cpu.max": "50000 100000\n", "pod/job/cpu.max": "400000 100000\n"}, 1),
        (V1 | {"cpu/pod/cpu.cfs_quota_us": "400000\n"}, 4),
        (V1 | {"cpu/pod/cpu.cfs_quota_us": "-1\n"}, 96),
        ({"pod/memory.max": f"{2**31}\n"}, 2),
        ({"memory/memory.limit_in_bytes": f"{2**33}\n"}, 8),
    ],
)
def test_cores_follow_the_quota_and_the_memory(container, files, cores):
    container(files)
    assert machine.cores() == cores

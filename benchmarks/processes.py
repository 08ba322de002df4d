"""Whole processes, timed."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

COEVO = (sys.executable, "-m", "coevo_spark")
ROOT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    processor_seconds: float
    """Of the process, and of the children that it waited for."""
    gigabytes: float
    """The peak resident memory of the largest process."""


# A child starts with its parent's peak memory, so a small process stands between.
_TIMER = """
import os, subprocess, sys, time
started = time.perf_counter()
process = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(process.pid, 0)
gigabyte = 2 ** (30 if sys.platform == "darwin" else 20)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / gigabyte)
sys.exit(bool(status))
"""


def cost(*command: object, env: dict[str, str] | None = None) -> Cost:
    timer = [sys.executable, "-c", _TIMER, *map(str, command)]
    printed = subprocess.check_output(timer, env=os.environ | (env or {}))
    return Cost(*map(float, printed.split()))


def simulated(folder: Path, *options: object) -> Path:
    """The study file of a simulated world, on a seed that no tuning has used."""
    place = folder / "-".join(str(option).lstrip("-") for option in options)
    if not place.exists():
        cost(*COEVO, "simulate", "--out", place, "--seed", 2027, *options)
    return place / "study.toml"


def towns(folder: Path, scale: float) -> Path:
    """The study file of a log from the second generator."""
    if not (place := folder / f"towns-{scale}").exists():
        cost(sys.executable, "-m", "benchmarks.towns", place, scale)
    return place / "study.toml"


def submitted(conf: str, *arguments: object, env: dict[str, str] | None = None) -> Cost:
    """A run through spark-submit on two cores, with conf/spark-CONF.conf."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    settings = ("--properties-file", ROOT / f"conf/spark-{conf}.conf", "--master", "local[2]")
    command = ("spark-submit", *settings, ROOT / "jobs/run_study.py", *arguments)
    return cost(*command, env={"PATH": path, "PYSPARK_PYTHON": sys.executable} | (env or {}))


def markdown(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)

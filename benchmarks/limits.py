"""Small logs at the stated limits: python -m benchmarks.limits [CASE ...]

It fails if a case takes more time or memory than it may.
"""

import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.processes import COEVO, cost, markdown

_GROUP = 6
_START = pd.Timestamp("2010-01-01")


@dataclass(frozen=True)
class Case:
    relations: int
    rows: int
    groups: int
    period: str
    periods: int
    most_gigabytes: float
    most_seconds: float = float("inf")
    env: dict[str, str] = field(default_factory=dict)


CASES = {
    "periods": Case(2, 52_000, 300, "1h", 9_990, 2, env={"COEVO_MEMORY_GB": "2"}),
    "relations": Case(30, 180_000, 100, "7d", 52, 4, most_seconds=90),
    "both": Case(12, 72_000, 30, "1d", 3_650, 4, env={"COEVO_MEMORY_GB": "4"}),
}


def write_study(case: Case, folder: Path) -> Path:
    """Links at random times within groups of six. Every third relation is a state."""
    folder.mkdir(parents=True, exist_ok=True)
    random, rows = np.random.default_rng(2027), case.rows // case.relations
    seconds = int(pd.Timedelta(case.period.replace("d", "D")).total_seconds()) * case.periods
    lines = [f'period = "{case.period}"']
    for index in range(case.relations):
        first = random.integers(case.groups, size=rows) * _GROUP
        src = random.integers(_GROUP, size=rows)
        dst = (src + random.integers(1, _GROUP, size=rows)) % _GROUP
        time = _START + pd.to_timedelta(random.integers(seconds, size=rows), "s")
        log = pd.DataFrame({"src": first + src, "dst": first + dst, "time": time})
        log.to_csv(folder / f"r{index}.csv", index=False)
        kind = "activity" if index % 3 else "state"
        lines += [f"[relations.r{index}]", f'kind = "{kind}"', f'path = "r{index}.csv"']
    (folder / "study.toml").write_text("\n".join(lines))
    return folder / "study.toml"


def main(names: list[str]) -> None:
    rows, holds = [], True
    for name in names or CASES:
        case = CASES[name]
        with tempfile.TemporaryDirectory() as folder:
            study = write_study(case, Path(folder))
            found = cost(*COEVO, "run", study, "--out", Path(folder, "out"), env=case.env)
        holds &= found.seconds < case.most_seconds and found.gigabytes < case.most_gigabytes
        sizes = (f"{size:,}" for size in (case.relations, case.periods, case.rows))
        rows.append(
            [
                name,
                *sizes,
                f"{found.seconds:.0f}",
                f"{found.gigabytes:.1f}",
                f"{case.most_gigabytes}",
            ]
        )
    header = ["case", "relations", "periods", "rows", "seconds", "peak GB", "GB allowed"]
    print(markdown(header, rows))
    sys.exit(not holds)


if __name__ == "__main__":
    main(sys.argv[1:])

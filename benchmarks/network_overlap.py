"""The processor seconds of the stage network_overlap, on logs that could blow it up.

    python -m benchmarks.network_overlap

Prints Markdown. The least of three runs counts.
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import coevo_spark as coevo
from benchmarks.processes import markdown, simulated
from coevo_spark.analyses.network_overlap import network_overlap
from coevo_spark.model.links import LINKS
from coevo_spark.pipeline.run import open_run

LINK_COUNT, HOURS = 1_000_000, 5_000


def hard_logs() -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    """A name, the ties and the links, with times in hours."""
    rng = np.random.default_rng(0)

    def links(src: np.ndarray | int, dst: np.ndarray | int) -> pd.DataFrame:
        return pd.DataFrame({"src": src, "dst": dst, "time": rng.random(LINK_COUNT) * HOURS})

    def anyone(people: int) -> np.ndarray:
        return rng.integers(1, people + 1, size=LINK_COUNT)

    hub = pd.DataFrame({"src": 0, "dst": np.arange(1, 200_001), "time": 0})
    yield "a hub with 200,000 ties", hub, links(0, anyone(200_000))
    since = np.arange(0, HOURS, 2)
    spells = pd.DataFrame({"src": 0, "dst": 1, "time": since, "until": since + 1.5})
    yield "one pair, tied in every other hour", spells, links(0, 1)
    for people in (50_000, 5_000):
        ties = links(anyone(people), anyone(people)).head(200_000)
        yield f"200,000 ties among {people:,} people", ties, links(anyone(people), anyone(people))


def written(folder: Path, ties: pd.DataFrame, links: pd.DataFrame) -> coevo.Study:
    relations = {}
    for kind, rows in (("state", ties), ("activity", links)):
        times = {name: rows[name] * 3600 // 1 + 1.2e9 for name in ("time", "until") if name in rows}
        rows.assign(**times).astype("int64").to_parquet(path := folder / f"{kind}.parquet")
        relations[kind] = {"kind": kind, "path": path} | {name: name for name in times}
    return coevo.Study(period="1h", relations=relations)


def seconds(study: coevo.Study | Path) -> float:
    with tempfile.TemporaryDirectory() as out, open_run(study, out) as runner:
        runner.value(LINKS)
        started = time.process_time()
        runner.output(network_overlap)
        return time.process_time() - started


def main() -> None:
    def line(name: str, study: coevo.Study | Path) -> list[str]:
        return [name, f"{min(seconds(study) for _ in range(3)):.2f}"]

    with tempfile.TemporaryDirectory() as place:
        folder = Path(place)
        lines = [line(f"--scale {scale}", simulated(folder, "--scale", scale)) for scale in (1, 4)]
        lines += [line(name, written(folder, *logs)) for name, *logs in hard_logs()]
    print(markdown(["log", "processor seconds"], lines))


if __name__ == "__main__":
    main()

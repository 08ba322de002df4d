"""What the models add to a run, with and without hubs. Prints Markdown.

python -m benchmarks.predictors_cost [SCALE ...] [--hubs 0 10]
"""

import argparse
import tempfile
from dataclasses import astuple
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.processes import COEVO, Cost, cost, markdown, simulated

PARTNERS = 100_000


def add_hubs(folder: Path, hubs: int) -> None:
    """Each hub trades with so many people, half of the time as the sender, and often with the
    other hubs. One of them is trusted by as many, and another trusts as many."""
    random = np.random.default_rng(0)
    for name, count in (("trade", hubs), ("trust", min(hubs, 2))):
        table = pq.read_table(folder / f"{name}.parquet")
        ids = np.unique(np.concatenate([table["src"], table["dst"]]))
        ends = []
        for hub in range(count):
            partners = random.choice(max(ids.max(), PARTNERS), PARTNERS, replace=False)
            if name == "trade":
                partners = np.concatenate(
                    [partners, -1 - random.integers(hubs, size=PARTNERS // 10)]
                )
            pairs = np.column_stack([np.full(len(partners), -1 - hub), partners])
            is_turned = random.random(len(pairs)) < (0.5 if name == "trade" else hub)
            ends.append(np.where(is_turned[:, None], pairs[:, ::-1], pairs))
        if ends:
            src, dst = np.concatenate(ends).T
            times = table["time"].take(random.integers(len(table), size=len(src)))
            more = pa.table({"src": src, "dst": dst, "time": times})
            pq.write_table(pa.concat_tables([table, more]), folder / f"{name}.parquet")


def measured(study: Path) -> Cost:
    with tempfile.TemporaryDirectory() as out:
        return cost(*COEVO, "run", study, "--out", out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scales", nargs="*", type=int, default=[1, 10])
    parser.add_argument("--hubs", nargs="*", type=int, default=[0, 10])
    options, rows = parser.parse_args(), []
    for scale in options.scales:
        for hubs in options.hubs:
            with tempfile.TemporaryDirectory() as folder:
                plain = simulated(Path(folder), "--scale", scale, "--format", "parquet")
                add_hubs(plain.parent, hubs)
                modelled = plain.with_name("models.toml")
                modelled.write_text(f"{plain.read_text()}\n[predictors]\n")
                costs = [astuple(measured(study)) for study in (plain, modelled)]
            rows.append([f"{scale}x", str(hubs), *(f"{value:.1f}" for value in chain(*costs))])
    figures = ["seconds", "processor seconds", "peak GB"]
    header = [f"{run}: {figure}" for run in ("plain", "with models") for figure in figures]
    print(markdown(["size", "hubs", *header], rows))


if __name__ == "__main__":
    main()

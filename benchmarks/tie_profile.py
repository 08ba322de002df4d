"""How often the 95% intervals of tie_profile hold the truth. Prints Markdown.

    python -m benchmarks.tie_profile [WORLDS [RUNS]]

The first table gives the product's estimator one cohort's sums. The second sends logs with
staggered ties through the whole stage.
"""

import math
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import coevo_spark as coevo
from benchmarks.processes import markdown
from coevo_spark.analyses.tie_profile.estimates import Cohorts, estimate, terms
from coevo_spark.analyses.tie_profile.stage import tie_profile
from coevo_spark.pipeline.run import open_run

SEED = 2027
SIZES = [(10, 50), (50, 15), (50, 250), (200, 600), (2_000, 6_000)]
DAYS, ACTIVITIES_PER_RUN = 8, 10


@dataclass(frozen=True)
class Rates:
    """A pair's rate is the mean, times log-normal factors of its own and of its two people."""

    mean: float
    ratio: float
    pair_sigma: float = 0
    person_sigma: float = 0
    partners: int = 1

    def pairs(self, rng: np.random.Generator, count: int) -> np.ndarray:
        if self.partners == 1:
            return np.arange(2 * count).reshape(-1, 2)
        people = max(2 * count // self.partners, math.isqrt(2 * count) + 2)
        possible = np.column_stack(np.triu_indices(people, 1))
        return possible[rng.choice(len(possible), count, replace=False)]

    def draw(self, rng: np.random.Generator, pairs: np.ndarray) -> np.ndarray:
        def factors(sigma: float, count: int) -> np.ndarray:
            return rng.lognormal(-(sigma**2) / 2, sigma, count)

        people = factors(self.person_sigma, pairs.max() + 1)
        return self.mean * people[pairs].prod(axis=1) * factors(self.pair_sigma, len(pairs))

    def covered(self, row: dict[str, Any]) -> tuple[bool, bool]:
        """The gap and the ratio. A limit that is null excludes nothing."""
        gap = self.mean * (self.ratio - 1)
        low, high = row.get("ratio_low") or 0, row.get("ratio_high") or math.inf
        return row["low"] <= gap <= row["high"], low <= self.ratio <= high


SCENARIOS = {
    "equal rates": Rates(2, 1),
    "rare links": Rates(0.05, 2),
    "skewed pairs": Rates(1, 1, pair_sigma=1.5),
    "shared people": Rates(2, 2, person_sigma=0.7, partners=8),
    "both, threefold rise": Rates(0.5, 3, pair_sigma=1.2, person_sigma=0.7, partners=8),
    "both, stronger, no rise": Rates(0.5, 1, pair_sigma=1.5, person_sigma=1, partners=20),
}


def one_cohort(rates: Rates, changed: int, controls: int, worlds: int) -> list[dict[str, Any]]:
    rng = np.random.default_rng([SEED, changed, controls])
    pairs = rates.pairs(rng, changed + controls)
    is_own = np.arange(len(pairs)) < changed
    weights = {"own": is_own / changed, "control": ~is_own / controls}
    cohorts, rows = Cohorts(changed, {0: 1 / changed}, {0: 1 / controls}), []
    for _ in range(worlds):
        links = rng.poisson(rates.draw(rng, pairs) * np.where(is_own, rates.ratio, 1))
        by_pair = weights | {f"{side}_rate0": weight * links for side, weight in weights.items()}
        by_person = {
            name: np.bincount(pairs.ravel(), total.repeat(2)) for name, total in by_pair.items()
        }
        pair_sums, person_sums = (
            {term: float(math.prod(totals[name] for name in term).sum()) for term in terms(1)}
            for totals in (by_pair, by_person)
        )
        rows.append(estimate(pair_sums, person_sums, cohorts, 0))
    return rows


def whole_stage(rates: Rates, count: int, run: int) -> list[dict[str, Any]]:
    """Offset 1 of several independent activities, around ties that start on any day."""
    rng = np.random.default_rng([SEED, count, run])
    pairs, since = rates.pairs(rng, count), rng.integers(DAYS, size=count)
    start = pd.Timestamp("2006-01-01")

    def log(indices: np.ndarray, days: np.ndarray) -> pd.DataFrame:
        times = start + pd.to_timedelta((days + rng.random(len(days))) * 86_400 // 1, "s")
        return pd.DataFrame({"src": pairs[indices, 0], "dst": pairs[indices, 1], "time": times})

    logs = {"tie": log(np.arange(count), since)}
    lift = np.where(np.arange(DAYS) > since[:, None], rates.ratio, 1)
    for activity in range(ACTIVITIES_PER_RUN):
        links = rng.poisson(rates.draw(rng, pairs)[:, None] * lift).ravel()
        logs[f"activity{activity}"] = log(*np.divmod(np.arange(links.size).repeat(links), DAYS))
    with tempfile.TemporaryDirectory() as folder:
        relations = {}
        for name, rows in logs.items():
            rows.to_csv(path := Path(folder, f"{name}.csv"), index=False)
            relations[name] = {"kind": "state" if name == "tie" else "activity", "path": path}
        window = {"start": str(start), "end": str(start + pd.Timedelta(days=DAYS))}
        study = coevo.Study(
            period="1d", relations=relations, tie_profile={"max_offset": 1}, **window
        )
        with open_run(study, Path(folder, "out")) as runner:
            table = runner.output(tie_profile).workspace.read_table_on_driver("tie_profile")
    return [row for row in table.to_pylist() if row["offset"] == 1]


def hits(rates: Rates, rows: list[dict[str, Any]]) -> tuple[int, int]:
    gaps, ratios = zip(*map(rates.covered, rows), strict=True)
    return sum(gaps), sum(ratios)


def main(worlds: int = 2_000, runs: int = 20) -> None:
    lines = [
        [name]
        + ["{:,} / {:,}".format(*hits(rates, one_cohort(rates, *size, worlds))) for size in SIZES]
        for name, rates in SCENARIOS.items()
    ]
    sizes = [f"{changed:,} and {controls:,}" for changed, controls in SIZES]
    print(markdown([f"gap / ratio, of {worlds:,}", *sizes], lines), end="\n\n", flush=True)
    rates, lines = SCENARIOS["both, threefold rise"], []
    for count in (60, 1_000) if runs else ():
        rows = [row for run in range(runs) for row in whole_stage(rates, count, run)]
        lines.append([f"{count:,}", str(len(rows)), *map(str, hits(rates, rows))])
    print(markdown(["ties", "worlds", "gap covered", "ratio covered"], lines))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

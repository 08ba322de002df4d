"""How often the lead-lag test gives a verdict where the truth is known. Prints Markdown.

python benchmarks/calibration.py [--worlds 200] [--seed 0] [--communities 60 2500 20000] [--logs 40]
"""

import argparse
import tempfile
import tomllib
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import chain, combinations
from pathlib import Path
from typing import Any

import numpy as np

import coevo_spark as coevo
from coevo_spark.analyses.lead_lag import limits
from coevo_spark.analyses.lead_lag.design import Design
from coevo_spark.analyses.lead_lag.inference import Row, infer
from coevo_spark.analyses.lead_lag.profile import Evidence, weigh
from coevo_spark.analyses.lead_lag.sums import add, pair_sums
from coevo_spark.simulate.intensities import Intensities, weekly_intensities
from coevo_spark.simulate.logs import write_world
from coevo_spark.simulate.world import World

TRAVIAN = Path(__file__).resolve().parents[2] / "shared/data/travian/study.toml"
MAX_LAG, ALPHA = 4, 0.05

_LIFETIMES: dict[str, Any] = {"turnover": 1, "trend": 2, "aging": 2}
_ALL = World(**_LIFETIMES, calendar=0.5, coupling=0.6, autocorrelation=0.6)
_LEAD = World(leader="trade", lag=2, strength=0.6, share=0.2)
_STRONG = replace(_LEAD, strength=0.9, share=1)

NULL_CASES = {
    "steady rates": World(burstiness=0),
    "independent bursts": World(),
    "calendar shocks": World(calendar=0.5),
    "opposite trends": World(trend=2),
    "staggered births and deaths": World(turnover=1),
    "same-period coupling": World(coupling=0.6),
    "autocorrelation": World(autocorrelation=0.6),
    "lifetimes under opposite trends": World(**_LIFETIMES),
    "the same, steady rates": World(**_LIFETIMES, burstiness=0),
    "the same, autocorrelated": World(**_LIFETIMES, autocorrelation=0.6),
    "five servers with their own shocks": World(server_shocks=0.5),
    "all but servers": _ALL,
    "all together": replace(_ALL, server_shocks=0.5),
    "all together, 12 periods": replace(_ALL, server_shocks=0.5, weeks=12),
}
LEAD_CASES = {
    "lag 2 in a fifth": _LEAD,
    "lag 1 in a fifth": replace(_LEAD, lag=1),
    "lag 4 in a fifth, trust first": replace(_LEAD, lag=4, leader="trust"),
    "lag 2 in a fifth, with coupling": replace(_LEAD, coupling=0.6),
    "lag 2 in a fifth, with calendar shocks": replace(_LEAD, calendar=0.5),
    "lag 2 in a fifth, with servers": replace(_LEAD, server_shocks=0.5),
    "lag 2 in a fifth, with all but servers": replace(_ALL, leader="trade"),
    "lags 2 to 4 in 30%": replace(_LEAD, lag_spread=3, share=0.3),
    "strong, lag 2": _STRONG,
    "strong, lag 5 (beyond max_lag)": replace(_STRONG, lag=5),
    "strong, lag 6, with coupling": replace(_STRONG, lag=6, coupling=0.6),
    "strong, lag 8, autocorrelated": replace(_STRONG, lag=8, autocorrelation=0.6),
    "strong, lag 12, autocorrelated": replace(_STRONG, lag=12, autocorrelation=0.6),
}

# Whole runs, in which the communities are found in the very links that are then tested.
LOG_CASES = {
    "independent bursts": (World(scale=0.2), ""),
    "all together, 30% revoked": (replace(_ALL, scale=0.2, server_shocks=0.5, revoked=0.3), ""),
    "all but servers, detect_at halfway": (replace(_ALL, scale=0.2), "detect_at = 2006-05-07\n"),
}


def weekly_counts(world: World, communities: int) -> np.ndarray:
    """(relation, community, week). The median community has 8 grants and 50 trades in all."""
    rng = np.random.default_rng([world.seed, 1])
    trust, trade = weekly_intensities(world, communities, rng)
    size = rng.lognormal(0, 0.8, (communities, 1))
    appetite = rng.lognormal(0, 0.8, (communities, 1))
    return rng.poisson([8 * size * trust, 50 * size * appetite * trade]).astype(float)


def calendars(series: np.ndarray) -> np.ndarray:
    return (series / series.sum(axis=2, keepdims=True).clip(1)).sum(axis=1)


def set_evidence(series: np.ndarray, design: Design) -> Evidence:
    calendar, reach = calendars(series), limits.reach(design, 0, 1)
    batches = np.array_split(series, 1 + series.shape[1] // 1000, axis=1)
    sums = reduce(add, (pair_sums(a, b, calendar, reach) for a, b in batches))
    return weigh(sums, limits.shortest_lag(design, 0, 1), design.max_lag)


def lead_lag_row(series: np.ndarray) -> Row:
    relations = list(Intensities._fields)
    design = Design(
        [("guilds", "given")], relations, series.shape[2], 604_800, [1, 1], MAX_LAG, ALPHA
    )
    return infer({(0, 0, 1): set_evidence(series, design)}, design)[0][0]


def simulated_rows(world: World, communities: int, worlds: int, seed: int) -> list[Row]:
    variants = _variants(world, worlds, communities, seed)
    return [lead_lag_row(weekly_counts(variant, communities)) for variant in variants]


def _variants(world: World, count: int, *salt: int) -> list[World]:
    # Each cell of a table gets seeds of its own.
    first = zlib.crc32(repr((world, *salt)).encode())
    return [replace(world, seed=first + index) for index in range(count)]


def verdict_rate(rows: list[Row]) -> float:
    return sum(row["leader"] is not None for row in rows) / len(rows)


def found_rate(rows: list[Row], world: World) -> float:
    lags = range(world.lag, world.lag + world.lag_spread)
    return sum(row["leader"] == world.leader and row["lag"] in lags for row in rows) / len(rows)


def reversed_rate(rows: list[Row], world: World) -> float:
    return sum(row["leader"] not in (None, world.leader) for row in rows) / len(rows)


def simulated_tables(sizes: list[int], worlds: int, seed: int) -> Iterator[str]:
    yield from _header("no lead: false verdicts", *(f"{size:,}" for size in sizes))
    for name, world in NULL_CASES.items():
        cells = (simulated_rows(world, size, worlds, seed) for size in sizes)
        yield _line(name, *(f"{verdict_rate(rows):.1%}" for rows in cells))
    yield from _header("a lead: found with its lag / reversed", *(f"{size:,}" for size in sizes))
    for name, world in LEAD_CASES.items():
        cells = (simulated_rows(world, size, worlds, seed) for size in sizes)
        rates = ((found_rate(rows, world), reversed_rate(rows, world)) for rows in cells)
        yield _line(name, *(f"{found:.1%} / {wrong:.1%}" for found, wrong in rates))


def log_table(logs: int, seed: int) -> Iterator[str]:
    yield from _header(
        "no lead, through `coevo.run`", "runs with any verdict", "rows with p < alpha"
    )
    for name, (world, setting) in LOG_CASES.items():
        runs = [_run_log(variant, setting) for variant in _variants(world, logs, seed)]
        yield _line(name, *_false_verdicts(runs))


def _run_log(world: World, relation_setting: str) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        study = write_world(replace(world, format="parquet"), Path(folder))
        study.write_text(study.read_text().replace("kind =", relation_setting + "kind ="))
        result = coevo.run(study, Path(folder, "out"), report=False)
        return [row.asDict() for row in result.lead_lag.collect()]


def _false_verdicts(runs: list[list[Row]]) -> tuple[str, str]:
    with_verdict = sum(any(row["leader"] for row in rows) for rows in runs)
    small = [row["p_value"] < ALPHA for rows in runs for row in rows if row["p_value"] is not None]
    return f"{with_verdict} of {len(runs)}", f"{np.mean(small):.1%} of {len(small):,}"


def travian_table(study: Path, worlds: int, seed: int) -> Iterator[str]:
    """Give each community's series of each relation to another community of its set."""
    design, sets = _stored_signals(study)
    rng = np.random.default_rng(seed)
    runs = []
    for _ in range(worlds):
        shuffled = [np.array([rng.permutation(relation) for relation in series]) for series in sets]
        evidence = {
            (set_id, a, b): set_evidence(series[[a, b]], design)
            for set_id, series in enumerate(shuffled)
            for a, b in combinations(range(len(design.relations)), 2)
        }
        runs.append(infer(evidence, design)[0])
    yield from _header("real logs", "runs with any verdict", "rows with p < alpha")
    yield _line("Travian, communities paired at random", *_false_verdicts(runs))


def _stored_signals(study: Path) -> tuple[Design, list[np.ndarray]]:
    """Each set's signals as (relation, community, period). All of Travian's days are complete."""
    relations = tomllib.loads(study.read_text())["relations"]
    states = [name for name, relation in relations.items() if relation["kind"] == "state"]
    cell = ["basis", "method", "relation", "community", "period"]
    with tempfile.TemporaryDirectory() as out:
        result: Any = coevo.run(study, out, report=False)
        table = result.series.select(*cell, "internal").toPandas().set_index(cell).sort_index()
        links = result.internal_links.where("links > 0")
        started = links.groupBy(*cell).count().toPandas().set_index(cell)["count"]
    signals = table["internal"].mask(
        table.index.isin(states, level="relation"), started.reindex(table.index, fill_value=0)
    )
    sets = {
        key: np.array([signals[(*key, name)].unstack() for name in relations], dtype=float)
        for key, _ in signals.groupby(["basis", "method"])
    }
    periods = len(signals.index.unique("period"))
    # Exact timestamps are assumed, so that no lag is exempt from the test.
    design = Design(list(sets), list(relations), periods, 1, [0] * len(relations), MAX_LAG, ALPHA)
    return design, list(sets.values())


def _header(*titles: str) -> Iterator[str]:
    yield ""
    yield _line(*titles)
    yield "|---" + "|--:" * (len(titles) - 1) + "|"


def _line(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--communities", type=int, nargs="*", default=[60, 2_500, 20_000])
    parser.add_argument(
        "--travian", type=Path, default=TRAVIAN, help="its study; skipped if absent"
    )
    parser.add_argument("--logs", type=int, default=40, help="whole runs for each case")
    options = parser.parse_args()
    tables = []
    if options.communities:
        tables.append(simulated_tables(options.communities, options.worlds, options.seed))
    if options.logs:
        tables.append(log_table(options.logs, options.seed))
    if options.travian.exists():
        tables.append(travian_table(options.travian, options.worlds, options.seed))
    for line in chain(*tables):
        print(line, flush=True)


if __name__ == "__main__":
    main()

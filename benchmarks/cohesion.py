"""How often communities are said to beat chance where the truth is known. Prints Markdown.

python -m benchmarks.cohesion [random] [planted] [travian] [cost]
"""

import argparse
import time
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks import graphs
from benchmarks.processes import markdown
from coevo_spark.analyses.cohesion.measure import (
    Cohesion,
    cohesion_of_detected,
    load_kernels,
)
from coevo_spark.analyses.cohesion.pairs import Relations
from coevo_spark.analyses.cohesion.tenths import tenth_of_pair
from coevo_spark.analyses.cohesion.verdict import LEAST_EXCESS
from coevo_spark.communities import on_driver
from coevo_spark.communities.methods import CNM, CPM, Method
from coevo_spark.engine import embedded

TRAVIAN = Path(__file__).resolve().parents[2] / "shared/data/travian"
METHODS, LEAST_SIZE = (CNM(), CPM(3)), 3
WORLDS_BY_PAIRS = {100: 100, 1_000: 200, 10_000: 60, 100_000: 10, 1_000_000: 1}
Shape = Callable[[np.random.Generator, int], np.ndarray]


def uniform(random: np.random.Generator, pairs: int, degree: float) -> np.ndarray:
    return graphs.simple(random, *random.integers(int(2 * pairs / degree), size=(2, pairs)))


def half_of_all_pairs(random: np.random.Generator, pairs: int) -> np.ndarray:
    every = np.column_stack(np.triu_indices(int(2 * pairs**0.5) + 1, 1))
    return every[random.random(len(every)) < 0.5]


def skewed(random: np.random.Generator, pairs: int, degree: float, exponent: float) -> np.ndarray:
    """Both ends are drawn by weights that give the degrees a power law of this exponent."""
    weights = np.arange(1, 2 * pairs / degree + 1) ** (-1 / (exponent - 1))
    ends = random.choice(len(weights), size=(2, pairs), p=weights / weights.sum())
    return graphs.simple(random, *ends)


def customers_and_shops(random: np.random.Generator, pairs: int) -> np.ndarray:
    customers, shops = pairs // 3, max(pairs // 100, 5)
    shop = (shops * random.random(pairs) ** 3).astype(np.int64)
    return graphs.simple(random, random.integers(customers, size=pairs), customers + shop)


def planted(random: np.random.Generator, pairs: int, size: int, noise: float) -> np.ndarray:
    """Each pair of a group is linked with a chance of 80%. `noise` is the share of random pairs."""
    group = graphs.clique(size)
    count = max(2, round(pairs * (1 - noise) / (0.8 * len(group))))
    inside = (size * np.arange(count)[:, None, None] + group).reshape(-1, 2)
    inside = inside[random.random(len(inside)) < 0.8]
    anywhere = random.integers(size * count, size=(int(noise * pairs), 2))
    return graphs.simple(random, *np.concatenate([inside, anywhere]).T)


RANDOM: dict[str, Shape] = {
    "mean degree 1.1": partial(uniform, degree=1.1),
    "mean degree 4": partial(uniform, degree=4),
    "mean degree 20": partial(uniform, degree=20),
    "half of all pairs": half_of_all_pairs,
    "power law 2.5, mean degree 3": partial(skewed, degree=3, exponent=2.5),
    "power law 2.1, mean degree 10": partial(skewed, degree=10, exponent=2.1),
    "power law 1.8, mean degree 4": partial(skewed, degree=4, exponent=1.8),
    "customers and shops": customers_and_shops,
}
PLANTED: dict[str, Shape] = {
    f"groups of {size}, {noise:.0%} random pairs": partial(planted, size=size, noise=noise)
    for size, noise in [(5, 0), (5, 0.2), (10, 0), (10, 0.2), (30, 0), (30, 0.05)]
}


def named(pairs: np.ndarray) -> pa.Table:
    src, dst = (pa.array(end).cast(pa.string()) for end in pairs.T)
    return pa.table({"src_id": src, "dst_id": dst})


def with_tenths(pairs: np.ndarray) -> pa.Table:
    frame = embedded.session().createDataFrame(named(pairs))
    return frame.withColumn("tenth", tenth_of_pair(seed=0)).toArrow()


def members_of(edges: pa.Table, method: Method) -> pa.Table:
    graph = on_driver.graph_of(edges)
    return on_driver.members(graph, method.detect(graph), LEAST_SIZE)


def own_cohesion(edges: pa.Table) -> Iterator[Cohesion]:
    relations = Relations.from_edges({"own": edges})
    for method in METHODS:
        yield cohesion_of_detected(relations, "own", method, members_of(edges, method), LEAST_SIZE)


def verdicts(name: str, shape: Shape, pairs: int, worlds: int) -> str:
    """The worlds in which each method's communities are said to beat chance."""
    counts = np.zeros(len(METHODS), int)
    for world in range(worlds):
        random = np.random.default_rng([zlib.crc32(name.encode()), pairs, world])
        edges = named(shape(random, pairs))
        edges = edges.append_column("tenth", [random.integers(10, size=len(edges))])
        counts += [(own.rows[0]["low"] or 0) >= LEAST_EXCESS for own in own_cohesion(edges)]
    return ", ".join(map(str, counts))


def calibration(shapes: dict[str, Shape]) -> str:
    sizes = WORLDS_BY_PAIRS.items()
    rows = [[name, *(verdicts(name, shapes[name], *size) for size in sizes)] for name in shapes]
    header = [f"{pairs:,} pairs, of {worlds}" for pairs, worlds in sizes]
    return markdown(["CNM, CPM", *header], rows)


def travian() -> str:
    rows = []
    for name in ("messages", "trades"):
        log = pd.read_csv(TRAVIAN / f"{name}.csv.gz").query("source != target")
        pairs, links = np.unique(np.sort(log[["source", "target"]]), axis=0, return_counts=True)
        for method, own in zip(METHODS, own_cohesion(with_tenths(pairs[links >= 5])), strict=True):
            [row] = own.rows
            shares = [f"{row[key]:.1%}" for key in ("inside", "expected", "low", "high")]
            stability = f"{own.mean_stability:.2f}"
            rows.append([f"{name}, {method.title}", f"{row['pairs']:,}", *shares, stability])
    return markdown(["set", "pairs", "inside", "expected", "low", "high", "stability"], rows)


def cost() -> str:
    """Of all that follows the first detections, for every set of these relations."""
    cases = {
        "trust and trade, the paper's size": [
            graphs.simulated(name) for name in ("trust", "trade")
        ],
        "one small graph, ten tenths": [graphs.clustered(1_500)],
        "a hub in 100,000 triangles": [graphs.windmill(100_000)],
        "clustered": [graphs.clustered(1_650_000)],
    }
    load_kernels()
    rows = []
    for case, pair_lists in cases.items():
        edges = {str(index): with_tenths(pairs) for index, pairs in enumerate(pair_lists)}
        sets = [
            (name, method, members_of(edges[name], method)) for name in edges for method in METHODS
        ]
        start = time.process_time()
        relations = Relations.from_edges(edges)
        for basis, method, members in sets:
            cohesion_of_detected(relations, basis, method, members, LEAST_SIZE)
        seconds = time.process_time() - start
        rows.append([case, f"{sum(map(len, pair_lists)):,}", str(len(sets)), f"{seconds:.2g}"])
    return markdown(["graphs", "pairs", "sets", "CPU seconds"], rows)


def main() -> None:
    parts = {
        "random": partial(calibration, RANDOM),
        "planted": partial(calibration, PLANTED),
        "travian": travian if TRAVIAN.is_dir() else lambda: "The Travian logs are absent.",
        "cost": cost,
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    for part in parser.parse_args().parts:
        print(parts[part](), end="\n\n", flush=True)


if __name__ == "__main__":
    main()

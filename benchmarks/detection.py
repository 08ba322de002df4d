"""Times `coevo_spark.cnm` and `coevo_spark.cpm` beside igraph and NetworkX, and prints Markdown.

    python -m benchmarks.detection [WORD ...] [--no-peers]

Our time runs from a frame of text ids to a frame of members. A peer's covers its algorithm alone,
on a graph that is already built. Each case runs in a process of its own.
"""

import argparse
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import igraph
import networkx as nx
import numpy as np
import pandas as pd

import coevo_spark
from benchmarks import graphs
from coevo_spark.communities.methods import CNM, CPM

REAL_GRAPHS = Path(__file__).resolve().parents[2] / "shared/data/graphs"
START_UP = """
import time, numpy, pyarrow.compute
start = time.perf_counter()
from coevo_spark.communities.methods import CNM, CPM
CNM().load_kernels()
CPM().load_kernels()
print(time.perf_counter() - start)
"""


class Case(NamedTuple):
    graph: str
    make: Callable[[], np.ndarray]
    k: int | None  # None for CNM
    has_peer: bool = True

    @property
    def method(self) -> str:
        return "CNM" if self.k is None else f"CPM k={self.k}"


def cases() -> Iterator[Case]:
    for scale in (1, 3):
        for relation in ("trust", "trade"):
            yield Case(f"{relation} {scale}x", partial(graphs.simulated, relation, scale), None)
    for name in ("hep-th", "polblogs", "PGPgiantcompo", "astro-ph"):
        if REAL_GRAPHS.is_dir():
            yield Case(name, partial(real_graph, name), None)
    yield Case("clustered", partial(graphs.clustered, 200_000), None)
    for k in (3, 4, 5):
        yield Case("clustered", partial(graphs.clustered, 200_000), k)
        if REAL_GRAPHS.is_dir():
            yield Case("astro-ph", partial(real_graph, "astro-ph"), k)
    for name, make, ks in [
        ("large, hubs", partial(graphs.preferential_attachment, 10_001_000), (None, 3)),
        ("large, clustered", partial(graphs.clustered, 16_500_000), (3, 4)),
        ("clique of 300", partial(graphs.clique, 300), (6,)),
        ("15 parts of 3", partial(graphs.multipartite, 15, 3), (4,)),
        ("star", partial(graphs.star, 50_000), (None, 3)),
        ("hub in 5,000 triangles", partial(graphs.windmill, 5_000), (3,)),
        ("300 nodes, half of all pairs", partial(graphs.dense_random, 300, 0.5), (4, 6)),
    ]:
        yield from (Case(name, make, k, has_peer=False) for k in ks)


def real_graph(name: str) -> np.ndarray:
    return pd.read_csv(REAL_GRAPHS / f"{name}.csv.gz").to_numpy()


def seconds(action: Callable[[], object]) -> float:
    """The best of five runs, or of as many as begin within two seconds."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 2:
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def peer_seconds(edges: np.ndarray, k: int | None) -> float:
    if k is None:
        numbered = np.unique(edges, return_inverse=True)[1].reshape(-1, 2)
        built = igraph.Graph(edges=numbered.tolist())
        return seconds(lambda: built.community_fastgreedy().as_clustering())
    built = nx.Graph(edges.tolist())
    return seconds(lambda: list(nx.community.k_clique_communities(built, k)))


def reset_peak_memory() -> None:
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")


def peak_memory() -> str:
    """Of the whole process, input included. Only Linux tells."""
    with suppress(OSError):
        kibibytes = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]
        return f"{int(kibibytes) * 1024 / 1e9:.2f}"
    return ""


def measure(case: Case, with_peer: bool) -> list[str]:
    edges = case.make()
    ids = np.array([str(node) for node in range(edges.max() + 1)], object)
    frame = pd.DataFrame({"src": ids[edges[:, 0]], "dst": ids[edges[:, 1]]})
    (CNM() if case.k is None else CPM(case.k)).load_kernels()
    refused = []

    def detect() -> None:
        try:
            coevo_spark.cnm(frame) if case.k is None else coevo_spark.cpm(frame, case.k)
        except coevo_spark.CoevoError:
            refused.append(True)

    reset_peak_memory()
    ours = seconds(detect)
    row = [case.method, case.graph, f"{len(edges):,}", f"{ours:.3g}", peak_memory()]
    if refused:
        row[3] += " (refused)"
    if not (with_peer and case.has_peer):
        return [*row, "", ""]
    theirs = peer_seconds(edges, case.k)
    return [*row, f"{theirs:.3g}", f"{theirs / ours:.0f}x"]


def start_up() -> str:
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"COEVO_CACHE_DIR": cache}
        first, *later = (
            float(subprocess.check_output([sys.executable, "-c", START_UP], env=environment))
            for _ in range(4)
        )
    return f"Start-up for CNM and CPM k=3: {first:.2g} s at first, {min(later):.2g} s once cached."


def print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", nargs="*", help='run the cases that match any, such as "CNM tr"')
    parser.add_argument("--no-peers", action="store_true", help="leave out igraph and NetworkX")
    options = parser.parse_args()

    def is_picked(name: str) -> bool:
        return any(word.lower() in name.lower() for word in options.words or [""])

    print_row(["method", "graph", "edges", "seconds", "peak GB", "peer's seconds", "ratio"])
    print_row(["---"] * 2 + ["--:"] * 5)
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        for case in cases():
            if is_picked(f"{case.method} {case.graph}"):
                print_row(pool.submit(measure, case, not options.no_peers).result())
    if is_picked("start-up"):
        print(f"\n{start_up()}")


if __name__ == "__main__":
    main()

"""Times the detection methods beside igraph and NetworkX, and prints Markdown.

    python -m benchmarks.detection [WORD ...] [--no-peers]

Our time runs from a frame of text ids to a frame of members. A peer's covers its algorithm alone,
on a graph that is already built. Each case runs in a process of its own. Leiden has a table of its
own, in CPU seconds, which also times igraph from frame to frame.
"""

import argparse
import multiprocessing
import os
import random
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
from coevo_spark.communities.methods import CNM, CPM, Leiden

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


def leiden_cases() -> Iterator[tuple[str, Callable[[], np.ndarray], bool]]:
    """Each graph's name and maker, and whether igraph is timed on it."""
    if REAL_GRAPHS.is_dir():
        yield "astro-ph", partial(real_graph, "astro-ph"), True
    yield "clustered", partial(graphs.clustered, 1_650_000), True
    yield "hubs", partial(graphs.preferential_attachment, 1_001_000), True
    yield "large, clustered", partial(graphs.clustered, 16_500_000), False
    yield "large, hubs", partial(graphs.preferential_attachment, 10_001_000), False


def real_graph(name: str) -> np.ndarray:
    return pd.read_csv(REAL_GRAPHS / f"{name}.csv.gz").to_numpy()


def seconds(action: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    """The best of five runs, or of as many as begin within two seconds."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 2:
        start = clock()
        action()
        times.append(clock() - start)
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


def frame_of(edges: np.ndarray) -> pd.DataFrame:
    ids = np.array([str(node) for node in range(edges.max() + 1)], object)
    return pd.DataFrame({"src": ids[edges[:, 0]], "dst": ids[edges[:, 1]]})


def measure(case: Case, with_peer: bool) -> list[str]:
    edges = case.make()
    frame = frame_of(edges)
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


def igraph_of(frame: pd.DataFrame) -> tuple[igraph.Graph, np.ndarray]:
    """The graph and its ids. This is faster than `Graph.DataFrame`."""
    ends, ids = pd.factorize(frame.to_numpy().ravel())
    return igraph.Graph(edges=zip(ends[::2].tolist(), ends[1::2].tolist(), strict=True)), ids


def igraph_leiden(frame: pd.DataFrame) -> pd.DataFrame:
    built, ids = igraph_of(frame)
    return pd.DataFrame({"community": built.community_leiden("modularity").membership, "node": ids})


def time_and_modularity(
    detect: Callable[[pd.DataFrame], pd.DataFrame], frame: pd.DataFrame
) -> tuple[float, float]:
    found = []
    taken = seconds(lambda: found.append(detect(frame)), time.process_time)
    community = found[0].set_index("node").community
    src, dst = (community[frame[end]].to_numpy() for end in ("src", "dst"))
    shares = np.bincount(np.append(src, dst)) / (2 * len(frame))
    return taken, (src == dst).mean() - shares @ shares


def measure_leiden(name: str, make: Callable[[], np.ndarray], with_peer: bool) -> list[str]:
    frame = frame_of(make())
    Leiden().load_kernels()
    reset_peak_memory()
    ours, modularity = time_and_modularity(partial(coevo_spark.leiden, resolution=1), frame)
    row = [name, f"{len(frame):,}", f"{ours:.3g}", peak_memory(), f"{modularity:.4f}"]
    is_quick = len(frame) < 2_000_000
    auto = partial(coevo_spark.leiden, frame)
    row.append(f"{seconds(auto, time.process_time):.3g}" if is_quick else "")
    if not with_peer:
        return [*row, "", "", "", ""]
    random.seed(0)  # igraph draws from it
    theirs, modularity = time_and_modularity(igraph_leiden, frame)
    built, _ = igraph_of(frame)
    alone = seconds(lambda: built.community_leiden("modularity"), time.process_time)
    return [*row, f"{theirs:.3g}", f"{alone:.3g}", f"{modularity:.4f}", f"{theirs / ours:.1f}x"]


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

    exact = [case for case in cases() if is_picked(f"{case.method} {case.graph}")]
    if exact:
        print_row(["method", "graph", "edges", "seconds", "peak GB", "peer's seconds", "ratio"])
        print_row(["---"] * 2 + ["--:"] * 5)
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        for case in exact:
            print_row(pool.submit(measure, case, not options.no_peers).result())
        picked = [case for case in leiden_cases() if is_picked(f"Leiden {case[0]}")]
        if picked:
            ours = ["resolution 1", "peak GB", "modularity", '"auto"']
            print()
            print_row(["graph", "edges", *ours, "igraph", "its algorithm", "modularity", "ratio"])
            print_row(["---"] + ["--:"] * 9)
        for name, make, has_peer in picked:
            with_peer = has_peer and not options.no_peers
            print_row(pool.submit(measure_leiden, name, make, with_peer).result())
    if is_picked("start-up"):
        print(f"\n{start_up()}")


if __name__ == "__main__":
    main()

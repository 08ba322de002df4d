"""What Leiden finds where the truth is known. Prints Markdown.

python -m benchmarks.leiden
"""

import zlib
from collections.abc import Iterator

import networkx as nx
import numpy as np
import pandas as pd

import coevo_spark
from benchmarks.cohesion import LEAST_SIZE, RANDOM, TRAVIAN, members_of, named
from benchmarks.processes import markdown
from coevo_spark.analyses.cohesion.measure import cohesion_of_detected
from coevo_spark.analyses.cohesion.pairs import Relations
from coevo_spark.analyses.cohesion.verdict import LEAST_EXCESS
from coevo_spark.communities.methods import Leiden

Known = tuple[str, pd.DataFrame, pd.Series]  # a name, the edges, and each member's true group
WORLDS_BY_PAIRS = {100: 40, 1_000: 40, 10_000: 20}


def planted(links_per_node: int) -> Known:
    random = np.random.default_rng(6)
    sizes = random.integers(10, 61, 1_500)
    group, ends = np.repeat(np.arange(len(sizes)), sizes), sizes.cumsum()
    src, anyone = random.integers(len(group), size=(2, links_per_node * len(group)))
    mate = random.integers((ends - sizes)[group[src]], ends[group[src]])
    edges = pd.DataFrame(
        {"src": src, "dst": np.where(random.random(len(src)) < 0.15, anyone, mate)}
    )
    return f"planted, {links_per_node} links a node", edges, pd.Series(group)


def travian_weeks() -> Iterator[Known]:
    """A week's messages, and the alliances of ten or more at its end."""
    messages = pd.read_csv(TRAVIAN / "messages.csv.gz").set_axis(["time", "src", "dst"], axis=1)
    changes = pd.read_csv(TRAVIAN / "alliances.csv.gz", parse_dates=["since"])
    start = pd.Timestamp("2009-12-01 05:00")
    weeks = (pd.to_datetime(messages.time, unit="s") - start).dt.days // 7
    for week in range(4):
        before = changes[~(changes.since >= start + pd.Timedelta(weeks=week + 1))]
        last = before.groupby(["player", "ally"]).action.last()
        alliances = nx.connected_components(nx.Graph(list(last.index[last == "join"])))
        group = {node: min(nodes) for nodes in alliances if len(nodes) >= 10 for node in nodes}
        yield f"Travian's messages, week {week + 1}", messages[weeks == week], pd.Series(group)


def mean_best_jaccard(members: pd.DataFrame, truth: pd.Series) -> float:
    both = members.assign(group=members.node.astype(int).map(truth))
    shared = both.groupby(["group", "community"]).size().reset_index(name="count")
    sizes = shared.group.map(truth.value_counts())
    sizes += shared.community.map(members.community.value_counts())
    jaccard = shared["count"] / (sizes - shared["count"])
    return jaccard.groupby(shared.group).max().sum() / truth.nunique()


def groups() -> str:
    rows = []
    for name, edges, truth in [
        planted(2),
        planted(5),
        *(travian_weeks() if TRAVIAN.is_dir() else ()),
    ]:
        row = [name, f"{truth.nunique():,}"]
        for resolution in (1, "auto"):
            members = coevo_spark.leiden(edges, resolution)
            count = (members.community.value_counts() >= LEAST_SIZE).sum()
            row += [f"{count:,}", f"{mean_best_jaccard(members, truth):.2f}"]
        rows.append([*row, f"{members.attrs['resolution']:g}"])
    header = ["graph", "true groups", "found at 1", "Jaccard", 'found by "auto"', "Jaccard"]
    return markdown([*header, "resolution"], rows)


def beats_chance(name: str, pairs: int, world: int) -> bool:
    random = np.random.default_rng([zlib.crc32(name.encode()), pairs, world])
    edges = named(RANDOM[name](random, pairs))
    edges = edges.append_column("tenth", [random.integers(10, size=len(edges))])
    relations, members = Relations.from_edges({"own": edges}), members_of(edges, Leiden())
    [row] = cohesion_of_detected(relations, "own", Leiden(), members, LEAST_SIZE).rows
    return (row["low"] or 0) >= LEAST_EXCESS


def false_alarms() -> str:
    """The random graphs whose communities are said to beat chance."""
    sizes = WORLDS_BY_PAIRS.items()
    rows = [[name] for name in RANDOM]
    for row in rows:
        for pairs, worlds in sizes:
            row.append(str(sum(beats_chance(row[0], pairs, world) for world in range(worlds))))
    return markdown(["graph", *(f"{pairs:,} pairs, of {worlds}" for pairs, worlds in sizes)], rows)


if __name__ == "__main__":
    print(groups(), false_alarms(), sep="\n\n")

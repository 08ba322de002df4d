"""The stage `network`."""

from itertools import combinations, zip_longest

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.analyses.network import measures
from coevo_spark.communities.detection_graphs import GRAPHS, Graphs
from coevo_spark.engine.frames import ends
from coevo_spark.model.links import LINKS, Links
from coevo_spark.pipeline.stage import stage
from coevo_spark.store.schemas import Table
from coevo_spark.store.workspace import Workspace

NETWORK = Table(
    "network",
    "relation string, period int",
    "links AMOUNT, connectivity double, active_nodes long, active_connectivity double",
    is_summary=True,
)
NODE_OVERLAP = Table(
    "node_overlap", "a string, b string", "nodes_a long, nodes_b long, shared long", is_summary=True
)


@stage(
    "network", "measuring the whole network", inputs=[LINKS, GRAPHS], tables=[NETWORK, NODE_OVERLAP]
)
def network(workspace: Workspace, links: Links, graphs: Graphs) -> None:
    timeline, engine = links.timeline, workspace.engine
    relations, periods = range(len(timeline.relations)), len(timeline.periods)

    def presence(relation: int) -> list[DataFrame]:
        """In slices."""
        if relation in timeline.states:
            marks = measures.state_marks(links.spells(relation))
            spells = links.rows.facts.counts[timeline.names[relation]]["kept"]
            parts = engine.slices(marks, "key", spells * measures.words_for(periods))
        else:
            parts = engine.slices(measures.activity_marks(links.by_period(relation)), "key")
        found = (measures.presence(part, periods) for part in parts)
        return [rows.withColumn("relation", F.lit(relation)) for rows in found]

    slices = zip_longest(*map(presence, relations))
    parts = (
        part
        for frames in slices
        for part in engine.unions(rows for rows in frames if rows is not None)
    )
    stored = workspace.write_scratch("presence", tuple(parts), measures.PRESENCE)
    present = [stored.where(f"relation = {relation}") for relation in relations]
    nodes = _write_node_overlap(workspace, _node_sets(links, graphs, present))
    rows = engine.unions(
        measures.network(timeline, relation, links.by_period(relation), present[relation], nodes)
        for relation in relations
    )
    workspace.write_table("network", rows, timeline.amount)


def _node_sets(links: Links, graphs: Graphs, present: list[DataFrame]) -> dict[str, DataFrame]:
    reduced = {graph.relation: graph for graph in graphs.bases if graph.min_links != 1}
    node_sets = {}
    for index, relation in enumerate(links.timeline.relations):
        # A state's presence misses a link that is gone before its period closes.
        node_sets[relation.name] = (
            ends(links.rows.of(index)) if relation.is_state else present[index]
        )
        if index in reduced:
            node_sets[f"{relation.name}:reduced"] = ends(graphs.keys(reduced[index]))
    return node_sets


def _write_node_overlap(workspace: Workspace, node_sets: dict[str, DataFrame]) -> int:
    """Also gives the count of nodes with a link in any relation."""
    counts = workspace.engine.collect(measures.nodes_by_sets(list(node_sets.values())))

    def in_all(*bits: int) -> int:
        mask = sum(1 << bit for bit in bits)
        return sum(count for sets, count in counts if sets & mask == mask)

    rows = [
        {"a": a, "b": b, "nodes_a": in_all(i), "nodes_b": in_all(j), "shared": in_all(i, j)}
        for (i, a), (j, b) in combinations(enumerate(node_sets), 2)
    ]
    workspace.write_table("node_overlap", rows)
    return in_all()

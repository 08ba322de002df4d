"""The stage `network`: all that needs no communities, so that it can run beside detection."""

from itertools import combinations

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.analyses.levels import connectivity_sql, every_period
from coevo_spark.analyses.ties import store_tie_profile
from coevo_spark.communities.detection_graphs import edges_file
from coevo_spark.engine.frames import ends, union
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.engine.threads import in_parallel, map_in_parallel
from coevo_spark.model.links import SPELLS, Links
from coevo_spark.store.workspace import Workspace

_WORD = 62  # periods whose bits share a long, well clear of its sign


def measure_network(workspace: Workspace, links: Links, graphs: Workspace) -> None:
    relations = range(len(links.names))

    def keep_presence(at: int) -> DataFrame:
        parts = workspace.engine.slices(_marks(links, workspace, at), "key")
        bits = F.bit_or("bits").alias("bits")
        rows = tuple(in_many_groups(part, "key", "word").agg(bits) for part in parts)
        return workspace.write_scratch(f"presence{at}", rows, "key int, word int, bits long")

    def store_network() -> None:
        presence = map_in_parallel(keep_presence, relations)
        nodes = _store_node_overlap(workspace, links, graphs, presence)
        rows = union(_network(links, workspace, at, presence[at], nodes) for at in relations)
        workspace.write_table("network", rows, links.amount)

    map_in_parallel(
        lambda at: workspace.write_scratch(f"spells{at}", links.spells(at, links.periods), SPELLS),
        links.states,
    )
    spells = {at: spells_of(workspace, at) for at in links.states}
    in_parallel(store_network, lambda: store_tie_profile(workspace, links, spells))


def spells_of(network: Workspace, at: int) -> DataFrame:
    return network.read_scratch(f"spells{at}")


def changes_of(links: Links, network: Workspace, at: int) -> DataFrame:
    """src, dst, period, links: an activity's rows, or a state's +1 and -1."""
    return links.changes(spells_of(network, at)) if at in links.states else links.activity(at)


def _marks(links: Links, network: Workspace, at: int) -> DataFrame:
    """key, word, bits: for each end of a link, one bit for each period that holds the link."""
    if at in links.states:
        spans = spells_of(network, at).selectExpr("src", "dst", "greatest(since, 0) since", "until")
        words = f"explode(sequence(since div {_WORD}, (until - 1) div {_WORD})) AS word"
        low, high = (f"CAST({it} - word * {_WORD} AS INT)" for it in ("since", "until"))
        bits = f"shiftleft(1L, least({high}, {_WORD})) - shiftleft(1L, greatest({low}, 0))"
        marks = spans.where("since < until").selectExpr("*", words)
    else:
        bits = f"shiftleft(1L, period % {_WORD})"
        marks = links.activity(at).selectExpr("*", f"CAST(period div {_WORD} AS INT) AS word")
    return ends(marks, "word", f"{bits} AS bits")


def _network(
    links: Links, network: Workspace, at: int, presence: DataFrame, nodes: int
) -> DataFrame:
    relation, bits = links.relations[at], range(min(_WORD, len(links.periods)))
    counts = presence.groupBy("word").agg(
        F.expr(f"array({', '.join(f'sum(shiftright(bits, {bit}) & 1)' for bit in bits)}) AS counts")
    )
    active = counts.selectExpr("word", "posexplode(counts) AS (bit, active_nodes)").selectExpr(
        f"word * {_WORD} + bit AS period", "active_nodes"
    )
    sums = changes_of(links, network, at).groupBy("period").agg(F.sum("links").alias("links"))
    parts = [(sums.withColumn("id", F.lit(0)), {"links": "links"})]
    levels = every_period(links, relation, sums.sparkSession.range(1), parts)
    return (
        levels.join(active, "period", "left")
        .selectExpr("period", "links", "coalesce(active_nodes, 0) AS active_nodes")
        .selectExpr(
            "*",
            f"{connectivity_sql(relation, 'links', f'{nodes}L')} AS connectivity",
            f"{connectivity_sql(relation, 'links', 'active_nodes')} AS active_connectivity",
        )
        .withColumn("relation", F.lit(links.names[at]))
    )


def _store_node_overlap(
    workspace: Workspace, links: Links, graphs: Workspace, presence: list[DataFrame]
) -> int:
    """Also gives the count of nodes with a link in any relation."""
    node_sets: list[tuple[str, DataFrame]] = []
    for at, (name, relation) in enumerate(links.study.relations.items()):
        # A state's presence misses a link that is gone before its period closes.
        node_sets.append((name, ends(links.kept(at)) if relation.is_state else presence[at]))
        if relation.detect and relation.min_links != 1:
            node_sets.append((f"{name}:reduced", ends(graphs.read_scratch(edges_file(at)))))
    marked = union(
        rows.selectExpr("key", f"{1 << bit}L AS sets") for bit, (_, rows) in enumerate(node_sets)
    )
    nodes = marked.groupBy("key").agg(F.expr("bit_or(sets) AS sets"))
    counts = workspace.engine.collect(nodes.groupBy("sets").count())

    def in_all(*bits: int) -> int:
        mask = sum(1 << bit for bit in bits)
        return sum(count for sets, count in counts if sets & mask == mask)

    rows = [
        {
            "a": node_sets[a][0],
            "b": node_sets[b][0],
            "nodes_a": in_all(a),
            "nodes_b": in_all(b),
            "shared": in_all(a, b),
        }
        for a, b in combinations(range(len(node_sets)), 2)
    ]
    workspace.write_table("node_overlap", rows)
    return in_all()

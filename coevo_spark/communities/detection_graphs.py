"""The stage `graphs`: for each relation, the undirected graph in which communities are sought."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import ends, look_up, unordered
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.engine.threads import map_in_parallel
from coevo_spark.model.links import Links
from coevo_spark.store.workspace import Workspace
from coevo_spark.timeline.clock import Clock
from coevo_spark.timeline.periods import Periods

# GraphFrames needs long keys.
EDGES = "src long, dst long, src_id string, dst_id string"


def edges_file(at: int) -> str:
    return f"edges{at}"


def build_graphs(workspace: Workspace, links: Links) -> None:
    """The facts are each graph's count of nodes and edges, by relation."""

    def build(at: int) -> tuple[str, dict[str, int]]:
        parts = workspace.engine.slices(_counted(links, at), "src")
        named = tuple(_named(_edges(links, at, part), links.nodes()) for part in parts)
        edges = workspace.write_scratch(edges_file(at), named, EDGES)
        degrees = ends(edges).groupBy("key").count()
        nodes, degree_sum = workspace.engine.collect(degrees.agg(F.count("*"), F.sum("count")))[0]
        return links.names[at], {"nodes": nodes, "edges": (degree_sum or 0) // 2}

    workspace.facts |= dict(
        map_in_parallel(build, (at for at, it in enumerate(links.relations) if it.detect))
    )


def _instant(links: Links, at: int) -> int:
    moment = links.relations[at].detect_at
    return Clock(links.study.timezone).instant(moment) if moment else links.periods.bounds[-1]


def _counted(links: Links, at: int) -> DataFrame:
    """The rows that count towards min_links."""
    relation, rows = links.relations[at], links.kept(at)
    if relation.detect_at:
        rows = rows.where(f"time < {_instant(links, at)}L")
    return unordered(rows.where("NOT revokes") if relation.action else rows, "links")


def _edges(links: Links, at: int, counted: DataFrame) -> DataFrame:
    relation = links.relations[at]
    pairs = in_many_groups(counted, "src", "dst").agg(F.sum("links").alias("links"))
    edges = pairs.where(f"links >= {relation.min_links}").drop("links")
    if not relation.can_end:
        return edges
    # In a window of no periods that starts at that instant, the initial stock is what is live.
    live = unordered(links.spells(at, Periods([_instant(links, at)], [])))
    return edges.join(live, ["src", "dst"], "left_semi")


def _named(edges: DataFrame, nodes: DataFrame) -> DataFrame:
    for end in ("src", "dst"):
        edges = look_up(nodes.toDF(end, f"{end}_id"), edges, end)
    return edges

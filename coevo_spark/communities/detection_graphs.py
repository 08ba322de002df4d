"""The stage `graphs`: for each relation, the undirected graph in which communities are sought."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.concurrency import each
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.frames import ends, look_up, unordered
from coevo_spark.links import Links
from coevo_spark.store.stage import Stage
from coevo_spark.timeline.clock import Clock
from coevo_spark.timeline.periods import Periods

EDGES = "src long, dst long, src_id string, dst_id string"


def edges_file(at: int) -> str:
    return f"edges{at}"


def build_graphs(stage: Stage, links: Links) -> None:
    """The facts are each graph's count of nodes and edges, by relation."""

    def build(at: int) -> tuple[str, dict[str, int]]:
        named = _named(_edges(links, at), links.nodes())
        edges = stage.keep(edges_file(at), stage.engine.slices(named, "src"), EDGES)
        degrees = ends(edges).groupBy("key").count()
        nodes, degree_sum = stage.engine.collect(degrees.agg(F.count("*"), F.sum("count")))[0]
        return links.names[at], {"nodes": nodes, "edges": (degree_sum or 0) // 2}

    stage.facts |= dict(each(build, (at for at, it in enumerate(links.relations) if it.detect)))


def _edges(links: Links, at: int) -> DataFrame:
    relation, rows = links.relations[at], links.kept(at)
    instant = links.periods.bounds[-1]
    if relation.detect_at:
        instant = Clock(links.study.timezone).instant(relation.detect_at)
        rows = rows.where(f"time < {instant}L")
    if relation.action:
        rows = rows.where("NOT revokes")
    pairs = in_many_groups(unordered(rows, "links"), "src", "dst").agg(
        F.sum("links").alias("links")
    )
    edges = pairs.where(f"links >= {relation.min_links}").drop("links")
    if not relation.can_end:
        return edges
    # In a window of no periods that starts at that instant, the initial stock is what is live.
    live = unordered(links.spells(at, Periods([instant], [])))
    return edges.join(live, ["src", "dst"], "left_semi")


def _named(edges: DataFrame, nodes: DataFrame) -> DataFrame:
    for end in ("src", "dst"):
        edges = look_up(edges, nodes.toDF(end, f"{end}_id"), end)
    return edges

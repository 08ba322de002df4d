"""The triangles of a graph on the cluster, and what clique percolation makes of them."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.communities.detection_graphs import EDGES
from coevo_spark.communities.on_cluster import ClusterGraph
from coevo_spark.engine.frames import ends


def percolate_triangles(graph: ClusterGraph) -> DataFrame:
    """The members for k = 3, as (label, node). The driver holds no part of the graph."""
    edges = _numbered_edges(graph)
    sharing = _triangles(edges).selectExpr("ab AS src", "explode(array(ac, bc)) AS dst")
    sharing = graph.write_scratch("sharing", sharing, "src long, dst long")
    return (
        graph.components("percolated", sharing)
        .join(edges, "id", "inner")
        .selectExpr("component AS label", "explode(array(src_id, dst_id)) AS node")
        .distinct()
    )


def edges_in_enough_triangles(graph: ClusterGraph, k: int) -> DataFrame:
    """An edge of a k-clique is in k - 2 triangles. Dropping the others breaks up the giant."""
    edges = _numbered_edges(graph)
    support = _triangles(edges).selectExpr("explode(array(ab, ac, bc)) AS id").groupBy("id")
    strong = support.count().where(F.col("count") >= k - 2)
    return graph.write_scratch("truss", edges.join(strong, "id", "left_semi"), EDGES)


def _numbered_edges(graph: ClusterGraph) -> DataFrame:
    """Each points to its end of higher degree, so that no node has many edges going out."""
    degrees, edges = ends(graph.edges).groupBy("key").count(), graph.edges
    for end in ("src", "dst"):
        edges = edges.join(degrees.toDF(end, f"{end}_degree"), end, "inner")
    upward = "src_degree <= dst_degree"  # src < dst, which breaks ties
    oriented = edges.selectExpr(
        "monotonically_increasing_id() AS id",
        f"if({upward}, src, dst) AS tail",
        f"if({upward}, dst, src) AS head",
        *("src", "dst", "src_id", "dst_id"),
    )
    return graph.write_scratch("numbered", oriented, f"id long, tail long, head long, {EDGES}")


def _triangles(numbered_edges: DataFrame) -> DataFrame:
    """ab, ac, bc: the numbers of each triangle's edges."""
    edges = numbered_edges.select("id", "tail", "head")
    forks = edges.toDF("ab", "a", "b").join(edges.toDF("ac", "a", "c"), "a", "inner")
    return forks.where("b != c").join(edges.toDF("bc", "b", "c"), ["b", "c"], "inner")

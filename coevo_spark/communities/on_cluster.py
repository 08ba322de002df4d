"""Detection on the cluster, for graphs that the driver cannot hold. The result is the same."""

from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.communities import on_driver
from coevo_spark.communities.detection_graphs import EDGES
from coevo_spark.engine import graphframes
from coevo_spark.engine.frames import ends, union
from coevo_spark.errors import CoevoError
from coevo_spark.store import parquet
from coevo_spark.store.workspace import Workspace

# Executors take components of up to this many edges, in batches of about this size.
BATCH_EDGES = 500_000
_SOLVED = "label string, node string, modularity_numerator long"


class ClusterGraph:
    def __init__(
        self, workspace: Workspace, name: str, prefix: str, edges: DataFrame, size: on_driver.Size
    ) -> None:
        """`prefix` starts the names of its working files."""
        self._workspace, self._name, self._prefix = workspace, name, prefix
        self._edges, self._size = edges, size

    def solve(self, method: str, k: int) -> tuple[DataFrame, int]:
        """The members as (label, node), and the numerator of the modularity."""
        if method == "cpm" and k == 3:
            return self._percolate_triangles(), 0
        edges = self._truss(k) if method == "cpm" and k > 3 else self._edges
        return self._by_component(edges, method, k)

    def _keep(self, name: str, content: Any, schema: str) -> DataFrame:
        return self._workspace.write_scratch(f"{self._prefix}-{name}", content, schema)

    def _components(self, name: str, edges: DataFrame) -> DataFrame:
        scratch = self._workspace.place(f"{self._prefix}-{name}-checkpoints")
        with graphframes.components(self._workspace.engine, edges, scratch) as found:
            return self._keep(name, found, "id long, component long")

    @cached_property
    def _numbered_edges(self) -> DataFrame:
        """Each points to its end of higher degree, so that no node has many edges going out."""
        degrees, edges = ends(self._edges).groupBy("key").count(), self._edges
        for end in ("src", "dst"):
            edges = edges.join(degrees.toDF(end, f"{end}_degree"), end, "inner")
        upward = "src_degree <= dst_degree"  # src < dst, which breaks ties
        oriented = edges.selectExpr(
            "monotonically_increasing_id() AS id",
            f"if({upward}, src, dst) AS tail",
            f"if({upward}, dst, src) AS head",
            *("src", "dst", "src_id", "dst_id"),
        )
        return self._keep("numbered", oriented, f"id long, tail long, head long, {EDGES}")

    def _triangles(self) -> DataFrame:
        """ab, ac, bc: the numbers of each triangle's edges."""
        edges = self._numbered_edges.select("id", "tail", "head")
        forks = edges.toDF("ab", "a", "b").join(edges.toDF("ac", "a", "c"), "a", "inner")
        return forks.where("b != c").join(edges.toDF("bc", "b", "c"), ["b", "c"], "inner")

    def _percolate_triangles(self) -> DataFrame:
        sharing = self._triangles().selectExpr("ab AS src", "explode(array(ac, bc)) AS dst")
        found = self._components("percolated", self._keep("sharing", sharing, "src long, dst long"))
        return (
            found.join(self._numbered_edges, "id", "inner")
            .selectExpr("component AS label", "explode(array(src_id, dst_id)) AS node")
            .distinct()
        )

    def _truss(self, k: int) -> DataFrame:
        """An edge of a k-clique is in k - 2 triangles. Dropping the others breaks up the giant."""
        support = self._triangles().selectExpr("explode(array(ab, ac, bc)) AS id").groupBy("id")
        strong = support.count().where(F.col("count") >= k - 2)
        return self._keep("truss", self._numbered_edges.join(strong, "id", "left_semi"), EDGES)

    def _by_component(self, edges: DataFrame, method: str, k: int) -> tuple[DataFrame, int]:
        """No community spans two components, and CNM's gains need only the whole graph's size."""
        engine, total = self._workspace.engine, self._size.edges
        found = self._components(f"{method}-components", edges)
        placed = edges.join(found.toDF("src", "component"), "src", "inner")
        sizes = placed.groupBy("component").count().orderBy(F.desc("count"), "component")
        largest = engine.collect(sizes.limit(total // BATCH_EDGES + 1))
        giants = dict(map(tuple, largest[:1] + [it for it in largest[1:] if it[1] > BATCH_EDGES]))
        most = max(giants.values(), default=0)
        giant_size = on_driver.Size(min(self._size.nodes, most + 1), most)
        if not giant_size.fits_driver(method, k):
            raise CoevoError(
                giant_size.too_large(f"A component of {self._name}", method, k)
                + " Give the driver more memory, raise min_links, or use only CPM with k = 3, "
                "which has no such limit."
            )

        is_giant = F.col("component").isin(*giants)
        batches = max(2, (total - sum(giants.values())) // BATCH_EDGES + 1)
        small = placed.where(~is_giant).groupBy(F.pmod(F.xxhash64("component"), F.lit(batches)))

        def solve_batch(batch: Any) -> Any:
            members, share = _solved(pa.Table.from_pandas(batch), method, k, total)
            rows = members.to_pandas()
            return rows.assign(modularity_numerator=(rows.index == 0) * share)

        solved = self._keep(f"{method}-small", small.applyInPandas(solve_batch, _SOLVED), _SOLVED)
        exact_sum = F.sum(F.col("modularity_numerator").cast("decimal(38,0)"))
        numerator = int(engine.collect(solved.agg(exact_sum))[0][0] or 0)
        parts = [solved.select("label", "node")]

        schema = "component long, src_id string, dst_id string"
        self._keep(f"{method}-giants", placed.where(is_giant), schema)
        folder = self._workspace.place(f"{self._prefix}-{method}-giants")
        for at, component in enumerate(giants):
            giant = parquet.read(folder, schema, where=pc.field("component") == component)
            members, share = _solved(giant, method, k, total)
            parts.append(self._keep(f"{method}-giant{at}", members, "label string, node string"))
            numerator += share
        return union(parts), numerator


def _solved(edges: pa.Table, method: str, k: int, total_edges: int) -> tuple[pa.Table, int]:
    """Solves whole components. Gives (label, node), and their part of the modularity."""
    graph = on_driver.graph_of(edges)
    found = on_driver.solve(graph, method, k, total_edges)
    members = on_driver.members(graph, found, 1)
    batch = str(pc.min(edges["component"]).as_py())
    labels = pc.binary_join_element_wise(batch, members["community"].cast(pa.string()), "/")
    return pa.table({"label": labels, "node": members["node"]}), found.modularity_numerator

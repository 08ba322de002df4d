"""Detection on the cluster, for graphs that the driver cannot hold. The result is the same."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.communities import on_driver
from coevo_spark.communities.methods import Method
from coevo_spark.engine import graphframes
from coevo_spark.engine.frames import union
from coevo_spark.errors import CoevoError
from coevo_spark.store import parquet
from coevo_spark.store.workspace import Workspace

# Executors take components of up to this many edges, in batches of about this size.
BATCH_EDGES = 500_000
_SOLVED = "label string, node string, modularity_numerator long"


class ClusterGraph:
    """A detection graph as a DataFrame, with the steps from which a method makes its route."""

    def __init__(
        self, workspace: Workspace, name: str, prefix: str, edges: DataFrame, size: on_driver.Size
    ) -> None:
        """`prefix` starts the names of its working files."""
        self._workspace, self._name, self._prefix = workspace, name, prefix
        self.edges, self._size = edges, size

    def write_scratch(self, name: str, content: Any, schema: str) -> DataFrame:
        return self._workspace.write_scratch(f"{self._prefix}-{name}", content, schema)

    def components(self, name: str, edges: DataFrame) -> DataFrame:
        """The connected components of a graph given as (src, dst), as (id, component)."""
        scratch = self._workspace.place(f"{self._prefix}-{name}-checkpoints")
        with graphframes.components(self._workspace.engine, edges, scratch) as found:
            return self.write_scratch(name, found, "id long, component long")

    def by_component(self, method: Method, edges: DataFrame) -> tuple[DataFrame, int]:
        """Detects in each connected component of `edges`, which are some or all of the graph's.

        It is exact if no community spans two components, and if the method needs nothing of the
        other components but their number of edges.
        """
        engine, total = self._workspace.engine, self._size.edges
        found = self.components(f"{method.name}-components", edges)
        placed = edges.join(found.toDF("src", "component"), "src", "inner")
        sizes = placed.groupBy("component").count().orderBy(F.desc("count"), "component")
        largest = engine.collect(sizes.limit(total // BATCH_EDGES + 1))
        giants = dict(
            map(tuple, largest[:1] + [row for row in largest[1:] if row[1] > BATCH_EDGES])
        )
        most = max(giants.values(), default=0)
        giant_size = on_driver.Size(min(self._size.nodes, most + 1), most)
        if not giant_size.fits_driver(method):
            raise CoevoError(
                giant_size.too_large(f"A component of {self._name}", method)
                + " Give the driver more memory, raise min_links, or use only CPM with k = 3, "
                "which has no such limit."
            )

        is_giant = F.col("component").isin(*giants)
        batches = max(2, (total - sum(giants.values())) // BATCH_EDGES + 1)
        small = placed.where(~is_giant).groupBy(F.pmod(F.xxhash64("component"), F.lit(batches)))

        def solve_batch(batch: Any) -> Any:
            members, share = _solved(pa.Table.from_pandas(batch), method, total)
            rows = members.to_pandas()
            return rows.assign(modularity_numerator=(rows.index == 0) * share)

        solved = self.write_scratch(
            f"{method.name}-small", small.applyInPandas(solve_batch, _SOLVED), _SOLVED
        )
        exact_sum = F.sum(F.col("modularity_numerator").cast("decimal(38,0)"))
        numerator = int(engine.collect(solved.agg(exact_sum))[0][0] or 0)
        parts = [solved.select("label", "node")]

        schema = "component long, src_id string, dst_id string"
        self.write_scratch(f"{method.name}-giants", placed.where(is_giant), schema)
        folder = self._workspace.place(f"{self._prefix}-{method.name}-giants")
        for index, component in enumerate(giants):
            giant = parquet.read(folder, schema, where=pc.field("component") == component)
            members, share = _solved(giant, method, total)
            parts.append(
                self.write_scratch(
                    f"{method.name}-giant{index}", members, "label string, node string"
                )
            )
            numerator += share
        return union(parts), numerator


def _solved(edges: pa.Table, method: Method, total_edges: int) -> tuple[pa.Table, int]:
    """Solves whole components. Gives (label, node), and their part of the modularity."""
    graph = on_driver.graph_of(edges).as_part_of(total_edges)
    found = method.detect(graph)
    members = on_driver.members(graph, found, 1)
    batch = str(pc.min(edges["component"]).as_py())
    labels = pc.binary_join_element_wise(batch, members["community"].cast(pa.string()), "/")
    return pa.table({"label": labels, "node": members["node"]}), found.modularity_numerator

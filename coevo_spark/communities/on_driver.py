"""Detection by the array kernels, in the memory of one process."""

from dataclasses import dataclass

import pyarrow as pa

from coevo_spark.communities.graph import Graph
from coevo_spark.communities.grouping import Grouping
from coevo_spark.communities.methods import Method
from coevo_spark.engine.machine import memory_bytes

FOUND = "community long, node string"


def driver_budget() -> int:
    """The bytes that detection may take. The rest is the engine's."""
    return memory_bytes() // 2


@dataclass(frozen=True)
class Size:
    nodes: int
    edges: int

    def bytes_needed(self, method: Method) -> int:
        return method.bytes_needed(self.nodes, self.edges)

    def fits_driver(self, method: Method) -> bool:
        return self.bytes_needed(method) <= driver_budget()

    def too_large(self, what: str, method: Method) -> str:
        return (
            f"{what} has {self.edges:,} edges. {method.title} needs about "
            f"{self.bytes_needed(method) / 2**30:.2f} GB for that, and may use "
            f"{driver_budget() / 2**30:.2f} GB, half of the driver's memory."
        )


def graph_of(edges: pa.Table) -> Graph:
    return Graph.from_ids(edges["src_id"], edges["dst_id"])


def members(graph: Graph, found: Grouping, least_size: int) -> pa.Table:
    kept = found.at_least(least_size)
    return pa.table({"community": kept.community, "node": graph.ids.take(kept.node)})

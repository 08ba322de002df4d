"""Greedy modularity (Clauset, Newman and Moore 2004)."""

from dataclasses import dataclass, replace

from coevo_spark.communities.graph import Graph, degrees, too_many_edges
from coevo_spark.communities.grouping import Grouping
from coevo_spark.communities.kernels import compiled
from coevo_spark.communities.methods.cnm import merging
from coevo_spark.communities.methods.method import Method

MOST_TOTAL_EDGES = 2**32 - 1  # gains fit in 64 bits


@dataclass(frozen=True)
class CNM(Method):
    """Divides a graph by merging communities for as long as that raises the modularity."""

    name = "cnm"
    title = "CNM"
    has_modularity = True

    def detect(self, graph: Graph) -> Grouping:
        total = graph.total_edges
        if total > MOST_TOTAL_EDGES:
            raise too_many_edges(total, MOST_TOTAL_EDGES)
        label, internal_edges = merging.partition(graph.low, graph.high, graph.node_count, total)
        degree_sums = degrees(label[graph.low], label[graph.high], graph.node_count)
        numerator = 4 * total * internal_edges - int(degree_sums @ degree_sums)
        return replace(Grouping.from_node_labels(label), modularity_numerator=numerator)

    def load_kernels(self) -> None:
        compiled(merging.merge_greedily)

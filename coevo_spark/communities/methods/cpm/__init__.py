"""Clique percolation (Palla et al. 2005)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from coevo_spark.communities.graph import Graph
from coevo_spark.communities.grouping import Grouping
from coevo_spark.communities.kernels import compiled
from coevo_spark.communities.methods.cpm import cliques, components, cores, triangles
from coevo_spark.communities.methods.cpm.budget import face_budget
from coevo_spark.communities.methods.method import Method
from coevo_spark.errors import CoevoError

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from coevo_spark.communities.on_cluster import ClusterGraph


@dataclass(frozen=True)
class CPM(Method):
    """A community is the union of k-cliques that reach one another through k − 1 shared nodes."""

    name = "cpm"
    title = "CPM"

    k: int = 3

    def __post_init__(self) -> None:
        if isinstance(self.k, bool) or not isinstance(self.k, int | np.integer) or self.k < 2:
            raise CoevoError(
                f"k is {self.k!r}, which is no clique size. Use an integer of 2 or more, such as 3."
            )

    def detect(self, graph: Graph) -> Grouping:
        """Raises CoevoError if the graph is past the work budget."""
        arrays = graph.low, graph.high, graph.node_count
        if self.k == 2:
            return Grouping.from_node_labels(components.components(*arrays))
        if self.k == 3:
            return Grouping.from_labelled_rows(*triangles.triangle_communities(*arrays))
        return Grouping.from_labelled_rows(*cliques.clique_communities(*arrays, int(self.k)))

    def bytes_needed(self, nodes: int, edges: int) -> int:
        faces = 20 * (self.k + 2) * face_budget(edges, self.k) if self.k > 3 else 0
        return super().bytes_needed(nodes, edges) + faces

    def load_kernels(self) -> None:
        if self.k == 2:
            compiled(components.join_ends)
        elif self.k == 3:
            compiled(triangles.unite_triangles)
        else:
            compiled(cores.peel)
            compiled(cliques.unite_cliques)

    def why_empty(self, least_size: int) -> str:
        if self.k >= least_size:
            return f"the detection graph has no clique of k = {self.k} nodes"
        return super().why_empty(least_size)

    def count_fragile(self, graph: Graph, grouping: Grouping) -> tuple[int, str]:
        if self.k == 2:
            return super().count_fragile(graph, grouping)
        return int((grouping.sizes == self.k).sum()), f"single cliques of k = {self.k} nodes"

    def detect_on_cluster(self, graph: "ClusterGraph") -> "tuple[DataFrame, int]":
        from coevo_spark.communities.methods.cpm import on_cluster  # it imports pyspark

        if self.k == 2:
            return super().detect_on_cluster(graph)
        if self.k == 3:
            return on_cluster.percolate_triangles(graph), 0
        return graph.by_component(self, on_cluster.edges_in_enough_triangles(graph, self.k))

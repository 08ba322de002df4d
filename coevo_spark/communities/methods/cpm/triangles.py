"""Clique percolation (Palla et al. 2005) for k = 3, in memory linear in the edges.

Two triangles are adjacent when they share an edge, so uniting the three edges of every triangle
leaves one set of edges for each community. Nothing is chosen, so there are no ties.
"""

import numpy as np

from coevo_spark.communities.graph import degrees
from coevo_spark.communities.kernels import compiled
from coevo_spark.communities.kernels.arrays import NONE, Int32s, int32s
from coevo_spark.communities.kernels.union_find import flatten, unite
from coevo_spark.communities.methods.cpm.budget import step_budget, too_dense
from coevo_spark.communities.methods.cpm.oriented import Oriented, orient, two_step_paths


def triangle_communities(low: Int32s, high: Int32s, node_count: int) -> tuple[Int32s, Int32s]:
    """A label for each edge in a triangle, and that edge's two nodes as a row."""
    hubs_first = np.argsort(-degrees(low, high, node_count), kind="stable")
    graph = orient(low, high, hubs_first, node_count)
    if two_step_paths(graph) > step_budget(len(low)):
        raise too_dense(len(low), k=3)
    label = np.arange(len(low), dtype=np.int32)
    compiled(unite_triangles)(graph, int32s(node_count, NONE), label)
    in_triangle = (np.bincount(label) > 1)[label]
    upper = np.repeat(graph.original, np.diff(graph.start))[in_triangle]
    return label[in_triangle], np.column_stack([upper, graph.original[graph.lower[in_triangle]]])


def unite_triangles(graph: Oriented, edge_from_top: Int32s, parent: Int32s) -> None:
    """`edge_from_top` is each node's latest edge from a higher node. `parent` is by edge."""
    start, lower = graph.start, graph.lower
    for top in range(graph.node_count):
        first_edge = start[top]
        for top_to_middle in range(first_edge, start[top + 1]):
            middle = lower[top_to_middle]
            edge_from_top[middle] = top_to_middle
            for middle_to_bottom in range(start[middle], start[middle + 1]):
                top_to_bottom = edge_from_top[lower[middle_to_bottom]]
                if top_to_bottom >= first_edge:
                    unite(parent, top_to_middle, top_to_bottom)
                    unite(parent, top_to_middle, middle_to_bottom)
    flatten(parent, start[graph.node_count])

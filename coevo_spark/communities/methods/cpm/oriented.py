"""A graph renumbered so that each node has few lower neighbours."""

from typing import NamedTuple

import numpy as np

from coevo_spark.communities.kernels.arrays import Int32s


class Oriented(NamedTuple):
    """Node v's lower neighbours are `lower[start[v]:start[v + 1]]`, ascending.

    An edge is known by its position in `lower`.
    """

    node_count: int
    start: Int32s
    lower: Int32s
    original: Int32s  # by node: its former number


def orient(low: Int32s, high: Int32s, order: Int32s, node_count: int) -> Oriented:
    """The subgraph of the nodes in `order`, each numbered by its place there."""
    place = np.full(node_count, len(order), np.int32)
    place[order] = np.arange(len(order), dtype=np.int32)
    a, b = place[low], place[high]
    pairs = np.maximum(a, b).astype(np.int64) << 32 | np.minimum(a, b)
    pairs.sort()
    start = np.searchsorted(pairs, np.arange(len(order) + 1, dtype=np.int64) << 32)
    lower = pairs[: start[-1]].astype(np.int32)
    return Oriented(len(order), start.astype(np.int32), lower, order.astype(np.int32))


def two_step_paths(graph: Oriented) -> int:
    """The number of descending paths of two edges, which is the work of listing triangles."""
    return int(np.diff(graph.start)[graph.lower].sum(dtype=np.int64))

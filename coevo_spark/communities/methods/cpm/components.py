"""Clique percolation for k = 2, where the communities are the connected components."""

import numpy as np

from coevo_spark.communities.kernels import compiled
from coevo_spark.communities.kernels.arrays import Int32s
from coevo_spark.communities.kernels.union_find import flatten, unite


def components(low: Int32s, high: Int32s, node_count: int) -> Int32s:
    """The smallest node in each node's component."""
    parent = np.arange(node_count, dtype=np.int32)
    compiled(join_ends)(low, high, parent)
    return parent


def join_ends(low: Int32s, high: Int32s, parent: Int32s) -> None:
    for edge in range(len(low)):
        unite(parent, low[edge], high[edge])
    flatten(parent, len(parent))

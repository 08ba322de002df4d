"""Clique percolation for k = 2, where the communities are the connected components."""

from typing import NamedTuple

import numpy as np

from coevo_spark.communities.kernels import native
from coevo_spark.communities.kernels.arrays import Int32s
from coevo_spark.communities.kernels.union_find import flatten, unite


class Joining(NamedTuple):
    node_count: int
    edge_count: int
    low: Int32s
    high: Int32s
    parent: Int32s


def components(low: Int32s, high: Int32s, node_count: int) -> Int32s:
    """The smallest node in each node's component."""
    parent = np.arange(node_count, dtype=np.int32)
    native.run(join_ends, Joining(node_count, len(low), low, high, parent))
    return parent


def join_ends(state: Joining) -> int:
    for edge in range(state.edge_count):
        unite(state.parent, state.low[edge], state.high[edge])
    flatten(state.parent, state.node_count)
    return 0

"""The Leiden algorithm at one resolution: move nodes, refine, aggregate, and begin again."""

import numpy as np

from coevo_spark.communities.kernels import compiled
from coevo_spark.communities.kernels.arrays import Int32s, int32s
from coevo_spark.communities.kernels.union_find import flatten, unite
from coevo_spark.communities.methods.leiden.moving import move_nodes
from coevo_spark.communities.methods.leiden.network import Network, aggregated
from coevo_spark.communities.methods.leiden.quality import Quality, quality_at
from coevo_spark.communities.methods.leiden.refining import refined


def first_partition(network: Network, resolution: float) -> Int32s:
    """Each node's community after one iteration."""
    quality = quality_at(resolution, len(network.neighbour) // 2)
    return _iterate(network, quality, np.arange(len(network.degree), dtype=np.int32))


def finished(network: Network, resolution: float, community: Int32s) -> Int32s:
    """After a second iteration. Every community is connected, and no node gains by moving."""
    quality = quality_at(resolution, len(network.neighbour) // 2)
    community = _iterate(network, quality, community)
    # Each move and each cut raises the quality, so this ends.
    while True:
        community = _connected_pieces(network, community)
        if not move_nodes(network, quality, community):
            return community
        while move_nodes(network, quality, community):
            pass


def _iterate(network: Network, quality: Quality, community: Int32s) -> Int32s:
    merged_into = np.arange(len(community), dtype=np.int32)
    while True:
        move_nodes(network, quality, community)
        part, part_count = _without_gaps(refined(network, quality, community))
        if part_count == len(part):
            return community[merged_into]
        community_of_part = int32s(part_count)
        community_of_part[part] = community
        community, _ = _without_gaps(community_of_part)
        network, merged_into = aggregated(network, part, part_count), part[merged_into]


def _without_gaps(labels: Int32s) -> tuple[Int32s, int]:
    """The labels, numbered from 0 in their order, and how many there are."""
    rank = (np.bincount(labels) > 0).cumsum(dtype=np.int32)
    return rank[labels] - np.int32(1), int(rank[-1])


def _connected_pieces(network: Network, community: Int32s) -> Int32s:
    piece = np.arange(len(community), dtype=np.int32)
    compiled(join_inner_edges)(network, community, piece)
    return piece


def join_inner_edges(network: Network, community: Int32s, parent: Int32s) -> None:
    for node in range(len(community)):
        for slot in range(network.start[node], network.start[node + 1]):
            other = network.neighbour[slot]
            if other < node and community[other] == community[node]:
                unite(parent, node, other)
    flatten(parent, len(community))

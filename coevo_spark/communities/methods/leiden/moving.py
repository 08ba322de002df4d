"""Local moving: each node goes to the community where it gains most, or to an empty one."""

from typing import NamedTuple

import numpy as np

from coevo_spark.communities.kernels import compiled
from coevo_spark.communities.kernels.arrays import NONE, Int32s, int32s, prefetch
from coevo_spark.communities.methods.leiden.network import (
    Bytes,
    Network,
    Tally,
    add_weight,
    coming,
    degree_sums,
    new_tally,
)
from coevo_spark.communities.methods.leiden.quality import Quality, gain

_MOST_SWEEPS = 3  # later ones gain little, and look at the hubs again and again


class Moving(NamedTuple):
    community: Int32s  # by node
    is_waiting: Bytes
    degree_sum: Int32s  # by community
    empty: Int32s  # a stack of communities
    tally: Tally


def move_nodes(network: Network, quality: Quality, community: Int32s) -> int:
    """Changes `community`, whose numbers are below the node count. Returns the number of moves.

    Every node is looked at, so 0 means that none gains by moving.
    """
    count = len(community)
    moving = Moving(
        community,
        is_waiting=np.ones(count, np.uint8),
        degree_sum=degree_sums(network, community, count),
        empty=int32s(count),
        tally=new_tally(count),
    )
    moves = 0
    for _ in range(_MOST_SWEEPS):
        moves += compiled(sweep)(network, quality, moving)
        if not moving.is_waiting.any():
            break
    return moves


def sweep(network: Network, quality: Quality, moving: Moving) -> int:
    """Visits the waiting nodes. A move makes the neighbours outside its new community wait."""
    empty_count = moves = 0
    for community in range(len(moving.degree_sum)):
        moving.empty[empty_count] = community
        empty_count += moving.degree_sum[community] == 0
    for node in range(len(moving.community)):
        if not moving.is_waiting[node]:
            continue
        moving.is_waiting[node] = 0
        old = moving.community[node]
        moving.degree_sum[old] -= network.degree[node]
        new = _best_community(network, quality, moving, node)
        if new == NONE:
            empty_count -= 1
            new = moving.empty[empty_count]
        moving.degree_sum[new] += network.degree[node]
        if new == old:
            continue
        moving.community[node] = new
        moves += 1
        if moving.degree_sum[old] == 0:
            moving.empty[empty_count] = old
            empty_count += 1
        for slot in range(network.start[node], network.start[node + 1]):
            other = network.neighbour[slot]
            moving.is_waiting[other] |= moving.community[other] != new
    return moves


def _best_community(network: Network, quality: Quality, moving: Moving, node: int) -> int:
    """NONE for an empty one. Among equal gains the node stays, or takes the first that it meets."""
    tally, degree, count = moving.tally, network.degree[node], 0
    for slot in range(network.start[node], network.start[node + 1]):
        prefetch(moving.community, coming(network.neighbour, slot, 32))
        soon = moving.community[coming(network.neighbour, slot, 16)]
        prefetch(tally.weight, soon)
        prefetch(moving.degree_sum, soon)
        community = moving.community[network.neighbour[slot]]
        count = add_weight(tally, count, community, network.weight[slot])
    best = moving.community[node]
    best_gain = gain(quality, tally.weight[best], degree, moving.degree_sum[best])
    for index in range(count):
        community = tally.labels[index]
        offer = gain(quality, tally.weight[community], degree, moving.degree_sum[community])
        tally.weight[community] = 0
        if offer > best_gain:
            best, best_gain = community, offer
    return best if best_gain >= 0 else NONE

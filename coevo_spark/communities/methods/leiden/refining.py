"""Refinement: cuts each community into well-connected parts, which may then move on their own."""

from typing import NamedTuple

import numpy as np

from coevo_spark.communities.kernels import compiled
from coevo_spark.communities.kernels.arrays import NONE, Int32s, int32s, prefetch
from coevo_spark.communities.methods.leiden.network import (
    Network,
    Tally,
    add_weight,
    coming,
    degree_sums,
    new_tally,
)
from coevo_spark.communities.methods.leiden.quality import Quality, gain


class Refining(NamedTuple):
    """A part has the number of the node that it grew from."""

    community: Int32s  # by node
    part: Int32s
    community_degree: Int32s
    part_degree: Int32s
    weight_to_rest: Int32s  # by part: of its edges to the rest of its community
    inner: Int32s  # the slots of one node that stay inside its community
    tally: Tally


def refined(network: Network, quality: Quality, community: Int32s) -> Int32s:
    """Each node's part."""
    count = len(community)
    refining = Refining(
        community,
        part=np.arange(count, dtype=np.int32),
        community_degree=degree_sums(network, community, count),
        part_degree=network.degree.copy(),
        weight_to_rest=int32s(count),
        inner=int32s(count),
        tally=new_tally(count),
    )
    compiled(grow_parts)(network, quality, refining)
    return refining.part


def grow_parts(network: Network, quality: Quality, refining: Refining) -> None:
    """Each node that is still alone joins the part of its community where it gains most."""
    community, tally = refining.community, refining.tally
    for node in range(len(community)):
        weight = 0
        for slot in range(network.start[node], network.start[node + 1]):
            prefetch(community, coming(network.neighbour, slot, 32))
            weight += network.weight[slot] * (community[network.neighbour[slot]] == community[node])
        refining.weight_to_rest[node] = weight
    for node in range(len(community)):
        degree = network.degree[node]
        prefetch(refining.community_degree, coming(community, node, 8))
        if refining.part_degree[node] != degree or not _is_well_connected(quality, refining, node):
            continue
        best, best_gain, best_weight = NONE, -1, 0
        for index in range(_tally_parts(network, refining, node)):
            part = tally.labels[index]
            weight = tally.weight[part]
            tally.weight[part] = 0
            offer = gain(quality, weight, degree, refining.part_degree[part])
            if offer > best_gain and _is_well_connected(quality, refining, part):
                best, best_gain, best_weight = part, offer, weight
        if best != NONE:
            refining.part[node] = best
            refining.part_degree[best] += degree
            refining.weight_to_rest[best] += refining.weight_to_rest[node] - 2 * best_weight


def _tally_parts(network: Network, refining: Refining, node: int) -> int:
    inner_count = count = 0
    for slot in range(network.start[node], network.start[node + 1]):
        soon = coming(network.neighbour, slot, 24)
        prefetch(refining.community, soon)
        prefetch(refining.part, soon)
        prefetch(refining.part_degree, soon)
        prefetch(refining.weight_to_rest, soon)
        prefetch(refining.tally.weight, soon)
        refining.inner[inner_count] = slot
        inner_count += refining.community[network.neighbour[slot]] == refining.community[node]
    for index in range(inner_count):
        slot = refining.inner[index]
        part = refining.part[network.neighbour[slot]]
        count = add_weight(refining.tally, count, part, network.weight[slot])
    return count


def _is_well_connected(quality: Quality, refining: Refining, part: int) -> bool:
    degree = refining.part_degree[part]
    rest = refining.community_degree[refining.community[part]] - degree
    return gain(quality, refining.weight_to_rest[part], degree, rest) >= 0

"""The weighted graph that Leiden works on, whose nodes may stand for many of the input's."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from coevo_spark.communities.graph import degrees
from coevo_spark.communities.kernels import compiled
from coevo_spark.communities.kernels.arrays import Int32s, int32s, prefetch

Bytes = Annotated[Any, "uint8"]


class Network(NamedTuple):
    """An edge has a slot at each end. The edges inside a node count only in its degree."""

    degree: Int32s  # by node
    start: Int32s  # node n has the slots from start[n] to start[n + 1]
    neighbour: Int32s  # by slot
    weight: Int32s


class Tally(NamedTuple):
    """The weight of some edges, by the label of their far end. Its reader sets it back to 0."""

    weight: Int32s
    labels: Int32s  # those with a weight, in the order in which they were met


def new_tally(label_count: int) -> Tally:
    return Tally(int32s(label_count), int32s(label_count + 1))


def add_weight(tally: Tally, count: int, label: int, weight: int) -> int:
    """Takes and returns the number of labels met. It has no branch, which would be mispredicted."""
    tally.labels[count] = label
    count += tally.weight[label] == 0
    tally.weight[label] += weight
    return count


def coming(items: Int32s, index: int, ahead: int) -> int:
    """The item so far ahead, or the last. Nodes are in random order, so in a large graph most of
    the time would go to waiting for memory, if nothing were fetched ahead."""
    return items[min(index + ahead, len(items) - 1)]


def network_of(a: Int32s, b: Int32s, node_count: int) -> Network:
    """From the two ends of each edge."""
    degree, start = degrees(a, b, node_count).astype(np.int32), int32s(node_count + 1)
    np.cumsum(degree, out=start[1:])
    network = Network(degree, start, int32s(2 * len(a)), int32s(2 * len(a), 1))
    compiled(fill_slots)(a, b, start.copy(), network.neighbour)
    return network


def fill_slots(a: Int32s, b: Int32s, next_slot: Int32s, neighbour: Int32s) -> None:
    for edge in range(len(a)):
        neighbour[next_slot[a[edge]]] = b[edge]
        next_slot[a[edge]] += 1
        neighbour[next_slot[b[edge]]] = a[edge]
        next_slot[b[edge]] += 1


def degree_sums(network: Network, label: Int32s, label_count: int) -> Int32s:
    return np.bincount(label, network.degree, label_count).astype(np.int32)


def aggregated(network: Network, part: Int32s, part_count: int) -> Network:
    """With one node for each part."""
    slots = len(network.neighbour)
    degree, start = degree_sums(network, part, part_count), int32s(part_count + 1)
    merged = Network(degree, start, int32s(slots), int32s(slots))
    ends = np.bincount(part).cumsum().astype(np.int32)
    compiled(merge_edges)(network, part, ends, int32s(len(part)), new_tally(part_count), merged)
    return Network(degree, start, merged.neighbour[: start[-1]], merged.weight[: start[-1]])


def merge_edges(
    network: Network, part: Int32s, ends: Int32s, by_part: Int32s, tally: Tally, merged: Network
) -> None:
    """`ends` holds the running total of the parts' sizes."""
    for node in range(len(part)):
        ends[part[node]] -= 1
        by_part[ends[part[node]]] = node
    position = filled = 0
    for own in range(len(ends)):
        count = 0
        while position < len(part) and part[by_part[position]] == own:
            node = by_part[position]
            _prefetch_edges(network, part, by_part, position)
            position += 1
            for slot in range(network.start[node], network.start[node + 1]):
                other = part[network.neighbour[slot]]
                count = add_weight(tally, count, other, network.weight[slot])
        for index in range(count):
            other = tally.labels[index]
            if other != own:
                merged.neighbour[filled] = other
                merged.weight[filled] = tally.weight[other]
                filled += 1
            tally.weight[other] = 0
        merged.start[own + 1] = filled


def _prefetch_edges(network: Network, part: Int32s, nodes: Int32s, position: int) -> None:
    prefetch(network.start, coming(nodes, position, 24))
    first = network.start[coming(nodes, position, 16)]
    prefetch(network.neighbour, first)
    prefetch(network.weight, first)
    node = coming(nodes, position, 6)
    for slot in range(network.start[node], network.start[node + 1]):
        prefetch(part, network.neighbour[slot])

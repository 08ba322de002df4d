"""The degeneracy order, by peeling nodes of least degree, in linear time."""

from typing import NamedTuple

import numpy as np

from coevo_spark.communities.graph import degrees
from coevo_spark.communities.kernels import compiled
from coevo_spark.communities.kernels.arrays import Int32s, int32s


class Peeling(NamedTuple):
    node_count: int
    edge_count: int
    low: Int32s
    high: Int32s
    start: Int32s  # by node: where its neighbours begin, once they are listed
    neighbours: Int32s
    degree: Int32s  # among the nodes that are left
    order: Int32s  # the peeled nodes, then the others by degree
    place: Int32s  # by node
    first_place: Int32s  # by degree


def core_order(low: Int32s, high: Int32s, node_count: int, least_degree: int) -> Int32s:
    """The nodes of the `least_degree`-core, from the last one peeled to the first."""
    degree = degrees(low, high, node_count).astype(np.int32)
    order = np.argsort(degree, kind="stable").astype(np.int32)
    place = int32s(node_count)
    place[order] = np.arange(node_count, dtype=np.int32)
    state = Peeling(
        node_count=node_count,
        edge_count=len(low),
        low=low,
        high=high,
        start=np.append(degree, 0).cumsum(dtype=np.int32),
        neighbours=int32s(2 * len(low)),
        degree=degree,
        order=order,
        place=place,
        first_place=np.append(0, np.bincount(degree)).cumsum(dtype=np.int32),
    )
    compiled(peel)(state)
    core_numbers = np.maximum.accumulate(degree[order])
    return order[core_numbers >= least_degree][::-1]


def peel(state: Peeling) -> None:
    for edge in range(state.edge_count):
        _list_neighbour(state, state.low[edge], state.high[edge])
        _list_neighbour(state, state.high[edge], state.low[edge])
    for peeled in range(state.node_count):
        node = state.order[peeled]
        for entry in range(state.start[node], state.start[node + 1]):
            if state.place[state.neighbours[entry]] > peeled:
                _lower_degree(state, state.neighbours[entry], peeled)


def _list_neighbour(state: Peeling, node: int, neighbour: int) -> None:
    state.start[node] -= 1
    state.neighbours[state.start[node]] = neighbour


def _lower_degree(state: Peeling, node: int, peeled: int) -> None:
    """Swaps the node to the front of those of its degree, then moves that boundary past it."""
    degree = state.degree[node]
    front = max(state.first_place[degree], peeled + 1)
    displaced = state.order[front]
    state.order[state.place[node]] = displaced
    state.place[displaced] = state.place[node]
    state.order[front] = node
    state.place[node] = front
    state.first_place[degree] = front + 1
    state.degree[node] = degree - 1

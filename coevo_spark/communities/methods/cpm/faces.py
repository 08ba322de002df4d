"""Disjoint sets of faces, the cliques of k − 1 nodes, in which most faces need no entry.

If a face's least common neighbour is below its highest node, swapping the two gives a lower face
of the same k-clique: the face *descends* to it. A face is always in the set of the one that it
descends to, so it is stored only when it is asked for.
"""

from typing import NamedTuple

from coevo_spark.communities.kernels.arrays import (
    NONE,
    Int32s,
    Int64s,
    int32s,
    int64s,
    power_of_two_from,
)
from coevo_spark.communities.kernels.bits import scramble
from coevo_spark.communities.methods.cpm.oriented import Oriented

_STEPS_PER_LOOK_UP = 16  # it misses the processor's cache


class Faces(NamedTuple):
    """Faces are numbered from 1, so that a zeroed hash table is an empty one."""

    graph: Oriented
    width: int  # k − 1
    capacity: int
    mask: int
    count: Int64s  # one value
    steps_left: Int64s  # one value; negative once either budget is spent
    wanted: Int32s  # the nodes of the face to look up, ascending
    first: Int32s  # by hash slot
    following: Int32s
    nodes: Int32s  # `width` for each face
    parent: Int32s


def new_faces(graph: Oriented, width: int, capacity: int, steps: int) -> Faces:
    slots = power_of_two_from(max(len(graph.lower), capacity // 16))
    return Faces(
        graph=graph,
        width=width,
        capacity=capacity,
        mask=slots - 1,
        count=int64s(1),
        steps_left=int64s(1) + steps,
        wanted=int32s(width),
        first=int32s(slots),
        following=int32s(capacity + 1),
        nodes=int32s((capacity + 1) * width),
        parent=int32s(capacity + 1),
    )


def complete_wanted(faces: Faces, node: int) -> None:
    """Adds a node to the first k − 2 of the wanted face, keeping them in order."""
    index = faces.width - 1
    while index > 0 and faces.wanted[index - 1] > node:
        faces.wanted[index] = faces.wanted[index - 1]
        index -= 1
    faces.wanted[index] = node


def set_of_wanted(faces: Faces) -> int:
    """A face in the wanted one's set. Stores it and its descent as far as they are new."""
    first_new = faces.count[0] + 1
    while True:
        face = _look_up_or_store(faces)
        if face < first_new:
            break
        neighbour = _least_common_neighbour(faces)
        if neighbour == NONE:
            face = first_new
            break
        complete_wanted(faces, neighbour)
    for new in range(first_new, faces.count[0] + 1):
        faces.parent[new] = face
    return face


def _look_up_or_store(faces: Faces) -> int:
    code = 0
    for index in range(faces.width):
        code = scramble(code << 31 ^ faces.wanted[index])
    slot = code & faces.mask
    faces.steps_left[0] -= _STEPS_PER_LOOK_UP + faces.width
    face = faces.first[slot]
    while face and not _is_wanted(faces, face):
        faces.steps_left[0] -= _STEPS_PER_LOOK_UP
        face = faces.following[face]
    if face:
        return face
    if faces.count[0] == faces.capacity:
        faces.steps_left[0] = -1
        return 0
    faces.count[0] += 1
    face = faces.count[0]
    faces.following[face] = faces.first[slot]
    faces.first[slot] = face
    for index in range(faces.width):
        faces.nodes[face * faces.width + index] = faces.wanted[index]
    return face


def _is_wanted(faces: Faces, face: int) -> bool:
    index = 0
    while index < faces.width and faces.nodes[face * faces.width + index] == faces.wanted[index]:
        index += 1
    return index == faces.width


def _least_common_neighbour(faces: Faces) -> int:
    """Of the wanted face, if it is below the face's highest node."""
    graph, others = faces.graph, faces.width - 1
    highest = faces.wanted[others]
    for edge in range(graph.start[highest], graph.start[highest + 1]):
        index = 0
        while index < others and _adjacent(graph, graph.lower[edge], faces.wanted[index]):
            index += 1
        faces.steps_left[0] -= 4 * (index + 1)
        if index == others:
            return graph.lower[edge]
    return NONE


def _adjacent(graph: Oriented, a: int, b: int) -> bool:
    low, high = min(a, b), max(a, b)
    index, length = graph.start[high], graph.start[high + 1] - graph.start[high]
    while length > 1:
        half = length >> 1
        index += half if graph.lower[index + half] <= low else 0
        length -= half
    return length == 1 and graph.lower[index] == low

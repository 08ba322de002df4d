"""Clique percolation (Palla et al. 2005) for k ≥ 4, listing neither all k- nor all maximal cliques.

A community is a set of faces, the cliques of k − 1 nodes. Nodes are added one at a time. When the
node `top` comes, its new k-cliques are top plus a face among its lower neighbours, and two are
adjacent if those faces share k − 2 nodes. Uniting such faces is all there is to do, since a face
that holds top descends to one of them (see `faces`).

A search with pivots covers those faces by larger cliques, the leaves of its tree.
The faces inside any clique below top are united already, so one stands for them all, and a
large clique costs one leaf a node. The communities do not depend on the order: there are no ties.
"""

from typing import NamedTuple

import numpy as np

from coevo_spark.communities.kernels import compiled
from coevo_spark.communities.kernels.arrays import NONE, Int32s, Int64s, int32s, int64s
from coevo_spark.communities.kernels.union_find import find, flatten, unite
from coevo_spark.communities.methods.cpm.budget import face_budget, step_budget, too_dense
from coevo_spark.communities.methods.cpm.cores import core_order
from coevo_spark.communities.methods.cpm.faces import (
    Faces,
    complete_wanted,
    new_faces,
    set_of_wanted,
)
from coevo_spark.communities.methods.cpm.node_sets import (
    add,
    clear,
    contains,
    copy,
    count_shared,
    discard,
    intersect,
    subtract,
    take_lowest,
)
from coevo_spark.communities.methods.cpm.oriented import orient, two_step_paths

# The rows of `CliqueSearch.sets`. The neighbours of local i are in row _NEIGHBOURS + i.
_ALL, _OUTSIDERS, _COMMON, _SCRATCH, _NEIGHBOURS = range(5)
# After those, each depth of the search has three: the nodes chosen so far, their common
# neighbours that may be chosen next, and those of them that still need a branch.
_CLIQUE, _CANDIDATES, _UNTRIED, _ROWS_PER_DEPTH = range(4)


class CliqueSearch(NamedTuple):
    """The search below one top. Its lower neighbours are numbered from 0, as locals."""

    faces: Faces
    edge_from_top: Int32s  # by node: its edge from the present top or an earlier one
    sets: Int64s  # of locals
    pivot: Int32s  # by depth
    held: Int32s  # by depth: the chosen nodes that were no pivots, which each face must hold
    top_set: Int32s  # one value: the set in which the top was last entered


def clique_communities(low: Int32s, high: Int32s, node_count: int, k: int) -> tuple[Int32s, Int32s]:
    """A label for each of some faces that cover the communities, and its nodes as a row."""
    graph = orient(low, high, core_order(low, high, node_count, k - 1), node_count)
    if graph.node_count == 0:
        return int32s(0), int32s(0).reshape(0, 1)
    steps = step_budget(len(low)) - two_step_paths(graph)
    most_locals = int(np.diff(graph.start).max())
    rows = _NEIGHBOURS + most_locals + _ROWS_PER_DEPTH * (most_locals + 1)
    faces = new_faces(graph, k - 1, face_budget(len(low), k), steps)
    state = CliqueSearch(
        faces=faces,
        edge_from_top=int32s(graph.node_count, NONE),
        sets=int64s(rows * _words_for(most_locals)),
        pivot=int32s(most_locals + 1),
        held=int32s(most_locals + 1),
        top_set=int32s(1),
    )
    if compiled(unite_cliques)(state) < 0:
        raise too_dense(len(low), k)
    stored = slice(1, faces.count[0] + 1)
    return faces.parent[stored], graph.original[faces.nodes.reshape(-1, k - 1)[stored]]


def unite_cliques(state: CliqueSearch) -> int:
    """Returns the steps left, which are negative if it gave up."""
    faces = state.faces
    for top in range(faces.graph.node_count):
        local_count = faces.graph.start[top + 1] - faces.graph.start[top]
        if local_count >= faces.width and faces.steps_left[0] >= 0:
            _load_neighbourhood(state, top, local_count)
            _search(state, top, local_count)
    flatten(faces.parent, faces.count[0] + 1)
    return faces.steps_left[0]


def _words_for(local_count: int) -> int:
    return (local_count + 63) >> 6


def _load_neighbourhood(state: CliqueSearch, top: int, local_count: int) -> None:
    start, lower = state.faces.graph.start, state.faces.graph.lower
    sets, words, first_edge = state.sets, _words_for(local_count), start[top]
    state.top_set[0] = NONE
    clear(sets, _ALL, words)
    for local in range(local_count):
        node = lower[first_edge + local]
        state.edge_from_top[node] = first_edge + local
        add(sets, _ALL, local, words)
        clear(sets, _NEIGHBOURS + local, words)
        for edge in range(start[node], start[node + 1]):
            other = state.edge_from_top[lower[edge]] - first_edge
            if other >= 0:
                add(sets, _NEIGHBOURS + local, other, words)
                add(sets, _NEIGHBOURS + other, local, words)


def _search(state: CliqueSearch, top: int, local_count: int) -> None:
    """Depth first. `rows` is the first of the present depth's rows."""
    sets, words = state.sets, _words_for(local_count)
    depth, rows = 0, _NEIGHBOURS + local_count
    clear(sets, rows + _CLIQUE, words)
    copy(sets, rows + _CANDIDATES, _ALL, words)
    while state.faces.steps_left[0] >= 0:
        clear(sets, rows + _UNTRIED, words)
        if state.held[depth] == state.faces.width or _plan_branches(state, depth, rows, words):
            _unite_leaf(state, top, rows + _CLIQUE, words)
        local = take_lowest(sets, rows + _UNTRIED, words)
        while local == NONE:
            if depth == 0:
                return
            depth, rows = depth - 1, rows - _ROWS_PER_DEPTH
            local = take_lowest(sets, rows + _UNTRIED, words)
        _choose(sets, rows, local, words)
        state.held[depth + 1] = state.held[depth] + (local != state.pivot[depth])
        depth, rows = depth + 1, rows + _ROWS_PER_DEPTH


def _choose(sets: Int64s, rows: int, local: int, words: int) -> None:
    deeper = rows + _ROWS_PER_DEPTH
    discard(sets, rows + _CANDIDATES, local, words)
    intersect(sets, deeper + _CANDIDATES, rows + _CANDIDATES, _NEIGHBOURS + local, words)
    copy(sets, deeper + _CLIQUE, rows + _CLIQUE, words)
    add(sets, deeper + _CLIQUE, local, words)


def _plan_branches(state: CliqueSearch, depth: int, rows: int, words: int) -> bool:
    """Picks the pivot and the branches. Returns whether the clique is a leaf that covers a face.

    A face either fits beside the pivot, or holds a candidate that is not the pivot's neighbour.
    """
    sets, width = state.sets, state.faces.width
    clique, candidates = rows + _CLIQUE, rows + _CANDIDATES
    count = count_shared(sets, candidates, _ALL, words)
    state.faces.steps_left[0] -= (8 + count) * words
    if count_shared(sets, clique, _ALL, words) + count < width:
        return False
    pivot, most_neighbours = NONE, -1
    copy(sets, _SCRATCH, candidates, words)
    for _ in range(count):
        local = take_lowest(sets, _SCRATCH, words)
        neighbours = count_shared(sets, candidates, _NEIGHBOURS + local, words)
        if neighbours == count - 1:  # it would be a pivot with no other branch
            add(sets, clique, local, words)
        elif neighbours > most_neighbours:
            pivot, most_neighbours = local, neighbours
    if pivot == NONE:
        return True
    state.pivot[depth] = pivot
    subtract(sets, candidates, candidates, clique, words)
    subtract(sets, rows + _UNTRIED, candidates, _NEIGHBOURS + pivot, words)
    return False


def _unite_leaf(state: CliqueSearch, top: int, leaf: int, words: int) -> None:
    faces, sets = state.faces, state.sets
    copy(sets, _SCRATCH, leaf, words)
    lowest = take_lowest(sets, _SCRATCH, words)
    leaf_set = _set_of_face(state, top, _node(state, top, lowest), words)
    _unite_adjacent_faces(state, top, leaf, leaf_set, words)
    if find(faces.parent, leaf_set) != state.top_set[0]:
        # A community's members are read from its stored faces, so one must hold the top.
        copy(sets, _SCRATCH, leaf, words)
        state.top_set[0] = find(faces.parent, _set_of_face(state, top, top, words))


def _unite_adjacent_faces(
    state: CliqueSearch, top: int, leaf: int, leaf_set: int, words: int
) -> None:
    """Unites the leaf with the face that any k − 2 of its nodes make with their least neighbour.

    Once a local neighbours all of the leaf but one node, only the subsets that hold that node are
    still open. So the node is required, and later locals must neighbour it.
    """
    faces, sets = state.faces, state.sets
    size = count_shared(sets, leaf, _ALL, words)
    _find_common_neighbours(sets, leaf, size, words)
    faces.steps_left[0] -= size * words
    copy(sets, _OUTSIDERS, _ALL, words)
    required = 0
    while required < faces.width:
        faces.steps_left[0] -= 2 * words
        local = take_lowest(sets, _OUTSIDERS, words)
        if local == NONE:
            return
        shared = count_shared(sets, leaf, _NEIGHBOURS + local, words)
        if shared == size:
            return
        if shared >= faces.width - 1 and not _is_united_already(sets, leaf, local, words):
            intersect(sets, _SCRATCH, leaf, _NEIGHBOURS + local, words)
            unite(faces.parent, leaf_set, _set_of_face(state, top, _node(state, top, local), words))
        if shared == size - 1:
            subtract(sets, _SCRATCH, leaf, _NEIGHBOURS + local, words)
            missed = take_lowest(sets, _SCRATCH, words)
            intersect(sets, _OUTSIDERS, _OUTSIDERS, _NEIGHBOURS + missed, words)
            required += 1


def _find_common_neighbours(sets: Int64s, leaf: int, size: int, words: int) -> None:
    copy(sets, _COMMON, _ALL, words)
    copy(sets, _SCRATCH, leaf, words)
    for _ in range(size):
        intersect(sets, _COMMON, _COMMON, _NEIGHBOURS + take_lowest(sets, _SCRATCH, words), words)


def _is_united_already(sets: Int64s, leaf: int, local: int, words: int) -> bool:
    """A common neighbour of the leaf and the local joins their faces by k-cliques below top."""
    if contains(sets, leaf, local, words):
        return True
    return count_shared(sets, _COMMON, _NEIGHBOURS + local, words) > 0


def _set_of_face(state: CliqueSearch, top: int, node: int, words: int) -> int:
    """Of the face that the node makes with the lowest k − 2 locals in the scratch row."""
    faces = state.faces
    for index in range(faces.width - 1):
        faces.wanted[index] = _node(state, top, take_lowest(state.sets, _SCRATCH, words))
    complete_wanted(faces, node)
    return set_of_wanted(faces)


def _node(state: CliqueSearch, top: int, local: int) -> int:
    return state.faces.graph.lower[state.faces.graph.start[top] + local]

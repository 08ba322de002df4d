"""Exact greedy modularity (Clauset, Newman and Moore 2004).

Merge the adjacent pair of communities with the largest gain 2m·w − dᵢ·dⱼ until none is positive.
A community is named by its smallest node; among equal gains the smallest (lower name, higher name)
wins.

A merge raises a degree sum, so it lowers the gain of every edge whose weight w did not grow.
Stored gains thus stay upper bounds, and are checked only when they reach the front of the queue.
An edge is filed with its end of higher degree, its owner, in a bucket for its weight. Inside a
bucket the order depends on the other ends alone, so a hub that grows leaves its buckets in order,
and the queue needs one entry a bucket.
"""

from typing import NamedTuple

import numpy as np

from coevo_spark.communities.kernels import compiled
from coevo_spark.communities.kernels.arrays import NONE, Int32s, Int64s, int32s, int64s
from coevo_spark.communities.kernels.bits import high_half, low_half, pack, pack_sorted
from coevo_spark.communities.kernels.hash_index import (
    HashIndex,
    forget,
    look_up,
    new_hash_index,
    remember,
)
from coevo_spark.communities.kernels.union_find import flatten
from coevo_spark.communities.methods.cnm.gain_queue import (
    GainQueue,
    demote_first,
    dequeue,
    enqueue,
    new_gain_queue,
    promote,
)
from coevo_spark.communities.methods.cnm.pairing_heaps import (
    PairingHeaps,
    insert,
    new_pairing_heaps,
    remove,
)

_UNFILED = 0  # no bucket has this number


class Merging(NamedTuple):
    """A community has the number of one of its nodes. An edge joins two communities."""

    node_count: int
    edge_count: int
    twice_total_edges: int
    low: Int32s
    high: Int32s
    parent: Int32s  # by node: sets whose roots are the communities' names
    # By community:
    rank: Int64s  # (degree sum, name)
    first_end: Int32s  # of a list; edge e has the ends 2e and 2e + 1
    next_end: Int32s  # by end
    # By edge:
    edges: HashIndex  # keyed by the sorted pair of communities
    weight: Int32s  # 0 once the edge is gone
    bucket: Int32s
    filed: PairingHeaps  # keyed by the rank that the other end had when the edge was filed
    # By bucket:
    buckets: HashIndex  # keyed by (owner, weight)
    best_edge: Int32s
    queue: GainQueue


def partition(low: Int32s, high: Int32s, node_count: int, total_edges: int) -> tuple[Int32s, int]:
    """The name of each node's community, and the number of edges inside communities."""
    edge_count = len(low)
    # A node has one bucket of weight 1; any other holds two or more of the graph's edges.
    most_buckets = min(edge_count, node_count + edge_count // 2) + 1
    state = Merging(
        node_count=node_count,
        edge_count=edge_count,
        twice_total_edges=2 * total_edges,
        low=low,
        high=high,
        parent=np.arange(node_count, dtype=np.int32),
        rank=int64s(node_count),
        first_end=int32s(node_count, NONE),
        next_end=int32s(2 * edge_count),
        edges=new_hash_index(edge_count, expected=edge_count),
        weight=int32s(edge_count, 1),
        bucket=int32s(edge_count),
        filed=new_pairing_heaps(edge_count),
        buckets=new_hash_index(most_buckets, expected=most_buckets),
        best_edge=int32s(most_buckets),
        queue=new_gain_queue(most_buckets),
    )
    internal_edges = compiled(merge_greedily)(state)
    return state.parent, internal_edges


def merge_greedily(state: Merging) -> int:
    _start_from_single_nodes(state)
    queue = state.queue
    internal_edges = 0
    while queue.length[0] > 0 and queue.gain[0] > 0:
        bucket = queue.item[0]
        edge = state.best_edge[bucket]
        owner = high_half(state.buckets.key[bucket])
        other = _other_end(state.edges.key[edge], owner)
        filed_rank = state.filed.key[edge]
        gain = _gain(state.twice_total_edges, state.weight[edge], state.rank[owner], filed_rank)
        names = _names(state.rank[owner], filed_rank)
        if gain != queue.gain[0] or names != queue.tie[0]:
            demote_first(queue, gain, names)
            continue
        _unfile(state, edge)
        if filed_rank != state.rank[other]:
            _file(state, edge)
        else:
            internal_edges += state.weight[edge]
            state.weight[edge] = 0
            forget(state.edges, edge)
            _merge(state, owner, other)
    flatten(state.parent, state.node_count)
    return internal_edges


def _start_from_single_nodes(state: Merging) -> None:
    for node in range(state.node_count):
        state.rank[node] = node
    for end in range(2 * state.edge_count):
        node = state.high[end >> 1] if end & 1 else state.low[end >> 1]
        state.rank[node] += pack(1, 0)
        state.next_end[end] = state.first_end[node]
        state.first_end[node] = end
    for edge in range(state.edge_count):
        remember(state.edges, edge, pack(state.low[edge], state.high[edge]))
        _file(state, edge)


def _gain(twice_total_edges: int, weight: int, rank: int, other_rank: int) -> int:
    return twice_total_edges * weight - high_half(rank) * high_half(other_rank)


def _names(rank: int, other_rank: int) -> int:
    return pack_sorted(low_half(rank), low_half(other_rank))


def _other_end(pair: int, community: int) -> int:
    return high_half(pair) ^ low_half(pair) ^ community


def _file(state: Merging, edge: int) -> None:
    pair, weight = state.edges.key[edge], state.weight[edge]
    owner, other = high_half(pair), low_half(pair)
    if state.rank[owner] < state.rank[other]:
        owner, other = other, owner
    gain = _gain(state.twice_total_edges, weight, state.rank[owner], state.rank[other])
    if gain <= 0:  # it stays so until its weight grows, and is filed again then
        return
    names = _names(state.rank[owner], state.rank[other])
    bucket = look_up(state.buckets, pack(owner, weight))
    if bucket == NONE:
        bucket = enqueue(state.queue, gain, names)
        remember(state.buckets, bucket, pack(owner, weight))
        state.best_edge[bucket] = NONE
    else:
        promote(state.queue, bucket, gain, names)
    state.best_edge[bucket] = insert(state.filed, state.best_edge[bucket], edge, state.rank[other])
    state.bucket[edge] = bucket


def _unfile(state: Merging, edge: int) -> None:
    bucket = state.bucket[edge]
    if bucket == _UNFILED:
        return
    state.bucket[edge] = _UNFILED
    state.best_edge[bucket] = remove(state.filed, state.best_edge[bucket], edge)
    if state.best_edge[bucket] == NONE:
        forget(state.buckets, bucket)
        dequeue(state.queue, bucket)


def _merge(state: Merging, kept: int, absorbed: int) -> None:
    """Moves the edges of the smaller community, so that each moves O(log m) times."""
    if state.rank[kept] < state.rank[absorbed]:
        kept, absorbed = absorbed, kept
    names = _names(state.rank[kept], state.rank[absorbed])
    state.parent[low_half(names)] = high_half(names)
    degree_sum = high_half(state.rank[kept]) + high_half(state.rank[absorbed])
    state.rank[kept] = pack(degree_sum, high_half(names))
    end = state.first_end[absorbed]
    while end != NONE:
        following = state.next_end[end]
        if state.weight[end >> 1] > 0:
            _move_end(state, end, absorbed, kept)
        end = following


def _move_end(state: Merging, end: int, absorbed: int, kept: int) -> None:
    edge = end >> 1
    pair = pack_sorted(kept, _other_end(state.edges.key[edge], absorbed))
    forget(state.edges, edge)
    _unfile(state, edge)
    parallel = look_up(state.edges, pair)
    if parallel == NONE:
        remember(state.edges, edge, pair)
        state.next_end[end] = state.first_end[kept]
        state.first_end[kept] = end
        _file(state, edge)
    else:
        _unfile(state, parallel)
        state.weight[parallel] += state.weight[edge]
        state.weight[edge] = 0
        _file(state, parallel)

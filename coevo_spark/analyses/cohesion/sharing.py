"""Which pairs have a community in common, and how many would by chance.

With overlapping communities, a node's chance depends on the union of its communities. Nodes whose
lists of communities start alike share the work of forming it: the lists make a tree of prefixes,
and one walk adds and removes a community at each branch. The largest communities come first in
every list, so a giant is added once, not once for each member.
"""

from typing import NamedTuple

import numpy as np

from coevo_spark.analyses.cohesion.pairs import Pairs
from coevo_spark.communities.graph import degrees
from coevo_spark.communities.grouping import Grouping
from coevo_spark.communities.kernels import compiled
from coevo_spark.communities.kernels.arrays import NONE, Int32s, Int64s, int32s, int64s

_ROOT = 0  # the empty prefix


class Judged(NamedTuple):
    """By pair."""

    inside: np.ndarray
    """Whether its ends have a community in common."""
    chance: np.ndarray
    """The mean, over its two ends, of the share of all other ends with a community in common."""


class Walk(NamedTuple):
    start: Int64s  # by community: where its members begin
    member: Int64s
    # By node:
    end_count: Int64s
    prefix: Int32s  # its whole list of communities
    cover: Int32s  # how many communities of the present prefix hold it
    # By prefix:
    parent: Int32s
    community: Int32s  # its last one
    first_child: Int32s
    next_sibling: Int32s
    first_pair: Int32s  # of those whose lower node has this prefix
    ends_covered: Int64s
    # By pair:
    low: Int32s
    high: Int32s
    next_pair: Int32s
    inside: Int32s


def judge(pairs: Pairs, grouping: Grouping, node_count: int) -> Judged:
    """`pairs` must not be empty."""
    end_count = degrees(pairs.low, pairs.high, node_count)
    has_end = end_count[grouping.node] > 0
    member, community = grouping.node[has_end], grouping.community[has_end]
    most_prefixes, pair_count = len(member) + 1, len(pairs.low)
    walk = Walk(
        start=np.append(0, np.bincount(community).cumsum()),
        member=member,
        end_count=end_count,
        prefix=int32s(node_count, _ROOT),
        cover=int32s(node_count),
        parent=int32s(most_prefixes),
        community=int32s(most_prefixes),
        first_child=int32s(most_prefixes, NONE),
        next_sibling=int32s(most_prefixes),
        first_pair=int32s(most_prefixes, NONE),
        ends_covered=int64s(most_prefixes),
        low=pairs.low,
        high=pairs.high,
        next_pair=int32s(pair_count),
        inside=int32s(pair_count),
    )
    compiled(walk_prefixes)(walk)
    other_ends = np.maximum(walk.ends_covered[walk.prefix] - 1, 0)  # an end never meets itself
    chance = (other_ends[pairs.low] + other_ends[pairs.high]) / (2 * (2 * pair_count - 1))
    return Judged(walk.inside > 0, chance)


def walk_prefixes(walk: Walk) -> None:
    _grow_tree(walk)
    for pair in range(len(walk.low)):
        prefix = walk.prefix[walk.low[pair]]
        walk.next_pair[pair] = walk.first_pair[prefix]
        walk.first_pair[prefix] = pair
    prefix = _ROOT
    while prefix != _ROOT or walk.first_child[_ROOT] != NONE:
        child = walk.first_child[prefix]
        if child == NONE:
            _cover(walk, walk.community[prefix], -1)
            prefix = walk.parent[prefix]
            continue
        walk.first_child[prefix] = walk.next_sibling[child]
        newly_covered = _cover(walk, walk.community[child], 1)
        walk.ends_covered[child] = walk.ends_covered[prefix] + newly_covered
        pair = walk.first_pair[child]
        while pair != NONE:
            walk.inside[pair] = walk.cover[walk.high[pair]]
            pair = walk.next_pair[pair]
        prefix = child


def _grow_tree(walk: Walk) -> None:
    latest = _ROOT
    for community in range(len(walk.start) - 1):
        for index in range(walk.start[community], walk.start[community + 1]):
            node = walk.member[index]
            parent = walk.prefix[node]
            child = walk.first_child[parent]
            if child == NONE or walk.community[child] != community:
                latest += 1
                walk.parent[latest], walk.community[latest] = parent, community
                walk.next_sibling[latest], walk.first_child[parent] = child, latest
            walk.prefix[node] = walk.first_child[parent]


def _cover(walk: Walk, community: int, change: int) -> int:
    """Adds or removes a community. Returns the ends of its members that no other one held."""
    ends = 0
    for index in range(walk.start[community], walk.start[community + 1]):
        node = walk.member[index]
        if walk.cover[node] == 0:
            ends += walk.end_count[node]
        walk.cover[node] += change
    return ends

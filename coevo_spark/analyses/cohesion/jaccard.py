"""Each community's best Jaccard index with a community of another grouping.

Members are tried from the one in the fewest other communities, and those from the smallest. The
search stops once no untried community could do better, which spares it a hub's long list.
"""

from typing import NamedTuple

import numpy as np

from coevo_spark.communities.grouping import Grouping
from coevo_spark.communities.kernels import compiled
from coevo_spark.communities.kernels.arrays import NONE, Float64s, Int32s, Int64s, int32s


class Lists(NamedTuple):
    """List i is `item[start[i]:start[i + 1]]`."""

    start: Int64s
    item: Int64s


class Matching(NamedTuple):
    members: Lists  # ascending
    rarest_first: Int64s  # the items of `members` in another order
    others_members: Lists  # ascending
    others_of_node: Lists  # smallest first
    tried_for: Int32s  # by other community: the last one that it was compared with
    best: Float64s


def best_jaccard(grouping: Grouping, other: Grouping, node_count: int) -> np.ndarray:
    """By community of `grouping`. It is 0 where no member is in any community of `other`."""
    other_count = np.bincount(other.node, minlength=node_count)
    rarest_first = np.lexsort((other_count[grouping.node], grouping.community))
    by_node = np.lexsort((other.sizes[other.community], other.node))
    matching = Matching(
        members=_lists(grouping.sizes, grouping.node),
        rarest_first=grouping.node[rarest_first],
        others_members=_lists(other.sizes, other.node),
        others_of_node=_lists(other_count, other.community[by_node]),
        tried_for=int32s(len(other.sizes), NONE),
        best=np.zeros(len(grouping.sizes)),
    )
    compiled(match_communities)(matching)
    return matching.best


def _lists(lengths: np.ndarray, items: np.ndarray) -> Lists:
    return Lists(np.append(0, lengths.cumsum()), items)


def match_communities(matching: Matching) -> None:
    members, others_members, others = (
        matching.members,
        matching.others_members,
        matching.others_of_node,
    )
    for community in range(len(matching.best)):
        size, best = _length(members, community), 0.0
        for tried in range(size):
            node = matching.rarest_first[members.start[community] + tried]
            most_shared = size - tried  # an untried community holds none of the tried members
            for index in range(others.start[node], others.start[node + 1]):
                other = others.item[index]
                other_size = _length(others_members, other)
                if best >= _jaccard(most_shared, size, max(other_size, most_shared)):
                    break
                if matching.tried_for[other] == community:
                    continue
                matching.tried_for[other] = community
                if size <= other_size:
                    shared = _count_shared(members, community, others_members, other)
                else:
                    shared = _count_shared(others_members, other, members, community)
                best = max(best, _jaccard(shared, size, other_size))
        matching.best[community] = best


def _length(lists: Lists, number: int) -> int:
    return lists.start[number + 1] - lists.start[number]


def _jaccard(shared: int, size: int, other_size: int) -> float:
    return shared / (size + other_size - shared)


def _count_shared(shorter: Lists, shorter_number: int, longer: Lists, longer_number: int) -> int:
    """By a binary search in the longer list for each item of the shorter."""
    shared = 0
    for wanted in range(shorter.start[shorter_number], shorter.start[shorter_number + 1]):
        index, length = longer.start[longer_number], _length(longer, longer_number)
        while length > 1:
            half = length >> 1
            index += half if longer.item[index + half] <= shorter.item[wanted] else 0
            length -= half
        shared += longer.item[index] == shorter.item[wanted]
    return shared

"""A chained hash table that finds numbered items by a 64-bit key."""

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


class HashIndex(NamedTuple):
    mask: int
    first: Int32s  # by slot
    following: Int32s  # by item
    key: Int64s  # by item


def new_hash_index(capacity: int, expected: int) -> HashIndex:
    slots = power_of_two_from(expected)
    return HashIndex(slots - 1, int32s(slots, NONE), int32s(capacity), int64s(capacity))


def look_up(index: HashIndex, key: int) -> int:
    item = index.first[scramble(key) & index.mask]
    while item != NONE and index.key[item] != key:
        item = index.following[item]
    return item


def remember(index: HashIndex, item: int, key: int) -> None:
    slot = scramble(key) & index.mask
    index.key[item] = key
    index.following[item] = index.first[slot]
    index.first[slot] = item


def forget(index: HashIndex, item: int) -> None:
    slot = scramble(index.key[item]) & index.mask
    before = index.first[slot]
    if before == item:
        index.first[slot] = index.following[item]
        return
    while index.following[before] != item:
        before = index.following[before]
    index.following[before] = index.following[item]

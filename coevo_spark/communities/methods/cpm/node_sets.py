"""Sets of small numbers as bits. An array holds many sets, each a row of `words` words."""

from coevo_spark.communities.kernels.arrays import NONE, Int64s
from coevo_spark.communities.kernels.bits import count_ones, lowest_one


def clear(sets: Int64s, row: int, words: int) -> None:
    for word in range(words):
        sets[row * words + word] = 0


def copy(sets: Int64s, row: int, source: int, words: int) -> None:
    for word in range(words):
        sets[row * words + word] = sets[source * words + word]


def add(sets: Int64s, row: int, member: int, words: int) -> None:
    sets[row * words + (member >> 6)] |= 1 << (member & 63)


def discard(sets: Int64s, row: int, member: int, words: int) -> None:
    sets[row * words + (member >> 6)] &= ~(1 << (member & 63))


def contains(sets: Int64s, row: int, member: int, words: int) -> bool:
    return sets[row * words + (member >> 6)] >> (member & 63) & 1 == 1


def intersect(sets: Int64s, row: int, a: int, b: int, words: int) -> None:
    for word in range(words):
        sets[row * words + word] = sets[a * words + word] & sets[b * words + word]


def subtract(sets: Int64s, row: int, a: int, b: int, words: int) -> None:
    for word in range(words):
        sets[row * words + word] = sets[a * words + word] & ~sets[b * words + word]


def count_shared(sets: Int64s, a: int, b: int, words: int) -> int:
    count = 0
    for word in range(words):
        count += count_ones(sets[a * words + word] & sets[b * words + word])
    return count


def take_lowest(sets: Int64s, row: int, words: int) -> int:
    """Removes and returns the lowest member, or NONE."""
    for word in range(words):
        if sets[row * words + word]:
            bit = lowest_one(sets[row * words + word])
            sets[row * words + word] ^= 1 << bit
            return word << 6 | bit
    return NONE

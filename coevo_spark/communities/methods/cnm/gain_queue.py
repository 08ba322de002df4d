"""A priority queue of numbered items: the largest gain first, then the smallest tie-breaker."""

from typing import NamedTuple

from coevo_spark.communities.kernels.arrays import Int32s, Int64s, int32s, int64s

_ARITY = 4


class GainQueue(NamedTuple):
    """A heap by position. Past its end, `item` lists the numbers that are free for reuse."""

    length: Int64s  # one value
    gain: Int64s
    tie: Int64s
    item: Int32s
    position: Int32s  # by item


def new_gain_queue(capacity: int) -> GainQueue:
    return GainQueue(
        int64s(1), int64s(capacity), int64s(capacity), int32s(capacity), int32s(capacity)
    )


def enqueue(queue: GainQueue, gain: int, tie: int) -> int:
    """Adds an item and returns its number, which is from 1 to the capacity less 1."""
    end = queue.length[0]
    queue.length[0] = end + 1
    item = queue.item[end] if queue.item[end] else end + 1
    _settle(queue, end, item, gain, tie)
    return item


def dequeue(queue: GainQueue, item: int) -> None:
    end = queue.length[0] - 1
    queue.length[0] = end
    if queue.item[end] != item:
        _settle(queue, queue.position[item], queue.item[end], queue.gain[end], queue.tie[end])
        queue.item[end] = item


def promote(queue: GainQueue, item: int, gain: int, tie: int) -> None:
    """Gives the item this priority if that is higher than its present one."""
    position = queue.position[item]
    if _precedes(gain, tie, queue.gain[position], queue.tie[position]):
        _settle(queue, position, item, gain, tie)


def demote_first(queue: GainQueue, gain: int, tie: int) -> None:
    _settle(queue, 0, queue.item[0], gain, tie)


def _precedes(gain: int, tie: int, other_gain: int, other_tie: int) -> bool:
    return (gain > other_gain) | ((gain == other_gain) & (tie < other_tie))


def _settle(queue: GainQueue, hole: int, item: int, gain: int, tie: int) -> None:
    """Moves the hole up or down to where the item belongs, and puts it there."""
    while hole > 0:
        parent = (hole - 1) // _ARITY
        if not _precedes(gain, tie, queue.gain[parent], queue.tie[parent]):
            break
        _put(queue, hole, queue.item[parent], queue.gain[parent], queue.tie[parent])
        hole = parent
    length = queue.length[0]
    while hole * _ARITY + 1 < length:
        best = hole * _ARITY + 1
        for child in range(best + 1, min(best + _ARITY, length)):
            if _precedes(queue.gain[child], queue.tie[child], queue.gain[best], queue.tie[best]):
                best = child
        if not _precedes(queue.gain[best], queue.tie[best], gain, tie):
            break
        _put(queue, hole, queue.item[best], queue.gain[best], queue.tie[best])
        hole = best
    _put(queue, hole, item, gain, tie)


def _put(queue: GainQueue, position: int, item: int, gain: int, tie: int) -> None:
    queue.item[position] = item
    queue.gain[position] = gain
    queue.tie[position] = tie
    queue.position[item] = position

"""Many min-heaps over one range of numbered items. A heap is known by its root."""

from typing import NamedTuple

from coevo_spark.communities.kernels.arrays import NONE, Int32s, Int64s, int32s, int64s


class PairingHeaps(NamedTuple):
    key: Int64s
    child: Int32s  # the first one
    sibling: Int32s  # the next one
    before: Int32s  # the previous sibling, or the parent of a first child


def new_pairing_heaps(capacity: int) -> PairingHeaps:
    return PairingHeaps(int64s(capacity), int32s(capacity), int32s(capacity), int32s(capacity))


def insert(heaps: PairingHeaps, root: int, item: int, key: int) -> int:
    """Returns the new root. NONE is the root of an empty heap."""
    heaps.key[item] = key
    heaps.child[item] = NONE
    return item if root == NONE else _meld(heaps, root, item)


def remove(heaps: PairingHeaps, root: int, item: int) -> int:
    """Returns the new root."""
    heir = _meld_children(heaps, item)
    if item == root:
        return heir
    before, after = heaps.before[item], heaps.sibling[item]
    if heir == NONE:
        heir = after
    else:
        heaps.sibling[heir] = after
        if after != NONE:
            heaps.before[after] = heir
    if heir != NONE:
        heaps.before[heir] = before
    if heaps.child[before] == item:
        heaps.child[before] = heir
    else:
        heaps.sibling[before] = heir
    return root


def _meld(heaps: PairingHeaps, a: int, b: int) -> int:
    root, other = (a, b) if heaps.key[a] <= heaps.key[b] else (b, a)
    first = heaps.child[root]
    heaps.sibling[other] = first
    if first != NONE:
        heaps.before[first] = other
    heaps.before[other] = root
    heaps.child[root] = other
    return root


def _meld_children(heaps: PairingHeaps, item: int) -> int:
    """Melds them in pairs from the left, then the pairs from the right."""
    pairs = NONE
    left = heaps.child[item]
    while left != NONE:
        pair, right = left, heaps.sibling[left]
        left = NONE
        if right != NONE:
            left = heaps.sibling[right]
            pair = _meld(heaps, pair, right)
        heaps.sibling[pair] = pairs
        pairs = pair
    root = pairs
    if root != NONE:
        pairs = heaps.sibling[root]
    while pairs != NONE:
        pair, pairs = pairs, heaps.sibling[pairs]
        root = _meld(heaps, root, pair)
    return root

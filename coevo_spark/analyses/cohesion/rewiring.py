"""Random matchings of a tenth's ends that could have been that tenth.

Matching ends freely also links a node to itself, and two hubs many times over. No graph has such
pairs. Where a few hubs hold most ends, that makes chance seem a few points lower than it is.
"""

import numpy as np

from coevo_spark.analyses.cohesion.pairs import Pairs
from coevo_spark.communities.kernels import compiled
from coevo_spark.communities.kernels.arrays import NONE, Int32s, Int64s, int64s
from coevo_spark.communities.kernels.bits import high_half, low_half, pack, pack_sorted
from coevo_spark.communities.kernels.hash_index import (
    HashIndex,
    forget,
    look_up,
    new_hash_index,
    remember,
)

_UNUSED_ROUNDS = 4  # the first ones still resemble the real pairs
_MOST_DRAWS = 20
_ENOUGH_DRAWN_PAIRS = 50_000


def rewired(pairs: Pairs, tenth: int) -> Pairs:
    """Several draws, end to end. None has a self-link, a repeat, or a pair of another tenth."""
    hidden = np.flatnonzero(pairs.tenth == tenth).astype(np.int64)
    draws = min(-(-_ENOUGH_DRAWN_PAIRS // len(hidden)), _MOST_DRAWS)
    # numpy never changes this generator's stream.
    random = np.random.RandomState(tenth)
    ends = random.randint(2 * len(hidden), size=(_UNUSED_ROUNDS + draws) * len(hidden), dtype="i4")
    taken, drawn = new_hash_index(len(pairs.low), len(pairs.low)), int64s(draws * len(hidden))
    compiled(swap_ends)(pairs.low, pairs.high, hidden, ends, taken, drawn)
    low, high = (drawn >> 32).astype(np.int32), drawn.astype(np.int32)
    return Pairs(low, high, np.full(len(drawn), tenth, np.int8))


def swap_ends(
    low: Int32s, high: Int32s, hidden: Int64s, ends: Int32s, taken: HashIndex, drawn: Int64s
) -> None:
    """In a round, each hidden pair tries a swap with the next of `ends`. The last ones are kept."""
    for pair in range(len(low)):
        remember(taken, pair, pack(low[pair], high[pair]))
    count = len(hidden)
    for round_number in range(len(ends) // count):
        for index in range(count):
            end = ends[round_number * count + index]
            _try_swap(taken, hidden[index], hidden[end >> 1], end & 1)
        if round_number >= _UNUSED_ROUNDS:
            for index in range(count):
                drawn[(round_number - _UNUSED_ROUNDS) * count + index] = taken.key[hidden[index]]


def _try_swap(taken: HashIndex, pair: int, other: int, side: int) -> None:
    a, b = high_half(taken.key[pair]), low_half(taken.key[pair])
    c, d = high_half(taken.key[other]), low_half(taken.key[other])
    if side:
        c, d = d, c
    first, second = pack_sorted(a, c), pack_sorted(b, d)
    if a != c and b != d and look_up(taken, first) == NONE and look_up(taken, second) == NONE:
        forget(taken, pair)
        forget(taken, other)
        remember(taken, pair, first)
        remember(taken, other, second)

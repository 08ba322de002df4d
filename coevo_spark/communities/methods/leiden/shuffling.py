"""The order in which nodes are visited, which is all that is random in this Leiden."""

import numpy as np
import pyarrow as pa

from coevo_spark.communities.kernels import compiled
from coevo_spark.communities.kernels.arrays import Int32s, Int64s, int32s, int64s
from coevo_spark.communities.kernels.bits import pack, scramble
from coevo_spark.communities.methods.leiden.network import Bytes


def shuffled_numbers(ids: pa.Array, seed: int) -> Int32s:
    """Each id's rank by a hash of it and the seed. Other ids do not change the order of two."""
    _, offsets, text = ids.cast(pa.large_string()).buffers()
    starts = np.frombuffer(offsets, np.int64)[ids.offset :].copy()
    keys, number = int64s(len(ids)), int32s(len(ids))
    compiled(hash_ids)(np.frombuffer(text, np.uint8).copy(), starts, seed, keys)
    keys.sort()
    number[keys.astype(np.int32)] = np.arange(len(ids), dtype=np.int32)
    return number


def hash_ids(text: Bytes, starts: Int64s, seed: int, keys: Int64s) -> None:
    for node in range(len(keys)):
        state = _mixed(seed, 1)
        for position in range(starts[node], starts[node + 1]):
            state = _mixed(state, text[position])
        keys[node] = pack(_mixed(state, 1) >> 1, node)


def _mixed(state: int, byte: int) -> int:
    return scramble((state ^ state >> 15) << 8 | byte)

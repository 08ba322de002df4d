"""Distinct values by sorting, which is several times faster than `np.unique`."""

import numpy as np


def distinct_pairs(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sorted, too. The arguments hold 32-bit numbers, and are broadcast against each other."""
    pairs = (first.astype(np.int64) << 32 | second).ravel()
    pairs.sort()
    pairs = pairs[differs_from_previous(pairs)]
    return (pairs >> 32).astype(np.int32), pairs.astype(np.int32)


def differs_from_previous(values: np.ndarray) -> np.ndarray:
    differs = np.ones(len(values), bool)
    differs[1:] = values[1:] != values[:-1]
    return differs

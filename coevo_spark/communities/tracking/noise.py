"""Two steps' graphs as they would be if no community had changed.

A graph is its pairs in order, each as its lower and its higher node in one number.
"""

import numpy as np

from coevo_spark.communities.sorted_arrays import differs_from_previous


def dealt_again(
    before: np.ndarray, now: np.ndarray, random: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray]:
    """For an activity: each pair that only one of the steps has goes to either, at random.

    The steps keep their counts of pairs, since a busier month alone changes what is detected.
    """
    both = np.intersect1d(before, now, assume_unique=True)
    others = random.permutation(np.setxor1d(before, now, assume_unique=True))
    parts = np.split(others, [len(before) - len(both)])
    first, second = (np.sort(np.concatenate([both, own])) for own in parts)
    return first, second


def changed_at_random(
    before: np.ndarray, now: np.ndarray, random: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray]:
    """For a state: as many ties end, but any; and everyone starts as many, but with anyone."""
    started = np.setdiff1d(now, before, assume_unique=True)
    lasting = random.permutation(before)[: len(now) - len(started)]
    src, dst = random.permutation(np.concatenate([started >> 32, started & 0xFFFFFFFF])).reshape(
        2, -1
    )
    started = (np.minimum(src, dst) << 32 | np.maximum(src, dst))[src != dst]
    after = np.sort(np.concatenate([lasting, started]))
    return before, after[differs_from_previous(after)]

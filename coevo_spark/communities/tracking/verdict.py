"""Whether a tracked set changed more than noise alone would make it."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from coevo_spark.analyses.lead_lag.student import upper_tail

LEAST_STEPS = 4
"""Their three changes give two differences, from which the noise's own spread is judged."""


def p_value(change: str, counts: Sequence[int], noise: Sequence[int]) -> float:
    """One-sided, from the counts of one kind of change between consecutive steps.

    The excess must stand out both from counting error and from the noise's spread between steps,
    which is larger where changes come in clumps.
    """
    excess = sum(counts) - sum(noise)
    if excess <= 0:
        return 1.0
    by_counting = NormalDist().cdf(-excess / math.sqrt(sum(counts) + sum(noise)))
    # Differences between neighbours leave out the slow drift that both counts share.
    spread, own_spread = (float(np.mean(np.diff(line) ** 2.0)) for line in (noise, counts))
    if change == "left":  # one misplaced piece of a community is many members at once
        spread = max(spread, (spread + own_spread) / 2)
    variance = len(noise) * spread
    by_spread = upper_tail(excess / math.sqrt(variance), len(noise) - 1) if variance else 0.0
    return max(by_counting, by_spread)

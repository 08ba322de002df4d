"""From judged pairs to the numbers in a row of `cohesion`."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist
from typing import Any

import numpy as np

from coevo_spark.analyses.cohesion.sharing import Judged

_Z = NormalDist().inv_cdf(0.975)


def estimate(tenths: Sequence[Judged]) -> dict[str, Any]:
    """pairs, inside, expected, low and high. Ends are matched at random within each tenth.

    The interval is Wilson's for `inside`, less `expected`. But the two move together, so the
    spread is that of each pair's effect on their difference, not that of `inside` alone.
    """
    is_inside = np.concatenate([tenth.inside for tenth in tenths])
    pairs, inside = len(is_inside), float(is_inside.mean())
    expected = sum(float(tenth.chance.sum()) for tenth in tenths) / pairs
    effects = np.concatenate(
        [tenth.inside - 2 * tenth.chance + tenth.chance.mean() for tenth in tenths]
    )
    centre = (pairs * inside + _Z**2 / 2) / (pairs + _Z**2) - expected
    reach = _Z * sqrt(pairs * float(effects.var()) + _Z**2 / 4) / (pairs + _Z**2)
    return {
        "pairs": pairs,
        "inside": inside,
        "expected": expected,
        "low": max(centre - reach, -1.0),
        "high": min(centre + reach, 1.0),
    }

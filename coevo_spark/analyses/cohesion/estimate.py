"""From judged pairs to the numbers in a row of `cohesion`."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist
from typing import Any

import numpy as np

from coevo_spark.analyses.cohesion.sharing import Judged

_Z = NormalDist().inv_cdf(0.975)


def estimate(tenths: Sequence[Judged], rewired_inside: Sequence[float] = ()) -> dict[str, Any]:
    """pairs, inside, expected, low and high. Ends are matched at random within each tenth.

    The interval is Wilson's for `inside`, less `expected`. But the two move together, so the
    spread is that of each pair's effect on their difference, not that of `inside` alone.
    `rewired_inside` is each tenth's share after rewiring; `low` must clear that too.
    """
    is_inside = np.concatenate([tenth.inside for tenth in tenths])
    pairs, inside = len(is_inside), float(is_inside.mean())
    expected = sum(float(tenth.chance.sum()) for tenth in tenths) / pairs
    effects = np.concatenate(
        [tenth.inside - 2 * tenth.chance + tenth.chance.mean() for tenth in tenths]
    )
    # Each tenth is part of the others' detections. Using all ten about doubles the variance.
    weight = pairs / (1 + (len(tenths) - 1) / 9)
    centre = (weight * inside + _Z**2 / 2) / (weight + _Z**2)
    reach = _Z * sqrt(weight * float(effects.var()) + _Z**2 / 4) / (weight + _Z**2)
    sizes = [len(tenth.inside) for tenth in tenths]
    rewired = float(np.average(rewired_inside, weights=sizes)) if rewired_inside else 0.0
    return {
        "pairs": pairs,
        "inside": inside,
        "expected": expected,
        "low": max(centre - reach - max(expected, rewired), -1.0),
        "high": min(centre + reach - expected, 1.0),
    }

"""The share of steps with a first, less its expected share: how sure is that, in one window?

Steps of one pair, of one person or of one stretch of time may hang together. Each of the three
groupings gives an interval and a p-value, and the most cautious counts.
"""

import math
from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np

from coevo_spark.analyses.lead_lag.student import critical_value, upper_tail

PAIR, PERSON, STRETCH, PAIR_IN_STRETCH = range(4)
LEAST_STEPS = 20
LEAST_CLUSTERS = (4, 2, 4)
"""By grouping. Unequal clusters count as (Σn)² / Σn² equal ones. People share their steps, so
eight who all deal with each other count as about two."""

_NORMAL = NormalDist()


@dataclass
class Sums:
    pairs: int
    """Those with both kinds of event."""
    moments: np.ndarray
    """By window and grouping, the six sums of `cluster_sums`."""
    head_starts: dict[int, list[float]] = field(default_factory=dict)
    """By side (1 for a, -1 for b) and window."""


class Estimate:
    def __init__(self, moments: np.ndarray) -> None:
        """From one window's moments."""
        steps, a_first, excess = moments[PAIR, :3].tolist()
        self.steps = round(steps)
        self.a_first = a_first / steps if steps else None
        self.expected = (a_first - excess) / steps if steps else None
        self.excess = excess / steps if steps else 0.0
        squares = moments[:, 3:].copy()
        self._people = (2 * steps) ** 2 / squares[PERSON, 0].item() if steps else 0.0
        squares[PERSON] -= squares[PAIR]  # a pair is in the sums of both its people
        self._clusters = [steps**2 / nn if steps else 0.0 for nn in squares[:3, 0].tolist()]
        self.too_few = [
            grouping
            for grouping, least in enumerate(LEAST_CLUSTERS)
            if self._clusters[grouping] < least
        ]
        # A pair's steps alternate, and so cancel, across stretches too: cluster in both ways.
        squares[STRETCH] += squares[PAIR] - squares[PAIR_IN_STRETCH]
        self._squares: list[list[float]] = squares.tolist()
        self.is_testable = self.steps >= LEAST_STEPS and not self.too_few

    def p_value(self, side: int, margin: float) -> float:
        """For a lead of a (side 1) or of b (side -1), against an excess within ±`margin`.

        It is two-sided: the chance of so large a share on either side, were the truth at the
        margin.
        """
        if not self.is_testable:
            return 1.0
        return min(1.0, self._tail(side, margin) + self._tail(side, -margin))

    def interval(self, tail: float) -> tuple[float, float] | None:
        """The true excesses under which this one is in neither `tail`."""
        if not self.is_testable or self.expected is None:
            return None
        reach = max(error * critical_value(tail, df) for error, df in self._errors())
        low, high = self._interval_by_pair(-_NORMAL.inv_cdf(tail))
        return (
            max(min(low, self.excess - reach), -self.expected),
            min(max(high, self.excess + reach), 1 - self.expected),
        )

    def _tail(self, side: int, margin: float) -> float:
        distance = side * self.excess - margin
        # Pairs are judged by their spread around the null value, as in a sign test. So a few
        # steps that all agree do not pass for certainty.
        by_pair = _NORMAL.cdf(-distance / self._spread(PAIR, side * margin))
        by_others = (upper_tail(distance / error, df) for error, df in self._errors())
        return max(by_pair, *by_others)

    def _interval_by_pair(self, z: float) -> tuple[float, float]:
        """Solves (excess - x)² = z² spread(x)² for x."""
        nn, ne, ee = (z**2 * square / self.steps**2 for square in self._squares[PAIR])
        if nn >= 1:
            return -1.0, 1.0
        middle = (self.excess - ne) / (1 - nn)
        reach = math.sqrt(max(0.0, middle**2 - (self.excess**2 - ee) / (1 - nn)))
        return middle - reach, middle + reach

    def _errors(self) -> list[tuple[float, int]]:
        """The standard error and its degrees of freedom, by person and by stretch."""
        found = []
        for grouping, count in ((PERSON, self._people), (STRETCH, self._clusters[STRETCH])):
            clusters = self._clusters[grouping]
            error = self._spread(grouping, self.excess) * math.sqrt(clusters / (clusters - 1))
            found.append((error, int(count + 1e-9) - 1))
        return found

    def _spread(self, grouping: int, centre: float) -> float:
        """√Σ(e - n·centre)² / Σn over the clusters, and never quite 0."""
        nn, ne, ee = self._squares[grouping]
        return math.sqrt(max(ee - 2 * centre * ne + centre**2 * nn, 1e-9)) / self.steps

"""95% intervals for the gap and the ratio between two mean rates.

Rates are skewed: a small sample usually lacks the busiest pairs, and then looks both too low and
too certain. So each mean gets lopsided limits of its own, and these are combined by the method of
variance estimates recovery. benchmarks/tie_profile.py measures the coverage.
"""

import math
from dataclasses import dataclass

from coevo_spark.analyses.lead_lag.student import critical_value


@dataclass(frozen=True)
class Mean:
    """The links per pair of one side: the changed pairs, or their controls."""

    value: float
    variance_alone: float
    """Were all pairs independent."""
    variance_shared: float
    """Allowing for the pairs that share a person."""
    pairs: float
    people: float
    """Both are effective counts, which unequal weights make smaller."""


@dataclass(frozen=True)
class _Limits:
    low: float
    high: float
    variance: float


def compare(own: Mean, control: Mean, covariance: float, link: float) -> dict[str, float | None]:
    """low and high of the gap, and the ratio with its own. `link` is a link's usual weight."""
    # The links that one active pair brings. Either side may show how many that can be.
    lump = max(
        [link]
        + [side.variance_alone * side.pairs / side.value for side in (own, control) if side.value]
    )
    above, below = _limits(own, lump), _limits(control, lump)
    spread = math.sqrt(above.variance * below.variance)
    correlation = max(-1.0, min(1.0, covariance / spread)) if spread else 0.0
    if correlation > 0:
        # It narrows the intervals, so only what exceeds two of its standard errors counts.
        correlation = max(0.0, correlation - 2 / math.sqrt(min(own.people, control.people)))

    def margin(first: float, second: float) -> float:
        return math.sqrt(max(0.0, first**2 + second**2 - 2 * correlation * first * second))

    rate, usual = own.value, control.value
    gap = rate - usual
    found: dict[str, float | None] = {
        "low": gap - margin(rate - above.low, below.high - usual),
        "high": gap + margin(above.high - rate, usual - below.low),
    }
    if not usual:
        return found
    ratio, low, high = rate / usual, 0.0, None
    if above.low:
        low = ratio / math.exp(margin(math.log(rate / above.low), math.log(below.high / usual)))
    if below.low and rate:
        high = ratio * math.exp(margin(math.log(above.high / rate), math.log(usual / below.low)))
    elif below.low:
        high = above.high / below.low
    return found | {"ratio_low": low, "ratio_high": high}


def _limits(side: Mean, lump: float) -> _Limits:
    """Below, a gamma distribution's quantile. Above, a log-normal's, had one more pair been
    active: that keeps an interval open where a side has few links or none."""
    mean, t = side.value, critical_value(0.025, max(1, int(side.people + 1e-6) - 1))
    step, variance, low = lump / side.pairs, 0.0, 0.0
    if mean:
        variance = max(side.variance_alone, side.variance_shared, mean * step)
        step = variance / mean
        ninth = variance / mean**2 / 9
        low = mean * max(0.0, 1 - ninth - t * math.sqrt(ninth)) ** 3
    raised = mean + step
    high = raised * math.exp(t * math.sqrt(math.log1p((variance + step**2) / raised**2)))
    return _Limits(low, high, variance)
